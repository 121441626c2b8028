// What a waiting run asks of a person: a plan or a draft.

import { h } from "./dom.js";
import { bullets, card, field, folded, form, table } from "./parts.js";
import { titled } from "./words.js";

function verdict(watch, hint, edited = () => null) {
  const wishes = h("textarea", { rows: 2 });
  function send(word) {
    if (word === "change" && !wishes.value.trim()) throw new Error("Say what should change.");
    if (word === "approve" && wishes.value.trim())
      throw new Error("You have written what to change. Ask for the changes, or clear the text to approve.");
    return watch.answer({ approve: () => edited() ?? true, reject: () => false, change: () => wishes.value }[word]());
  }
  const buttons = [
    h("button.primary", { value: "approve" }, "Approve"),
    h("button", { value: "change" }, "Ask for changes"),
    h("button.reject", { value: "reject" }, "Reject"),
  ];
  return (
    watch.run.served && form(".card.stack", send, field("What should change?", wishes, hint), h(".actions", buttons))
  );
}

function plan(watch) {
  const { plan, left_out } = watch.run.interrupt;
  const labels = new Map(plan.things.map((thing) => [thing.id, thing.label]));
  const named = (id) => labels.get(id) ?? id;
  const written = JSON.stringify(plan, null, 2);
  const editor = h("textarea.mono", { rows: 14, spellcheck: "false", "aria-label": "The plan as JSON" }, written);
  function edited() {
    const changed = editor.value === written ? plan : JSON.parse(editor.value);
    if (!changed?.things) throw new Error('The edited plan has no "things".');
    return changed === plan ? null : changed;
  }
  return h(
    ".stack",
    card(
      "The plan",
      h("p.said", plan.story),
      plan.counts.length > 0 && bullets(plan.counts.map((one) => `${one.class}: ${one.count}`)),
      watch.run.served && folded("Edit it as JSON", editor),
    ),
    h(
      ".pair",
      card(
        "Things",
        table(
          "Things",
          ["Label", "Class"],
          plan.things.map((thing) => [thing.label, h("code", thing.class)]),
        ),
      ),
      card(
        "Links",
        table(
          "Links",
          ["From", "By", "To"],
          plan.links.map((link) => [named(link.subject), h("code", link.property), named(link.object)]),
        ),
      ),
    ),
    left_out.length > 0 && card("Left out of the plan", bullets(left_out)),
    verdict(watch, "The planner tries again with your words.", edited),
  );
}

function draft(watch) {
  const { reviewer } = watch.run.interrupt;
  const tab = (name) => h("a", { href: `#/runs/${watch.run.id}/${name.toLowerCase()}` }, name);
  const said = h(
    "p",
    `It has passed validation. The reviewer's verdict is “${titled(reviewer.decision)}”: ${reviewer.reason.replace(/\.$/, "")}.`,
  );
  return h(
    ".stack",
    card(
      "The data is ready for your approval",
      said,
      h("p.quiet", "Look at it under ", tab("Graph"), " or ", tab("Turtle"), "."),
    ),
    verdict(watch, "Name nodes to have only those revised."),
  );
}

export function reviewView(watch) {
  const { interrupt } = watch.run;
  return { element: interrupt.plan ? plan(watch) : draft(watch) };
}
