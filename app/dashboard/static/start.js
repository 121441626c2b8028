// The forms that start a run.

import { post } from "./api.js";
import { fill, h } from "./dom.js";
import { dropZone } from "./files.js";
import { field, folded, form } from "./parts.js";

const FORMATS = "Turtle, RDF/XML, JSON-LD, OWL or OBO, gzipped or not";
const select = (...names) =>
  h(
    "select",
    names.map((name) => h("option", name)),
  );
const model = () => h("input", { list: "models", placeholder: "The server's default", spellcheck: "false" });
const limit = () => h("input", { type: "number", min: 0, placeholder: "No limit" });
const check = (box, label) => h("label.check", box, label);
const given = (values) =>
  Object.fromEntries(Object.entries(values).filter(([, value]) => value !== "" && !Number.isNaN(value)));

function need(condition, advice) {
  if (!condition) throw new Error(advice);
}

function counts(text) {
  const entry = (part) => {
    const found = part.match(/^\s*(.+?)\s*=\s*(\d+)\s*$/);
    need(found, `Counts: write a class and a whole number, such as Person=20, not “${part.trim()}”.`);
    return [found[1], Number(found[2])];
  };
  return Object.fromEntries(
    text
      .split(",")
      .filter((part) => part.trim())
      .map(entry),
  );
}

function generate() {
  const ontologies = dropZone({ label: "Ontologies", hint: FORMATS });
  const shapes = dropZone({ label: "SHACL shapes", hint: "Optional. When given, they are the contract" });
  const documents = dropZone({
    label: "Background for the model",
    hint: "Text, Markdown, HTML or PDF",
    kind: "document",
  });
  const rules = dropZone({ label: "Rules", hint: "CONSTRUCT queries, whose conclusions are written too" });
  const [richness, seed] = [select("balanced", "minimal", "rich"), h("input", { type: "number", value: 0 })];
  const [wanted, locale] = [h("input", { placeholder: "Person=20, Book=50" }), h("input", { value: "en_US" })];
  const [prompt, chosen, calls, human] = [
    h("textarea", { rows: 2 }),
    model(),
    limit(),
    h("input", { type: "checkbox" }),
  ];
  return {
    zones: [ontologies, shapes],
    fields: [
      h(".fields", field("Richness", richness), field("Counts", wanted), field("Seed", seed)),
      check(human, "Stop for my approval"),
    ],
    more: [
      field("Scenario", prompt, "The story that the data should tell. It needs a model."),
      h(".fields", field("Model", chosen), field("Most model calls", calls), field("Locale", locale)),
      h(".zones", documents.element, rules.element),
    ],
    async request() {
      need(!ontologies.isEmpty() || !shapes.isEmpty(), "Add an ontology or a SHACL file first.");
      const files = {
        ontologies: await ontologies.read(),
        shapes: await shapes.read(),
        rules: await rules.read(),
        documents: await documents.read(),
      };
      const options = {
        richness: richness.value,
        seed: seed.valueAsNumber,
        locale: locale.value.trim(),
        counts: counts(wanted.value),
      };
      const asked = {
        prompt: prompt.value.trim(),
        max_calls: calls.valueAsNumber,
        review: human.checked ? "human" : "auto",
      };
      return { input: given({ ...files, ...options, ...asked }), context: given({ model: chosen.value.trim() }) };
    },
  };
}

function integrate() {
  const source = dropZone({
    label: "Source ontology",
    hint: "Its unmatched classes are placed in the target",
    many: false,
  });
  const target = dropZone({ label: "Target ontology", hint: FORMATS, many: false });
  const background = dropZone({ label: "Background ontologies", hint: "Their synonyms can link the two" });
  const decisions = dropZone({
    label: "Earlier decisions",
    hint: "An edited review.tsv, or an SSSOM file",
    kind: "table",
  });
  const [local, api, calls, human] = [model(), model(), limit(), h("input", { type: "checkbox", checked: true })];
  return {
    zones: [source, target],
    fields: check(human, "Stop so that I can settle what is in doubt"),
    more: [
      h(".fields", field("Local model", local), field("API model", api), field("Most model calls", calls)),
      h(".zones", background.element, decisions.element),
    ],
    async request() {
      need(!source.isEmpty() && !target.isEmpty(), "Add a source and a target ontology first.");
      const [[one], [other]] = [await source.read(), await target.read()];
      const files = {
        source: one,
        target: other,
        background: await background.read(),
        decisions: await decisions.read(),
      };
      const input = given({ ...files, max_calls: calls.valueAsNumber, review: human.checked ? "human" : "auto" });
      return { input, context: given({ local: local.value.trim(), api: api.value.trim() }) };
    },
  };
}

function ask() {
  const ontologies = dropZone({ label: "Ontologies and data", hint: FORMATS });
  const question = h("input", { required: true, maxlength: 2000, placeholder: "What is a Book?", autocomplete: "off" });
  const chosen = model();
  return {
    zones: [ontologies],
    fields: field("Question", question),
    more: h(".fields", field("Model", chosen, "For what the graph cannot answer alone.")),
    async request() {
      need(!ontologies.isEmpty(), "Add an ontology or some data first.");
      const input = { ontologies: await ontologies.read(), question: question.value, clarify: true };
      return { input, context: given({ model: chosen.value.trim() }) };
    },
  };
}

const JOBS = {
  generate: {
    build: generate,
    name: "Generate",
    does: "Linked example data that conforms to your ontology or shapes.",
  },
  integrate: {
    build: integrate,
    name: "Integrate",
    does: "Match two ontologies, remove conflicts and place the rest.",
  },
  ask: { build: ask, name: "Ask", does: "Answers from your graph, each with the proof that it rests on." },
};

function jobForm(graph) {
  const job = JOBS[graph].build();
  async function start() {
    const run = await post("runs", { graph, ...(await job.request()) });
    location.hash = `#/runs/${run.id}`;
  }
  const zones = h(
    ".zones",
    job.zones.map((zone) => zone.element),
  );
  const button = h(".actions", h("button.primary", JOBS[graph].name));
  return {
    zones: job.zones,
    element: form(".card.stack", start, zones, job.fields, folded("More options", h(".stack", job.more)), button),
  };
}

export function startPage(signal) {
  const forms = Object.fromEntries(Object.keys(JOBS).map((graph) => [graph, jobForm(graph)]));
  let shown = forms.generate;
  const holder = h("", shown.element);
  const choice = ([graph, job]) => {
    const onchange = () => fill(holder, (shown = forms[graph]).element);
    return h(
      "label.job",
      h("input.unseen", { type: "radio", name: "job", checked: graph === "generate", onchange }),
      h("strong", job.name),
      h("span", job.does),
    );
  };
  // A file that misses every zone goes to the first one that is free.
  function dropped(event) {
    if (event.target.closest?.(".zone") || !event.dataTransfer.files.length) return;
    const free = shown === forms.integrate && shown.zones.find((zone) => zone.isEmpty());
    (free || shown.zones[0]).add([...event.dataTransfer.files]);
  }
  addEventListener("drop", dropped, { signal });
  const jobs = h(".jobs", { role: "radiogroup", "aria-label": "Job" }, Object.entries(JOBS).map(choice));
  return h(
    ".page.narrow",
    h(
      "header",
      h("h1", "New run"),
      h("p.quiet", "Choose a job and drop in your files. None of the three needs a model."),
    ),
    jobs,
    holder,
  );
}
