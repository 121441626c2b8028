// One thing that waits for a decision, with its evidence beside it.

import { h } from "./dom.js";
import { bullets, pill } from "./parts.js";
import { percent, titled } from "./words.js";

const side = (label, id) => h(".term", h("strong", label), id && h("code.quiet", id));

/** `row` has the columns of integrate's review table. */
export function proposal(row, controls) {
  const claim = h(
    ".claim",
    side(row.subject_label, row.subject_curie),
    row.relation && [h("span.relation", row.words ?? row.relation), side(row.object_label, row.object_curie)],
  );
  const standing = row.confidence != null && `${percent(row.confidence)} confident`;
  const evidence = h(
    ".evidence",
    h(".row", row.reason && pill(titled(row.reason), "warn"), h("small", standing)),
    row.evidence.length ? bullets(row.evidence) : h("p.quiet", "No evidence was given."),
  );
  return h(
    "li.card.proposal",
    { "aria-label": [row.subject_label, row.relation, row.object_label].join(" ") },
    claim,
    evidence,
    h(".verdict", controls),
  );
}
