// The last look before a run is finished: every row that the decisions change although no one decided it.

import { coherence } from "./coherence.js";
import { TASKS } from "./curate_rows.js";
import { fill, h } from "./dom.js";
import { form, paged, table } from "./parts.js";
import { counted, number } from "./words.js";

function changes(task, rows, isAlone) {
  const cells = (row) =>
    [row.subject_label, task !== "place" && row.object_label, row.before, row.after, h("span.quiet", row.why)].filter(
      (cell) => cell !== false,
    );
  const columns = ["Term", task !== "place" && "Other term", "Was", "Becomes", "Why"].filter(Boolean);
  const listed = paged(rows, 25, (some) => table(TASKS[task], columns, some.map(cells)));
  return h(
    "details",
    { open: isAlone || task === "match" || rows.length < 5 },
    h("summary", `${TASKS[task]}: ${number(rows.length)}`),
    listed,
  );
}

/** The faults that the decisions themselves bring into the merge, if they bring any. */
function faults({ coherence: found }) {
  const own = (some) => some.filter((fault) => fault.cause === "accepted matches");
  const [inconsistencies, unsatisfiable] = [own(found.inconsistencies), own(found.unsatisfiable)];
  return (
    inconsistencies.length + unsatisfiable.length > 0 &&
    h(".stack", coherence({ ...found, inconsistencies, unsatisfiable }))
  );
}

/** For a run that waits, Finish. For one that has ended, the same look with nothing to confirm. */
export function finishing(watch, decisions, review) {
  const { interrupt, interrupt_id, served } = watch.run;
  const waits = Boolean(interrupt && served);
  const dialog = h("dialog.card.knock-on", { "aria-labelledby": "knock-on-title" });
  const button = h(waits ? "button.primary" : "button", waits ? "Finish the run" : "Check the changes");
  const finish = (revision) => watch.settle(decisions.finish(revision, interrupt_id));

  async function look() {
    const name = button.textContent;
    fill(button, "Checking the merge…");
    const effects = await decisions.check().finally(() => fill(button, name));
    const knockOn = [...effects.knockOn.values()];
    const [byTask, harm] = [Map.groupBy(knockOn, (row) => row.task), faults(effects.report)];
    if (waits && !knockOn.length && !harm) return finish(effects.revision);
    function chosen(word) {
      if (word === "finish") return finish(effects.revision);
      dialog.close();
      if (word === "review") review();
    }
    const buttons = [
      knockOn.length > 0 && h("button", { value: "review" }, "Review them in the table"),
      h("button", { value: "close", autofocus: true }, waits ? "Go back" : "Close"),
      waits && h("button.primary", { value: "finish" }, "Finish with these changes"),
    ];
    const title = `Your decisions ${knockOn.length ? `also change ${counted(knockOn.length, "other row")}` : "change no other row"}`;
    fill(
      dialog,
      h("h2", { id: "knock-on-title" }, title),
      knockOn.length > 0 && h("p.quiet", "To keep a row as it was, decide it yourself."),
      h(
        ".changes.stack",
        harm,
        Object.keys(TASKS).map((task) => byTask.has(task) && changes(task, byTask.get(task), byTask.size === 1)),
      ),
      form(".stack", chosen, h(".pager", buttons)),
    );
    if (dialog.isConnected) dialog.showModal();
  }
  return [form(".stack.finish", look, button), dialog];
}
