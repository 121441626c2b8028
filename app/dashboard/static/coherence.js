// What the reasoner found in a merge, each fault with the axioms behind it.

import { h } from "./dom.js";
import { bullets, folded, paged, pill } from "./parts.js";
import { titled } from "./words.js";

const CAUSES = { "the ontologies": "even with no match", "accepted matches": "because of accepted matches" };

export function coherence({ status, unchecked, inconsistencies, unsatisfiable }) {
  function fault({ label, cause, axioms = [] }) {
    const said = [
      label ? [h("strong", label), " is unsatisfiable"] : "The merge is inconsistent",
      ` ${CAUSES[cause] ?? ""}`,
    ];
    return h("li", axioms.length ? folded(said, bullets(axioms)) : said);
  }
  const faults = [...inconsistencies, ...unsatisfiable];
  return [
    h("p", pill(titled(status), status === "coherent" ? "good" : "warn")),
    status === "coherent" && h("p.quiet", "The reasoner found it consistent, and no class unsatisfiable."),
    unchecked.length > 0 && bullets(unchecked),
    faults.length > 0 && paged(faults, 10, (some) => h("ul.grounds", some.map(fault))),
  ];
}
