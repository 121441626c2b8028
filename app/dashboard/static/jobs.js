// The form of each job. Its controls have the names of the job's input and context.

import { check, choice, counts, model, names, text, whole } from "./controls.js";
import { h } from "./dom.js";
import { dropZone } from "./files.js";
import { folded } from "./parts.js";
import { recipeEditor } from "./recipe.js";

const FORMATS = "Turtle, RDF/XML, JSON-LD, OWL or OBO, gzipped or not";
const group =
  (selector) =>
  (...controls) =>
    h(
      selector,
      controls.map((control) => control.element),
    );
const [zones, fields] = [group(".zones"), group(".fields")];
const section = (name, ...content) => folded(name, h(".stack", content));
const limit = () => whole("Most model calls", { min: 0, placeholder: "No limit" });
const seed = () => whole("Seed", { value: 0 });
const locale = () => text("Locale", { value: "en_US" });
const schema = () => ({
  ontologies: dropZone({ label: "Ontologies", hint: FORMATS }),
  shapes: dropZone({ label: "SHACL shapes", hint: "Optional. When given, they are the contract" }),
});
const lacksSchema = (input) => !input.ontologies && !input.shapes && "Add an ontology or a SHACL file first.";

function generate(request) {
  const c = {
    ...schema(),
    richness: choice("Richness", ["balanced", "minimal", "rich"]),
    counts: counts("Counts", { placeholder: "Person=20, Book=50" }),
    triples: whole("Triples", { min: 1, placeholder: "A small graph" }),
    seed: seed(),
    review: check("Stop for my approval", ["auto", "human"]),
    recipe: recipeEditor(request),
    queries: dropZone({ label: "Queries", hint: "SPARQL that the data must answer" }),
    from_data: dropZone({ label: "Data to complete", hint: "It is kept as it is, and added to" }),
    prompt: text("Scenario", { rows: 2 }, "The story that the data should tell. It needs a model.", "textarea"),
    model: model("Model"),
    max_calls: limit(),
    locale: locale(),
    format: choice("Format of bulk data", ["ttl", "ttl.gz", "nt", "nt.gz", "nq", "nq.gz"]),
    documents: dropZone({ label: "Background for the model", hint: "Text, Markdown, HTML or PDF", kind: "document" }),
    rules: dropZone({ label: "Rules", hint: "CONSTRUCT queries, whose conclusions are written too" }),
    save_recipe: check("Also save a recipe, which replays this run", [undefined, true]),
  };
  return {
    controls: c,
    content: [
      zones(c.ontologies, c.shapes),
      fields(c.richness, c.counts, c.triples, c.seed),
      c.review.element,
      section("Recipe or sample", c.recipe.element),
      section("Queries to answer, data to complete", zones(c.queries, c.from_data)),
      section(
        "More options",
        c.prompt.element,
        fields(c.model, c.max_calls, c.locale, c.format),
        zones(c.documents, c.rules),
        c.save_recipe.element,
      ),
    ],
    fault: (input) => !input.recipe && lacksSchema(input),
    implied: (input) => ({ save_answers: Boolean(input.queries) }),
  };
}

function integrate() {
  const c = {
    source: dropZone({ label: "Source ontology", hint: "Its unmatched classes are placed in the target", many: false }),
    target: dropZone({ label: "Target ontology", hint: FORMATS, many: false }),
    review: check("Stop so that I can settle what is in doubt", ["auto", "human"], true),
    local: model("Local model"),
    api: model("API model"),
    max_calls: limit(),
    background: dropZone({ label: "Background ontologies", hint: "Their synonyms can link the two" }),
    decisions: dropZone({ label: "Earlier decisions", hint: "An edited review.tsv, or an SSSOM file", kind: "table" }),
  };
  return {
    controls: c,
    content: [
      zones(c.source, c.target),
      c.review.element,
      section("More options", fields(c.local, c.api, c.max_calls), zones(c.background, c.decisions)),
    ],
    fault: (input) => !(input.source && input.target) && "Add a source and a target ontology first.",
  };
}

function ask() {
  const c = {
    ontologies: dropZone({ label: "Ontologies and data", hint: FORMATS }),
    question: text("Question", {
      required: true,
      maxlength: 2000,
      placeholder: "What is a Book?",
      autocomplete: "off",
    }),
    model: model("Model", "For what the graph cannot answer alone."),
  };
  return {
    controls: c,
    content: [zones(c.ontologies), c.question.element, section("More options", fields(c.model))],
    fault: (input) => !input.ontologies && "Add an ontology or some data first.",
    implied: () => ({ clarify: true }),
  };
}

function examples() {
  const c = { ...schema(), classes: names("Classes", { placeholder: "All" }), seed: seed(), locale: locale() };
  return {
    controls: c,
    content: [zones(c.ontologies, c.shapes), fields(c.classes, c.seed, c.locale)],
    fault: lacksSchema,
  };
}

function counterexamples() {
  const c = { ...schema(), seed: seed() };
  return { controls: c, content: [zones(c.ontologies, c.shapes), fields(c.seed)], fault: lacksSchema };
}

function diff() {
  const c = {
    old: dropZone({ label: "Old version", hint: "An ontology or SHACL shapes" }),
    new: dropZone({ label: "New version", hint: FORMATS }),
    ontologies: dropZone({ label: "Ontologies that both use", hint: "Such as the class tree of a profile" }),
    seed: seed(),
  };
  return {
    controls: c,
    content: [zones(c.old, c.new), section("More options", zones(c.ontologies), fields(c.seed))],
    fault: (input) => !(input.old && input.new) && "Add the old and the new version first.",
  };
}

export const CONTEXT = ["model", "local", "api"];
export const JOBS = {
  generate: {
    build: generate,
    verb: "Generate",
    does: "Linked example data that conforms to your ontology or shapes.",
  },
  integrate: {
    build: integrate,
    verb: "Integrate",
    does: "Match two ontologies, remove conflicts and place the rest.",
  },
  ask: { build: ask, verb: "Ask", does: "Answers from your graph, each with the proof that it rests on." },
  examples: { build: examples, verb: "Make examples", does: "One for each class, with a diagram." },
  counterexamples: { build: counterexamples, verb: "Make counterexamples", does: "Data that breaks each constraint." },
  diff: { build: diff, verb: "Compare", does: "What a new version changes." },
};

/** The files of one job's input that another job can start from. */
export function carried(input, from, to) {
  const { ontologies, shapes } = from === "diff" ? { ontologies: input.new } : input;
  if (to === "diff") return shapes?.length ? { old: shapes, ontologies } : { old: ontologies };
  return { ask: { ontologies }, integrate: {} }[to] ?? { ontologies, shapes };
}
