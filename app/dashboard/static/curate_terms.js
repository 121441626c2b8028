// Beside the curation table: the current row's evidence, and what the ontologies say of its two terms.

import { keyOf } from "./curate_decisions.js";
import { standing } from "./curate_rows.js";
import { fill, h } from "./dom.js";
import { bullets, pill, problem } from "./parts.js";
import { number, titled } from "./words.js";

const RIVALS = 5;
const LISTS = {
  synonyms: "Synonyms",
  other_parents: "Also under",
  wholes: "Part of",
  domains: "Domain",
  ranges: "Range",
  children: "Below it",
  instances: "Instances",
};

function described(term, isMatched) {
  const step = (one) => h("li", one.label, isMatched(one) && h("small", { "data-tone": "good" }, " (matched)"));
  const listed = ([name, title]) => {
    const { first, total } = term.lists[name] ?? {};
    const more = total > first?.length && h("span.quiet", ` and ${number(total - first.length)} more`);
    return first && h("p", h("span.quiet", `${title}: `), first.join(", "), more);
  };
  return h(
    "section",
    { "aria-label": term.label },
    h("h3", h("strong", term.label), ` ${term.side} ${term.kind}`),
    h("code.quiet", term.id),
    term.definitions.length ? term.definitions.map((text) => h("p", text)) : h("p.quiet", "No definition."),
    term.ancestors.length > 0
      ? h("ol.path", { "aria-label": "Hierarchy" }, term.ancestors.map(step), h("li", h("strong", term.label)))
      : h("p.quiet", "No parent."),
    Object.entries(LISTS).map(listed),
  );
}

export function termsPanel(decisions) {
  const [evidence, terms] = [h("section", { "aria-label": "Evidence" }), h(".described")];
  const element = h(".facts-of-row", { tabindex: 0, role: "group", "aria-label": "The two terms" }, evidence, terms);
  let wanted, shown, loading;

  /** One request at a time, so that holding an arrow key asks only for the row where it stops. */
  async function load() {
    loading = true;
    while (wanted && shown !== wanted) {
      const [key, row] = [wanted, decisions.row(wanted)];
      const found = await decisions.terms(row).catch((error) => error);
      if (key !== wanted) continue;
      shown = key;
      fill(terms, found instanceof Error ? problem(found) : pair(found, row.task));
    }
    terms.ariaBusy = `${(loading = false)}`;
  }

  function pair([one, other], task) {
    const holds = (a, b) =>
      task !== "edge" && decisions.holds(keyOf({ task: "match", subject_id: a.id, object_id: b.id }));
    return [
      described(one, (above) => other?.ancestors.some((there) => holds(above, there))),
      other && described(other, (above) => one.ancestors.some((there) => holds(there, above))),
    ];
  }

  function rivals({ key, task, subject_id, object_id }) {
    const isRival = (other) =>
      other.key !== key && other.task === task && (other.subject_id === subject_id || other.object_id === object_id);
    const found = task === "match" ? decisions.keys.filter((other) => isRival(decisions.row(other))) : [];
    return found.slice(0, RIVALS).map((other) => {
      const { row, state } = standing(decisions, other);
      return h("p", h("span.quiet", `Rival, ${state.toLowerCase()}: `), `${row.subject_label} – ${row.object_label}`);
    });
  }

  function show(key) {
    wanted = key;
    if (!key) {
      shown = undefined;
      return [evidence, terms].forEach((part) => fill(part));
    }
    const { row, doubt, knockOn, relation } = standing(decisions, key);
    const said = row.evidence.filter(
      (line) => !line.endsWith(" by a person") && !(knockOn && line.endsWith(knockOn.why)),
    );
    const words = decisions.relations[row.task].find((one) => one.name === relation)?.words;
    fill(
      evidence,
      row.object_id && h("p", h("strong", row.subject_label), ` ${words} `, h("strong", row.object_label)),
      knockOn && h("p", pill("Knock-on", "busy"), ` Was ${knockOn.before}, now ${knockOn.after}: ${knockOn.why}`),
      !knockOn && doubt && h("p", pill(titled(doubt), "warn")),
      said.length ? bullets(said) : h("p.quiet", "No evidence was given."),
      rivals(row),
    );
    if (shown === key || decisions.locked) return;
    terms.ariaBusy = "true";
    if (!loading) load();
  }

  return { element, show };
}
