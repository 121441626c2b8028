// Curating an integrate run: one table of its matches, edges and placements, worked by keyboard or mouse.

import { get } from "./api.js";
import { Decisions } from "./curate_decisions.js";
import { finishing } from "./curate_finish.js";
import { grid } from "./curate_grid.js";
import { SHOWN, TASKS, keysOf, tally } from "./curate_rows.js";
import { termsPanel } from "./curate_terms.js";
import { fill, h, refill, speak } from "./dom.js";
import { loading, problem } from "./parts.js";
import { counted, number } from "./words.js";

const LEAST_HEIGHT = 520;
const KEYS = [
  ["↑ ↓", "move"],
  ["A", "accept"],
  ["R", "reject"],
  ["1–5", "relation"],
  ["X", "clear"],
  ["C", "comment"],
  ["Space", "select"],
  ["Ctrl+A", "all"],
  ["U", "undo"],
  ["/", "filter"],
];

function workspace(watch, decisions, view) {
  const rows = grid(decisions, view, (what) => (what === "sort" ? arrange({ key: undefined }) : drawChosen()));
  const terms = termsPanel(decisions);
  const [tasks, actions, status, notice] = [h(".segments"), h(".stack"), h("p", { role: "status" }), h(".notice")];
  const press = (selector, name, onclick, more) => h(selector, { "data-key": name, onclick, ...more }, name);
  const [undo, redo] = [press("button", "Undo", () => stepped("undo")), press("button", "Redo", () => stepped("redo"))];
  const whole = press("button", "Full window", () => enlarge(!view.whole));
  const shown = h(
    "select",
    { "aria-label": "Show", onchange: () => arrange({ shown: shown.value }) },
    Object.entries(SHOWN).map(([value, [name]]) => h("option", { value }, name)),
  );
  const filter = h("input", {
    type: "search",
    placeholder: "Name, id or reason",
    "aria-label": "Filter",
    oninput: () => arrange({ words: filter.value }),
    onkeydown: (event) => ["Enter", "ArrowDown"].includes(event.key) && toRows(event),
  });
  let commented = [];
  const comment = h("input", {
    maxlength: 2000,
    "aria-label": "Comment",
    disabled: Boolean(decisions.locked),
    onfocus: () => (commented = rows.chosen),
    onchange: () => decisions.decide(commented, { comment: comment.value.trim() }),
    onkeydown(event) {
      if (event.key === "Escape") comment.value = comment.defaultValue;
      if (["Enter", "Escape"].includes(event.key) && !event.isComposing) toRows(event);
    },
  });
  const { output, served } = watch.run;
  const elsewhere = output && [!served && "the run's folder", output.report.store && "the store"].filter(Boolean);
  const saved = elsewhere?.length ? `Saved for the downloads, not in ${elsewhere.join(" or ")}` : "Saved";
  let found;

  function toRows(event) {
    event?.preventDefault();
    event?.stopPropagation();
    rows.element.focus();
  }

  function enlarge(on) {
    whole.ariaPressed = `${(view.whole = on)}`;
    element.classList.toggle("whole", on);
    rows.reveal();
  }

  /** Filter and sort. Nothing else does, so a row stays in its place while it is worked on. */
  function arrange(changes) {
    found = keysOf(decisions, Object.assign(view, changes));
    if (!changes.task && !found[view.task].length)
      view.task = Object.keys(TASKS).find((task) => found[task].length) ?? view.task;
    [shown.value, filter.value] = [view.shown, view.words];
    drawRows();
  }

  function takeNewRows() {
    const [there, wanted] = [new Set(decisions.keys), keysOf(decisions, { ...view, sort: null })];
    for (const task in found)
      found[task] = [...new Set([...found[task].filter((key) => there.has(key)), ...wanted[task]])];
    drawRows(true);
  }

  function drawRows(stay) {
    const segment = ([task, name]) =>
      h(
        "button",
        { "data-key": task, "aria-pressed": `${task === view.task}`, onclick: () => arrange({ task }) },
        `${name} `,
        h("small", number(found[task].length)),
      );
    refill(tasks, Object.entries(TASKS).map(segment));
    rows.element.ariaLabel = TASKS[view.task];
    rows.show(found[view.task], stay);
  }

  function decide(parts) {
    const count = decisions.decide(rows.chosen, parts);
    speak(`${counted(count, "row")} ${{ accept: "accepted", reject: "rejected", "": "cleared" }[parts.decision]}`);
    rows.element.focus({ preventScroll: true });
    if (parts.decision) rows.advance();
  }

  function stepped(direction) {
    const keys = decisions[direction]();
    speak(`${counted(keys.length, "row")} ${direction}ne`);
    if (!rows.keys.includes(keys[0])) return;
    view.key = keys[0];
    drawRows();
  }

  function drawChosen() {
    const { chosen } = rows;
    const all = chosen.map((key) => decisions.decisionOn(key));
    const shared = (part) => (all.every((one) => one[part] === all[0][part]) ? all[0]?.[part] : undefined);
    const [decision, relation, disabled] = [shared("decision"), shared("relation"), !all.length || !!decisions.locked];
    const button = (selector, name, parts, on, title) =>
      press(selector, name, () => decide(parts), { "aria-pressed": on != null && `${on}`, disabled, title });
    const as = ({ name, short, words }, index) =>
      button(
        "button",
        short,
        { decision: "accept", relation: name },
        decision === "accept" && relation === name,
        `Accept as “${words}” (${index + 1})`,
      );
    const relations = decisions.relations[view.task];
    refill(
      actions,
      h(
        ".row",
        button("button.accept", "Accept", { decision: "accept" }, decision === "accept"),
        button("button.reject", "Reject", { decision: "reject" }, decision === "reject"),
        button("button", "Clear", { decision: "" }),
        chosen.length > 1 && h("strong", `${number(chosen.length)} rows`),
      ),
      relations.length > 1 &&
        h(".segments", { role: "group", "aria-label": "Accept with a relation" }, relations.map(as)),
    );
    if (document.activeElement !== comment) comment.value = comment.defaultValue = shared("comment") ?? "";
    comment.placeholder = chosen.length > 1 ? `Comment on ${number(chosen.length)} rows` : "Comment";
    terms.show(view.key);
  }

  function drawStatus() {
    const { accept, reject, doubts } = tally(decisions);
    const { size } = decisions.effects.knockOn;
    const saving = decisions.offline ? "Not saved yet: trying again" : decisions.isSaved ? saved : "Saving…";
    refill(
      status,
      `${number(accept)} accepted, ${number(reject)} rejected, ${number(doubts)} in doubt`,
      size > 0 && [" · ", press("button.link", counted(size, "knock-on change"), reviewKnockOn)],
      (decisions.revision > 0 || !decisions.isSaved) && h("span.quiet", ` · ${saving}`),
    );
    status.ariaBusy = `${!(decisions.isSaved && decisions.isFollowed)}`;
    const said = decisions.locked || decisions.notice || watch.run.interrupt?.problem || "";
    if (notice.textContent !== said) fill(notice, said && problem(said));
    [undo.ariaDisabled, redo.ariaDisabled] = [`${!decisions.mayUndo}`, `${!decisions.mayRedo}`];
  }

  function reviewKnockOn() {
    arrange({ shown: "knock-on", words: "" });
    toRows();
  }

  function pressed(event) {
    if (event.target.closest("input:not([type=checkbox]), select, dialog") || event.altKey) return;
    const [key, relation] = [event.key.toLowerCase(), decisions.relations[view.task][event.key - 1]?.name];
    const step = () => stepped(event.shiftKey ? "redo" : "undo");
    const commands = { z: step, y: () => stepped("redo") };
    const plain = {
      a: () => decide({ decision: "accept" }),
      r: () => decide({ decision: "reject" }),
      x: () => decide({ decision: "" }),
      c: () => comment.focus(),
      u: step,
      "/": () => filter.focus(),
      escape: () => enlarge(false),
      ...(relation && { [key]: () => decide({ decision: "accept", relation }) }),
    };
    const act = (event.ctrlKey || event.metaKey ? commands : plain)[key];
    if (!act) return;
    event.preventDefault();
    act();
  }

  const element = h(
    ".curate",
    { onkeydown: pressed },
    h(".tools", tasks, shown, filter, undo, redo, whole),
    notice,
    h(".sheet", rows.element),
    h("aside.card", { "aria-label": "The current row" }, actions, comment, terms.element),
    h(
      ".spread",
      h(
        "",
        status,
        h(
          "p.keys",
          KEYS.map(([key, does]) => h("span", h("kbd", key), ` ${does}`)),
        ),
      ),
      !decisions.locked && finishing(watch, decisions, reviewKnockOn),
    ),
  );
  // Whoever works by keyboard must see the row that they are on.
  rows.element.addEventListener("keydown", ({ key }) => {
    if (key !== "Tab" && element.getBoundingClientRect().bottom > innerHeight)
      element.scrollIntoView({ block: "start" });
  });
  const redraw = () => [rows.draw, drawChosen, drawStatus].forEach((draw) => draw());
  decisions.addEventListener("rows", takeNewRows, { signal: view.drawn.signal });
  decisions.addEventListener("change", redraw, { signal: view.drawn.signal });
  arrange({});
  drawStatus();
  requestAnimationFrame(() => {
    const page = element.closest(".page");
    if (!page) return;
    // The table takes what the heading leaves of the window, or if that is little, a whole window.
    function top() {
      const above = element.parentElement.getBoundingClientRect().top + scrollY;
      return innerHeight - above < LEAST_HEIGHT ? 0 : above;
    }
    const fit = new ResizeObserver(() => element.style.setProperty("--top", `${top()}px`));
    for (const above of page.children) if (!above.contains(element)) fit.observe(above);
    view.drawn.signal.addEventListener("abort", () => fit.disconnect());
    enlarge(view.whole);
    if (document.activeElement.matches("main, body")) rows.element.focus({ preventScroll: true });
  });
  return element;
}

/** Version 0.1.0 kept the choices of an unfinished review in the browser, by their number in the queue. */
async function adoptChoices(decisions, { id, interrupt }) {
  const choices = new Map(JSON.parse(localStorage.getItem(`choices ${id}`)));
  if (!choices.size || !interrupt) return;
  const { queue } = (await get(`runs/${id}`)).interrupt;
  const ends = (row) => `${row.subject_id} ${row.relation} ${row.object_id}`;
  const chosen = new Map(queue.map((row) => [ends(row), choices.get(row.id)]));
  for (const decision of ["accept", "reject"])
    decisions.decide(
      decisions.keys.filter((key) => chosen.get(ends(decisions.row(key))) === decision),
      { decision },
    );
  await decisions.check();
  if (!decisions.notice) localStorage.removeItem(`choices ${id}`);
}

/** The heading's figures follow the decisions. */
function showFigures(watch, { effects }) {
  if (!watch.run.output) return;
  const before = JSON.stringify(watch.run.output.report);
  if (JSON.stringify(Object.assign(watch.run.output.report, effects.report)) !== before) watch.showHeading();
}

// A page keeps its decisions, undo history and view while other tabs of the run are looked at.
const opened = new WeakMap();

function open(watch) {
  const { run } = watch;
  const closing = new AbortController();
  const loaded = Decisions.load(run.id, AbortSignal.any([watch.signal, closing.signal])).then(async (decisions) => {
    decisions.addEventListener("rows", () => showFigures(watch, decisions));
    await adoptChoices(decisions, run);
    return decisions;
  });
  loaded.catch(() => opened.delete(watch));
  const view = {
    task: "match",
    shown: run.interrupt ? "doubts" : "all",
    words: "",
    sort: "subject_label",
    whole: false,
  };
  return { stage: run.interrupt_id, closing, loaded, view };
}

/** `shown` is what the address asks for, such as "doubts". */
export function curateView(watch, shown) {
  if (!opened.has(watch) || opened.get(watch).stage !== watch.run.interrupt_id) {
    opened.get(watch)?.closing.abort();
    opened.set(watch, open(watch));
  }
  const { loaded, view } = opened.get(watch);
  if (Object.hasOwn(SHOWN, shown)) Object.assign(view, { shown, words: "" });
  async function load() {
    const decisions = await loaded;
    view.drawn?.abort();
    view.drawn = new AbortController();
    return workspace(watch, decisions, view);
  }
  return { element: loading(load) };
}
