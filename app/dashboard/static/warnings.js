// What a reader must know before relying on a run that ended well. Each warning may name a tab that says more, and a
// part of it.

import { counted, number } from "./words.js";

const UNSATISFIABLE = /^(cannot be satisfied|can have no instance|needs an instance of a class that can have none)/;
const short = (text) => text.replace(/<[^\s>]{40,}([#/][^\s>#/]+)>/g, "<…$1>");

function some(names) {
  const more = names.length > 3 ? ` and ${number(names.length - 3)} more` : "";
  return `${names.slice(0, 3).join(", ")}${more}`;
}

function unchecked([first, ...others] = [], tab) {
  const more = others.length ? `, and ${number(others.length)} more` : "";
  return first && [`Not fully checked: ${short(first).replace(/\.$/, "")}${more}.`, tab];
}

function ofGenerate(report) {
  const imports = report.missing_imports.map((one) => one.iri);
  const named = (kind) => report.left_out.filter((one) => (one.kind === "class") === kind).map((one) => one.name);
  const empty = report.left_out
    .filter((one) => one.kind === "class" && UNSATISFIABLE.test(one.reason))
    .map((one) => one.name);
  const classes = named(true).filter((name) => !empty.includes(name));
  const models = [...new Set(Object.values(report.models))].join(", ");
  const wrote = report.values ? report.values.by_model > 0 : Object.keys(report.pools ?? {}).length > 0;
  const unanswered = (report.queries?.results ?? []).filter((one) => !one.answered).map((one) => one.name);
  const listed = (names, one, several, tab = "coverage") =>
    names.length > 0 && [`${counted(names.length, one, several)}: ${some(names)}.`, tab];
  return [
    listed(imports, "import could not be loaded", "imports could not be loaded"),
    unchecked(
      report.unchecked?.filter((line) => !imports.some((iri) => line.includes(iri))),
      "coverage",
    ),
    listed(empty, "class is unsatisfiable", "classes are unsatisfiable"),
    listed(classes, "class has no instance", "classes have no instance"),
    listed(named(false), "other term was left out", "other terms were left out"),
    listed(unanswered, "query has no answer", "queries have no answer", "sparql"),
    report.models.worker && !wrote && [`${models} wrote none of the values, so they are the solver's.`, "coverage"],
    report.models.supervisor && !report.plan && [`${report.models.supervisor} gave no usable plan.`, "coverage"],
  ];
}

function ofIntegrate({ review, coherence, notes = [], models = {} }) {
  const isUseful = (model) => Object.values(model).some((task) => task?.trusted);
  const faults = { "unsatisfiable classes": "has unsatisfiable classes", inconsistent: "is inconsistent" };
  return [
    ...notes.filter((note) => /^\d+ imports? could not be loaded/.test(note)).map((note) => [note]),
    coherence?.status in faults && [`The merged ontology ${faults[coherence.status]}.`, "checks"],
    unchecked(coherence?.unchecked, "checks"),
    ...Object.values(models).map((model) => !isUseful(model) && [`No answer of ${model.name} was relied on.`]),
    review > 0 && [`${counted(review, "proposal is", "proposals are")} still in doubt.`, "matches", "doubts"],
  ];
}

const ofJob = (report) => [unchecked(report.unchecked), ...report.warnings.map((warning) => [warning])];

export function warningsOf({ graph, status, output }) {
  if (!output?.report || !["accepted", "finished"].includes(status)) return [];
  return ({ generate: ofGenerate, integrate: ofIntegrate }[graph] ?? ofJob)(output.report).filter(Boolean);
}
