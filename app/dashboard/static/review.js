// What a waiting generate run asks of a person: a plan or a draft.

import { h } from "./dom.js";
import { bullets, card, form, paged } from "./parts.js";
import { planForm } from "./plan.js";
import { counted, number, placeOf, titled } from "./words.js";

/** What has been written towards an answer. The browser keeps it for as long as the run asks the same question. */
function draftOf(run) {
  const key = `answer ${run.id}`;
  const stored = JSON.parse(localStorage.getItem(key));
  const draft = stored?.question === run.interrupt_id ? stored : { question: run.interrupt_id };
  return {
    get: (name) => draft[name],
    set: (name, value) => localStorage.setItem(key, JSON.stringify(Object.assign(draft, { [name]: value }))),
    forget: () => localStorage.removeItem(key),
  };
}

function verdict(watch, draft, hint, plan) {
  const oninput = () => draft.set("wishes", wishes.value);
  const wishes = h("input", {
    value: draft.get("wishes"),
    placeholder: hint,
    "aria-label": "What should change?",
    oninput,
  });
  async function send(word) {
    const [asked, edited] = [wishes.value.trim(), plan?.edited()];
    if (word === "change" && !asked) throw new Error("Say what should change.");
    if (word === "approve" && asked)
      throw new Error("You have written what to change. Ask for the changes, or clear the text to approve.");
    // Without a full stop, a word such as "no" or "ok" would be taken for the verdict.
    const words = /^\w+$/.test(asked) ? `${asked}.` : asked;
    const change = plan ? { ...(edited ?? watch.run.interrupt.plan), wishes: asked } : words;
    await watch.answer({ approve: edited ?? true, reject: false, change }[word]);
    if (!watch.run.interrupt) draft.forget();
  }
  // Enter in the text presses the first button.
  const buttons = [
    h("button", { value: "change" }, "Ask for changes"),
    h("button.primary", { value: "approve" }, "Approve"),
    h("button.reject", { value: "reject" }, "Reject"),
  ];
  return watch.run.served && form(".card.stack.sticky", send, plan?.state, h(".verdicts", wishes, buttons));
}

/** What became of the last request for a change. */
function change({ wishes, count, lines, by_model }) {
  const title = !by_model ? "Your request could not be followed" : count ? counted(count, "change") : "Nothing changed";
  const why = by_model
    ? !count && "The model made no change that the ontology and its shapes allow."
    : `This run has no model to read it. ${count ? "The solver only drew other values:" : "Nothing changed."}`;
  return h(
    "section.card.change",
    { "data-tone": by_model && count ? "" : "warn", "aria-label": "Your request" },
    h("h2", title),
    h("p", `You asked: “${wishes}”`),
    why && h("p", why),
    count > 0 && paged(lines, 10, bullets),
    count > lines.length && h("p.quiet", `and ${number(count - lines.length)} more`),
  );
}

function plan(watch, draft) {
  const { left_out } = watch.run.interrupt;
  const edit = planForm(watch.run, draft);
  return [
    left_out.length > 0 &&
      h("section.card.change", { "data-tone": "warn" }, h("h2", "Left out of the plan"), bullets(left_out)),
    edit.element,
    verdict(watch, draft, "What should the planner change? Your edits stay.", edit),
  ];
}

function data(watch, draft) {
  const { reviewer, change } = watch.run.interrupt;
  const tab = (name) => h("a", { href: placeOf(watch.run, name.toLowerCase()) }, name);
  const said = `It has passed validation. The reviewer's verdict is “${titled(reviewer.decision)}”: ${reviewer.reason.replace(/\.$/, "")}.`;
  return [
    card(
      change ? "The data as it is now" : "The data is ready for your approval",
      h("p", said),
      h("p.quiet", "Look at it under ", tab("Graph"), ", ", tab("Classes"), " or ", tab("Turtle"), "."),
    ),
    verdict(watch, draft, "What should change? Name nodes to have only those revised."),
  ];
}

export function reviewView(watch) {
  const { interrupt } = watch.run;
  const asked = (interrupt.plan ? plan : data)(watch, draftOf(watch.run));
  return { element: h(".stack", interrupt.change && change(interrupt.change), asked) };
}
