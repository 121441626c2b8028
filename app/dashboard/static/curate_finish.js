// The last look before a run is finished: every row that the decisions change although no one decided it.

import { fill, h } from "./dom.js";
import { form, paged, table } from "./parts.js";
import { counted } from "./words.js";

function changes(knockOn) {
  const cells = (row) => [row.subject_label, row.object_label, row.before, row.after, h("span.quiet", row.why)];
  const columns = ["Term", "Other term", "Was", "Becomes", "Why"];
  return paged(knockOn, 50, (some) => table("Knock-on changes", columns, some.map(cells)));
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
    if (waits && !knockOn.length) return finish(effects.revision);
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
      h("p.quiet", knockOn.length ? "To keep a row as it was, decide it yourself." : "The downloads follow them."),
      knockOn.length > 0 && h(".changes", changes(knockOn)),
      form(".stack", chosen, h(".pager", buttons)),
    );
    if (dialog.isConnected) dialog.showModal();
  }
  return [form(".stack.finish", look, button), dialog];
}
