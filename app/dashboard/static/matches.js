// What integrate found: matches, edges, placements and conflicts.

import { h } from "./dom.js";
import { bullets, card, empty, paged, pill, table } from "./parts.js";
import { percent, titled } from "./words.js";

const term = (label, id) => h("span", { title: id }, label);
const wordsOf = (row) =>
  [row.subject_label, row.subject_id, row.object_label, row.object_id, row.tier, ...row.evidence].join(" ");

function rows(title, found) {
  const cells = (row) => [
    term(row.subject_label, row.subject_id),
    h("span.quiet", row.relation),
    term(row.object_label, row.object_id),
    percent(row.confidence),
    pill(row.tier, row.tier === "person" ? "good" : ""),
    h("span.quiet", row.evidence.join("; ")),
  ];
  const columns = ["Subject", "Relation", "Object", "Confidence", "Decided by", "Evidence"];
  return (
    found.length > 0 &&
    card(
      title,
      paged(found, 25, (some) => table(title, columns, some.map(cells)), wordsOf),
    )
  );
}

function coherence({ status, unchecked, inconsistencies, unsatisfiable }) {
  const explained = (one) => [one.label ?? one.class, one.cause, one.axioms?.join("; ")].filter(Boolean).join(": ");
  const lines = [...unchecked, ...inconsistencies.map(explained), ...unsatisfiable.map(explained)];
  return card("The merged ontology", h("p", pill(titled(status), "warn")), paged(lines, 25, bullets));
}

export function matchesView({ run }) {
  const { matches, edges, placements, queue, report } = run.output;
  const conflict = (one) => [
    pill(one.removed ? "Removed" : "Kept by a person", one.removed ? "" : "warn"),
    " ",
    one.explanation,
  ];
  const element = h(
    ".stack.rulings",
    report.coherence && report.coherence.status !== "coherent" && coherence(report.coherence),
    rows("Matches", matches) ||
      empty("No matches", "Nothing in one ontology was found to be the same as something in the other."),
    rows("Still in doubt", queue),
    rows("Proposed edges", edges),
    rows("Placements", placements),
    report.conflicts.length > 0 &&
      card(
        "Conflicts",
        paged(report.conflicts, 25, (some) => bullets(some.map(conflict))),
      ),
    report.notes.length + report.log.length > 0 && card("Notes", paged([...report.notes, ...report.log], 25, bullets)),
  );
  return { element };
}
