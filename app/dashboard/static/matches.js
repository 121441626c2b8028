// The tabs of an integrate run, and what the checks of its merge found.

import { curateView } from "./curate.js";
import { h } from "./dom.js";
import { bullets, card, empty, paged, pill } from "./parts.js";
import { titled } from "./words.js";

function coherence({ status, unchecked, inconsistencies, unsatisfiable }) {
  const explained = (one) => [one.label ?? one.class, one.cause, one.axioms?.join("; ")].filter(Boolean).join(": ");
  const lines = [...unchecked, ...inconsistencies.map(explained), ...unsatisfiable.map(explained)];
  return card(
    "The merged ontology",
    h("p", pill(titled(status), status === "coherent" ? "good" : "warn")),
    status === "coherent"
      ? h("p.quiet", "The reasoner found it consistent, and no class unsatisfiable.")
      : paged(lines, 25, bullets),
  );
}

function conflicts(found) {
  const outcome = (one) => (one.removed ? "Removed" : "Kept by a person");
  const conflict = (one) =>
    h("li", pill(outcome(one), one.removed ? "" : "warn"), h("span", one.explanation, one.tie && " (a tie)"));
  const wordsOf = (one) => [outcome(one), one.explanation, one.tie ? "a tie" : "", one.match, one.against].join(" ");
  return card(
    "Conflicts",
    paged(found, 25, (some) => h("ul.conflicts", some.map(conflict)), wordsOf),
  );
}

function checksView({ run }) {
  const { report } = run.output;
  const notes = [...report.notes, ...report.log];
  const cards = [
    report.coherence && coherence(report.coherence),
    notes.length > 0 && card("Notes", paged(notes, 25, bullets)),
    report.conflicts.length > 0 && conflicts(report.conflicts),
  ].filter(Boolean);
  return { element: h(".stack", cards.length ? cards : empty("Nothing to report", "No matches conflicted.")) };
}

/** The tabs that only an integrate run has. */
export function integrateTabs(run) {
  if (run.graph !== "integrate") return [];
  return run.output
    ? [
        ["matches", curateView],
        ["checks", checksView],
      ]
    : [run.interrupt && ["review", curateView]];
}
