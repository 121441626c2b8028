// A recipe in the form of Generate: drafted, learned from a sample or loaded, then edited as fields or YAML, and tried.

import { get, post } from "./api.js";
import { classesView } from "./classes.js";
import { fill, h } from "./dom.js";
import { dropZone, inline, showLine } from "./files.js";
import { forThePage } from "./flags.js";
import { bullets, button, folded, problem } from "./parts.js";
import { recipeFields } from "./recipe_fields.js";
import { discard, trial } from "./trial.js";
import { counted } from "./words.js";

const PREVIEW_TRIPLES = 1000;
const MOST_PREVIEWED_WHOLE = 300;

/** `request(names)` gives those fields of the form that the recipe is in. */
export function recipeEditor(request) {
  const yaml = h("textarea.mono", { rows: 18, wrap: "off", spellcheck: "false", "aria-label": "The recipe as YAML" });
  const samples = dropZone({ label: "Sample", hint: "Optional. Real data for the draft to imitate" });
  const [editor, status, notes, preview] = [h(".stack"), h("", { role: "status" }), h(""), h(".stack.preview")];
  const load = () => working("Reading", async () => set(await inline(chooser.files[0], "rdf")));
  const chooser = h("input.unseen", { type: "file", "aria-label": "Load a recipe", onchange: load });
  let [name, isYaml, isBusy, saving, previewed] = [null, false, false, Promise.resolve(), null];
  // Fields whose text could not be written into the recipe.
  const refused = new Map();

  async function working(doing, action) {
    if (isBusy) return;
    isBusy = true;
    fill(status, h("p.quiet", `${doing}…`));
    await action().then(
      () => fill(status),
      (error) => fill(status, problem(error)),
    );
    [isBusy, chooser.value] = [false, ""];
  }

  /** Edits are written one after another, each into the text that the last one gave. */
  function save(edits = []) {
    const saved = saving.then(async () => {
      const found = await post("dashboard/recipe", { text: yaml.value, edits });
      if (edits.length) yaml.value = found.text;
      return found;
    });
    saving = saved.catch(() => {});
    return saved;
  }

  async function show(asYaml) {
    refused.clear();
    const found = asYaml ? await saving.then(() => null) : await save().catch((error) => error);
    isYaml = asYaml || found instanceof Error;
    const mode = (label, value) => button(label, () => show(value), { "aria-pressed": `${isYaml === value}` });
    const tools = [button("Preview", () => working("Making a preview", tryOut)), button("Download", download)];
    fill(
      editor,
      h(
        ".spread",
        h(".switch", mode("Form", false), mode("YAML", true)),
        h(".actions", tools, button("Remove", clear)),
      ),
      found instanceof Error && problem(found),
      isYaml ? yaml : recipeFields(found, save, refused),
    );
  }

  function set(given) {
    const file = given.content == null ? { content: typeof given === "string" ? given : JSON.stringify(given) } : given;
    [name, yaml.value] = [file.name ?? "recipe.yaml", file.content];
    fill(notes);
    fill(preview);
    return show(false);
  }

  function clear() {
    name = null;
    refused.clear();
    for (const part of [editor, notes, preview]) fill(part);
  }

  async function draft() {
    const { input, context } = await request(["ontologies", "shapes", "prompt", "model", "max_calls"]);
    const sample = await samples.get();
    if (!(input.ontologies || input.shapes || sample)) throw new Error("Add an ontology, shapes or a sample first.");
    if (name && !confirm("Replace the recipe with a new draft?")) return;
    // A sample is never shown to a model.
    const asked = sample ? { input: { ...input, prompt: null, samples: sample } } : { input, context };
    const run = await trial({ graph: "recipe", ...asked });
    await set((await get(`runs/${run.id}`)).output.files["recipe.yaml"]);
    discard(run.id);
    const { summary, warnings, notes: said } = run.output.report;
    const listed = said.length > 0 && folded(counted(said.length, "note"), bullets(said.map(forThePage)));
    fill(notes, h("p.quiet", summary), warnings.map(problem), listed);
  }

  async function tryOut() {
    const { input } = await request([
      "ontologies",
      "shapes",
      "recipe",
      "counts",
      "rules",
      "richness",
      "seed",
      "locale",
    ]);
    const counts = (await save()).classes.map((entry) => Number(entry.keys.count) || 0);
    const isWhole =
      [...counts, ...Object.values(input.counts ?? {})].reduce((a, b) => a + b, 0) <= MOST_PREVIEWED_WHOLE;
    discard(previewed);
    fill(preview);
    const size = isWhole ? {} : { triples: PREVIEW_TRIPLES };
    const run = await trial({ graph: "generate", input: { ...input, ...size, format: "ttl", max_calls: 0 } });
    previewed = run.id;
    if (run.status !== "accepted") throw new Error(`The recipe does not build: ${run.output.report.reason}.`);
    const extent = `${counted(run.output.report.triples, "triple")}${isWhole ? "" : ", with the counts as proportions"}`;
    const { element } = classesView({ run, isTab: false });
    fill(preview, h("h2", "Preview ", h("small", `${extent}, and no model`)), element);
    preview.scrollIntoView({ block: "nearest" });
    addEventListener("hashchange", () => fill(preview), { once: true });
  }

  async function download() {
    await saving;
    const href = URL.createObjectURL(new Blob([yaml.value], { type: "application/yaml" }));
    h("a", { href, download: name }).click();
    URL.revokeObjectURL(href);
  }

  const begin = h(
    ".stack",
    h(
      "p.quiet",
      "A recipe sets counts, links and values. Start from a draft, which imitates the sample if there is one.",
    ),
    h(
      ".actions",
      button("Draft a recipe", () => working("Drafting", draft)),
      h("label.button", chooser, "Load a recipe"),
    ),
  );
  return {
    element: h(".stack", h(".zones", begin, samples.element), notes, editor, status, preview),
    set,
    async get() {
      await saving;
      for (const [place, error] of refused) throw new Error(`The recipe, ${place}: ${error.message}`);
      if (!name && !samples.isEmpty()) throw new Error("Draft a recipe from the sample first, or remove the sample.");
      return name && { name, content: yaml.value };
    },
    point: (file, line) => file === name && show(true).then(() => showLine(yaml, line)),
  };
}
