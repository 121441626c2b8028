// A box for SPARQL over the run's data, and the queries that the run was to answer.

import { get, ofRun, post } from "./api.js";
import { valueOf } from "./classes.js";
import { fill, h } from "./dom.js";
import { forThePage } from "./flags.js";
import { bullets, button, card, form, paged, pill, table } from "./parts.js";
import { counted } from "./words.js";

const FIRST = `SELECT ?class (COUNT(?node) AS ?nodes)
WHERE { ?node a ?class }
GROUP BY ?class
ORDER BY DESC(?nodes)`;

function answer(run, { boolean, variables, rows, truncated }) {
  if (boolean != null) return card(boolean ? "Yes" : "No");
  const cells = (row) => row.map((value) => value && valueOf(run, value));
  const shown = paged(rows, 50, (some) => table("Results", variables, some.map(cells)));
  return card(`${truncated ? "The first " : ""}${counted(rows.length, "row")}`, rows.length > 0 && shown);
}

export function sparqlView({ run }) {
  const kept = `query ${run.id}`;
  const editor = h(
    "textarea.mono",
    { rows: 7, spellcheck: "false", "aria-label": "Query" },
    sessionStorage.getItem(kept) ?? FIRST,
  );
  const [withOntology, result] = [h("input", { type: "checkbox" }), h("", { "aria-live": "polite" })];

  async function ask() {
    fill(result);
    fill(
      result,
      answer(run, await post(ofRun(run, "sparql"), { query: editor.value, with_ontology: withOntology.checked })),
    );
  }
  const hint = h("small", "Ctrl+Enter runs it. The data's prefixes need no declaring, and nothing is inferred.");
  const choice = run.graph === "generate" && h("label.check", withOntology, "With the ontology");
  const box = form(".card.stack", ask, editor, h(".spread", h(".actions", h("button.primary", "Run"), choice), hint));
  editor.addEventListener("input", () => sessionStorage.setItem(kept, editor.value));
  editor.addEventListener(
    "keydown",
    (event) => event.key === "Enter" && (event.ctrlKey || event.metaKey) && box.requestSubmit(),
  );

  async function load(name) {
    // They were answered with the ontology beside the data.
    [editor.value, withOntology.checked] = [(await get(ofRun(run, "queries")))[name] ?? "", true];
    box.requestSubmit();
    box.scrollIntoView({ block: "nearest" });
  }
  const row = (query) => [
    [button(query.name, () => load(query.name), { class: "link" }), query.question && h("p.quiet", query.question)],
    query.answered ? pill("Answered", "good") : pill("No answer", "warn"),
    query.answered
      ? query.rows != null && counted(query.rows, "row")
      : [`It ${forThePage(query.reason)}`, bullets(query.axioms)],
  ];
  const queries = run.output?.report?.queries?.results;
  const listed =
    queries &&
    card(
      "The run's queries",
      paged(queries, 10, (some) => table("Queries", ["Query", "Outcome", ""], some.map(row))),
    );
  return { element: h(".stack", listed, box, result), open() {} };
}
