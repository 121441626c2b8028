// Questions and answers of one thread, each answer with what it rests on.

import { get, post } from "./api.js";
import { h } from "./dom.js";
import { block, bullets, folded, form, loading, paged, pill, problem, table } from "./parts.js";
import { counted, percent } from "./words.js";

const ORIGINS = {
  graph: ["From the graph", "good"],
  model: ["By the model, checked against the graph", "busy"],
  none: ["Not answered", "warn"],
};

/** A proof comes as indented lines, each with its ground in brackets at the end. */
function proof(lines) {
  const lists = [h("ul.proof")];
  for (const line of lines) {
    const [, indent, triple, ground] = line.match(/^( *)(.*?)(?: {2}\(((?:asserted|inferred|see above).*)\))?$/s);
    const below = h("ul");
    lists.length = Math.min(indent.length / 2 + 1, lists.length);
    lists.at(-1).append(h("li", h("code", triple), ground && h("small", ground), below));
    lists.push(below);
  }
  return lists[0];
}

function grounds({ answered, facts, queries, outside, notes }) {
  const fact = (one) =>
    h("li", folded([one.text, " ", one.inferred ? pill("Inferred", "busy") : pill("Asserted")], proof(one.proof)));
  const rows = (query) => paged(query.labels, 20, (some) => table("Rows", [], some));
  return [
    facts.length > 0 && [
      h("h3", answered ? "Evidence · open a fact for its proof" : "Closest facts, which are not an answer"),
      paged(facts, 12, (some) => h("ul.grounds", some.map(fact))),
    ],
    queries.map((query) => folded("The query and its rows", block(query.sparql.trim()), rows(query))),
    outside.length > 0 && [
      h("h3", "From outside the graph"),
      bullets(outside.map((one) => `${one.service}: ${one.id}`)),
    ],
    notes.map((note) => h("p.quiet", note)),
  ];
}

function answer(output) {
  const { usage, confidence, cache } = output;
  const cost = usage.calls
    ? `${counted(usage.calls, "model call")}, ${counted(usage.tokens, "token")}`
    : "no model call";
  const details = [
    cache && "replayed from the cache",
    confidence != null && `${percent(confidence)} of the samples agree`,
    cost,
  ];
  return [
    h("p.said.answer", output.answer),
    h(".row", pill(...ORIGINS[output.tier]), h("small", details.filter(Boolean).join(" · "))),
    output.error && problem(output.error),
    grounds(output),
  ];
}

function clarification(watch) {
  const { question, candidates } = watch.run.interrupt;
  const replies = h(
    ".actions",
    h("button.primary", { value: "yes" }, "Yes"),
    h("button", { value: "no" }, "No"),
    h("button", { value: "skip" }, "Skip"),
  );
  const names = h(
    "ul.results",
    candidates.map((one) => h("li", h("button.link", { value: one.iri }, one.description))),
  );
  return form(".stack", watch.answer, h("p.answer", question), replies, h("h3", "Or choose one"), names);
}

function turn(run, watch) {
  const reply =
    {
      finished: () => answer(run.output),
      running: () => h("p.quiet", "Working on it…"),
      waiting: () =>
        run === watch.run
          ? clarification(watch)
          : h("a", { href: `#/runs/${run.id}` }, "This question waits for your reply."),
    }[run.phase] ?? (() => problem(run.error ?? "This question was cancelled."));
  return h("li.turn", h("h2.question", run.question), h(".card.stack", reply()));
}

function followUp({ run }) {
  const question = h("input", {
    required: true,
    maxlength: 2000,
    placeholder: "Ask a follow-up",
    "aria-label": "Follow-up question",
    autocomplete: "off",
  });
  async function send() {
    if (!question.value.trim()) return question.select();
    const next = await post("runs", {
      graph: "ask",
      thread_id: run.thread_id,
      input: { question: question.value, clarify: true },
      context: run.context,
    });
    location.hash = `#/runs/${next.id}`;
  }
  return form(".stack.sticky", send, h(".composer", question, h("button.primary", "Ask")));
}

export function conversationView(watch) {
  const { run } = watch;
  async function load() {
    const turns = await get(`dashboard/runs/${run.id}/thread`);
    const open = turns.some((one) => one.phase === "running" || one.phase === "waiting");
    const list = h(
      "ol.stack",
      turns.map((one) => turn(one.id === run.id ? run : one, watch)),
    );
    const composer = run.served && !open && turns.some((one) => one.phase === "finished") && followUp(watch);
    requestAnimationFrame(() => {
      if (turns.length > 1) list.lastChild.scrollIntoView({ block: "start" });
      if (composer && turns.length > 1 && document.activeElement.matches("main, body"))
        composer.querySelector("input").focus({ preventScroll: true });
    });
    return [list, composer];
  }
  return { element: h(".conversation", loading(load)) };
}
