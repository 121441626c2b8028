// What each agent said and which tools it called.

import { fill, h, refill } from "./dom.js";
import { block, empty, folded, pill } from "./parts.js";
import { clipped, counted, titled } from "./words.js";

const AT_ONCE = 100;
const UNSAID = ["progress", "stage.measured", "run.began"];

function pretty(value) {
  try {
    return JSON.stringify(typeof value === "string" ? JSON.parse(value) : value, null, 2);
  } catch {
    return value;
  }
}

function reply({ data }) {
  const said =
    data.text &&
    (data.text.length > 400 || data.text.startsWith("{")
      ? folded(clipped(data.text, 120), block(pretty(data.text)))
      : h("p.said", data.text));
  const calls =
    data.tool_calls.length > 0 &&
    h("p.quiet", `Calls ${[...new Set(data.tool_calls.map((call) => call.name))].join(", ")}`);
  return [said, calls, folded("What it was told", block(pretty(data.asked)))];
}

function call({ data }) {
  const outcome = data.reason ?? data.result;
  return folded(
    clipped(outcome, 120) || "Arguments",
    h("h3", "Arguments"),
    block(pretty(data.args)),
    h("h3", data.reason ? "Blocked because" : "Result"),
    block(pretty(outcome)),
  );
}

function entry(event) {
  const { kind, data } = event;
  let [what, body] = [pill(titled(kind.replace(".", " "))), h("p.said", event.message)];
  if (kind === "model.replied") {
    const tokens = counted(data.usage.input_tokens + data.usage.output_tokens, "token");
    [what, body] = [[pill("Reply", "busy"), h("small", `${data.usage.model} · ${tokens}`)], reply(event)];
  } else if (kind.startsWith("tool.")) {
    [what, body] = [[data.reason ? pill("Blocked", "bad") : pill("Tool", "good"), h("code", data.tool)], call(event)];
  }
  return h(
    "li",
    h(
      ".spread",
      h(".row", h("strong", titled(event.stage)), what),
      h("small", new Date(event.time * 1000).toLocaleTimeString()),
    ),
    body,
  );
}

export function agentsView(watch) {
  const [choices, feed, foot] = [h(".agents", { role: "group", "aria-label": "Agent" }), h("ol.card.feed"), h("")];
  let [chosen, most] = [null, AT_ONCE];

  function choice(role, counts) {
    function onclick() {
      [chosen, most] = [role, AT_ONCE];
      fill(feed);
      update();
    }
    const said = [
      counted(counts.messages, "reply", "replies"),
      counted(counts.tool_calls, "tool call"),
      counted(counts.tokens, "token"),
    ];
    const state = { "aria-pressed": `${role === chosen}`, "data-key": role ?? "all", onclick };
    return h("button", state, h("strong", role ? titled(role) : "All agents"), h("small", said.join(" · ")));
  }

  function more() {
    most += AT_ONCE;
    update();
  }

  // Entries are only added, so that what the reader has opened stays open.
  function update() {
    const latest = watch.snapshots.at(-1);
    const roles = Object.entries(latest?.agents ?? {});
    const events = watch.events.filter((event) => !UNSAID.includes(event.kind) && (!chosen || event.stage === chosen));
    refill(
      choices,
      roles.length > 0 && [choice(null, latest.figures), roles.map(([role, counts]) => choice(role, counts))],
    );
    feed.append(...events.slice(feed.children.length, most).map(entry));
    feed.hidden = !events.length;
    const none =
      watch.run.phase === "running"
        ? "Replies and tool calls appear here as they happen."
        : "This run was done by the solver and the rules alone. With a model, each agent's replies and tool calls appear here.";
    refill(
      foot,
      !events.length && empty("No model has been asked", none),
      events.length > most &&
        h("button", { "data-key": "more", onclick: more }, `Show more (${events.length - most} left)`),
    );
  }
  update();
  return { element: h(".stack", choices, feed, foot), update };
}
