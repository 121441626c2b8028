// The tabs of an integrate run, and what the checks of its merge found.

import { get } from "./api.js";
import { coherence } from "./coherence.js";
import { curateView } from "./curate.js";
import { h } from "./dom.js";
import { bullets, card, empty, loading, paged, pill } from "./parts.js";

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

function checksView(watch) {
  async function load() {
    const { run } = watch;
    const address = `dashboard/runs/${run.id}/curation`;
    if ((await get(`${address}/decisions`)).revision) {
      run.output.report = (await get(`${address}/effects?full=true`)).report;
      watch.showHeading();
    }
    const { report } = run.output;
    const notes = [...report.notes, ...report.log];
    const cards = [
      report.coherence && card("The merged ontology", coherence(report.coherence)),
      notes.length > 0 && card("Notes", paged(notes, 25, bullets)),
      report.conflicts.length > 0 && conflicts(report.conflicts),
    ].filter(Boolean);
    return cards.length ? cards : empty("Nothing to report", "No matches conflicted.");
  }
  return { element: loading(load) };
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
