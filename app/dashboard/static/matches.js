// What integrate found: matches, edges, placements and conflicts.

import { fill, h } from "./dom.js";
import { bullets, card, empty, form, paged, pill, table } from "./parts.js";
import { proposal } from "./proposal.js";
import { counted, number, percent, titled } from "./words.js";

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

function queue(watch) {
  const { queue: items, problem } = watch.run.interrupt;
  // A long queue is not settled in one sitting, so the browser keeps the choices until they are sent.
  const kept = `choices ${watch.run.id}`;
  const choices = new Map(JSON.parse(localStorage.getItem(kept)));
  const tally = h("span", { role: "status" });
  const chosen = (word) => items.filter((item) => choices.get(item.id) === word).map((item) => item.id);
  const count = () =>
    fill(
      tally,
      `${number(chosen("accept").length)} accepted, ${number(chosen("reject").length)} rejected, ${number(items.length - choices.size)} left as they are`,
    );

  function controls(item) {
    const buttons = ["accept", "reject"].map((word) =>
      h(`button.${word}`, { type: "button", value: word, onclick: () => choose(word) }, titled(word)),
    );
    const show = () => buttons.forEach((button) => (button.ariaPressed = `${choices.get(item.id) === button.value}`));
    function choose(word) {
      if (choices.get(item.id) === word) choices.delete(item.id);
      else choices.set(item.id, word);
      localStorage.setItem(kept, JSON.stringify([...choices]));
      show();
      count();
    }
    show();
    return buttons;
  }

  count();
  async function send() {
    await watch.answer({ accept: chosen("accept"), reject: chosen("reject") });
    if (!watch.run.interrupt) localStorage.removeItem(kept);
  }
  return h(
    ".stack",
    h(
      "p.quiet",
      `${counted(items.length, "proposal is", "proposals are")} in doubt. What you decide holds, and the rest stays as it is now.`,
    ),
    problem && h("p.problem", { role: "alert" }, problem),
    paged(items, 20, (some) =>
      h(
        "ul.stack",
        some.map((item) => proposal(item, controls(item))),
      ),
    ),
    form(".card.stack.sticky", send, h(".spread", tally, h("button.primary", "Finish the run"))),
  );
}

function matchesView({ run }) {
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

/** The tabs that only an integrate run has. */
export function integrateTabs(run) {
  if (run.graph !== "integrate") return [];
  return [run.interrupt && ["review", (watch) => ({ element: queue(watch) })], run.output && ["matches", matchesView]];
}
