// The curation table. Only the rows in sight are in the page, so that its length costs nothing.

import { standing } from "./curate_rows.js";
import { fill, h, refill } from "./dom.js";

const SPARE = 6;
const HEADINGS = {
  match: ["Source", "Target"],
  edge: ["Term", "Term above"],
  place: ["Source", "Place in the target"],
};

/** `view` is shared with the caller. `changed` is told "sort" or "selection". */
export function grid(decisions, view, changed) {
  const [head, body] = [h(".line.head", { role: "row", "aria-rowindex": 1 }), h(".lines", { role: "rowgroup" })];
  const element = h(
    ".rows",
    { role: "grid", tabindex: 0, "aria-multiselectable": "true", onscroll: draw, onkeydown: pressed },
    head,
    body,
  );
  const marked = new Set();
  let [keys, at, anchor] = [[], 0, 0];
  const height = () => parseFloat(getComputedStyle(element).getPropertyValue("--row")) || 1;
  const inSight = () => Math.floor((element.clientHeight - head.offsetHeight) / height());
  const tick = (checked, label) => h("input", { type: "checkbox", tabindex: -1, checked, "aria-label": label });

  function line(key, index) {
    const { row, relation, state, tone, remark } = standing(decisions, key);
    const cell = (selector, title, ...parts) => h(selector, { role: "gridcell", title }, parts);
    const term = (label, curie, id) => cell(".two", `${label}\n${id}`, h("span", label), h("code", curie));
    const about = decisions.relations[row.task].find((one) => one.name === relation);
    return h(
      ".line",
      {
        role: "row",
        id: `line-${index}`,
        "aria-rowindex": index + 2,
        "aria-selected": `${marked.has(key)}`,
        "data-current": index === at,
        "data-out": !decisions.holds(key),
        // The lines are drawn anew as replies arrive, and a click is lost if that happens before the button is up.
        onmousedown: (event) => clicked(event, index),
        onclick: (event) => event.preventDefault(),
      },
      cell(".tick", null, tick(marked.has(key), "Select")),
      term(row.subject_label, row.subject_curie, row.subject_id),
      cell(".sign", about?.words, row.object_id && (about?.short ?? relation)),
      term(row.object_label, row.object_curie, row.object_id),
      cell(".figure", null, row.object_id && row.confidence.toFixed(2)),
      cell(".two.state", remark, h("span", { "data-tone": tone }, state), h("small", remark)),
    );
  }

  function drawHead() {
    const direction = view.descending ? "descending" : "ascending";
    const sorter = (sort, name, label) =>
      h(
        "button",
        {
          "data-key": sort,
          "data-sort": view.sort === sort && direction,
          "aria-label": label,
          onclick: () => by(sort),
        },
        name,
      );
    const column = (selector, ...buttons) =>
      h(selector, { role: "columnheader", "aria-sort": buttons.some((one) => one.dataset.sort) && direction }, buttons);
    const term = (end, name) =>
      column(".two", sorter(`${end}_label`, name), sorter(`${end}_curie`, "id", `${name} id`));
    const all = tick(keys.length > 0 && marked.size === keys.length, "Select all");
    all.addEventListener("change", () => mark(all.checked ? keys : []));
    refill(
      head,
      column(".tick", all),
      term("subject", HEADINGS[view.task][0]),
      column("", sorter("relation", "Relation")),
      term("object", HEADINGS[view.task][1]),
      column(".figure", sorter("confidence", "Conf.", "Confidence")),
      column("", sorter("state", "State")),
    );
  }

  function draw() {
    const first = Math.max(0, Math.floor(element.scrollTop / height()) - SPARE);
    const some = keys.slice(first, first + inSight() + 2 * SPARE);
    Object.assign(body.style, { height: `${keys.length * height()}px`, paddingTop: `${first * height()}px` });
    fill(body, keys.length ? some.map((key, index) => line(key, first + index)) : h("p.quiet", "No rows to show."));
    element.ariaRowCount = keys.length + 1;
    if (at >= first && at < first + some.length) element.setAttribute("aria-activedescendant", `line-${at}`);
    else element.removeAttribute("aria-activedescendant");
  }

  function by(sort) {
    Object.assign(view, { sort, descending: view.sort === sort && !view.descending });
    changed("sort");
  }

  function mark(some) {
    marked.clear();
    for (const key of some) marked.add(key);
    element.focus({ preventScroll: true });
    drawHead();
    draw();
    changed("selection");
  }

  const toggle = (key) => mark(marked.has(key) ? [...marked].filter((other) => other !== key) : [...marked, key]);
  const markRange = () => mark(keys.slice(Math.min(anchor, at), Math.max(anchor, at) + 1));

  function go(index, extending = false) {
    at = Math.max(0, Math.min(index, keys.length - 1));
    view.key = keys[at];
    const lowest = (at + 1) * height() - (element.clientHeight - head.offsetHeight);
    element.scrollTop = Math.min(at * height(), Math.max(element.scrollTop, lowest));
    if (extending) return markRange();
    anchor = at;
    draw();
    changed("selection");
  }

  function clicked(event, index) {
    if (event.button) return;
    event.preventDefault();
    element.focus({ preventScroll: true });
    go(index, event.shiftKey);
    if (event.shiftKey) return;
    if (event.ctrlKey || event.metaKey || event.target.closest(".tick")) toggle(keys[at]);
    else if (marked.size) mark([]);
  }

  function pressed(event) {
    if (event.target !== element || event.altKey || !keys.length) return;
    const [key, page] = [event.key.toLowerCase(), inSight() - 1];
    const moves = {
      arrowdown: 1,
      j: 1,
      arrowup: -1,
      k: -1,
      pagedown: page,
      pageup: -page,
      end: keys.length,
      home: -at,
    };
    const commanding = event.ctrlKey || event.metaKey;
    if (key in moves && !(commanding && key.length === 1)) go(at + moves[key], event.shiftKey);
    else if (key === " ") toggle(keys[at]);
    else if (key === "a" && commanding) mark(keys);
    else if (key === "escape" && marked.size) mark([]);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  new ResizeObserver(draw).observe(element);
  return {
    element,
    draw,
    get keys() {
      return keys;
    },
    /** The rows that an action is for: the marked ones, or else the current one. */
    get chosen() {
      return marked.size ? [...marked] : keys.slice(at, at + 1);
    },
    /** After a decision: the next row, or if rows were marked, the same one with none marked. */
    advance: () => (marked.size ? mark([]) : go(at + 1)),
    /** Show these rows, at `view.key` or else at the top, or with `stay` at the same height. Hidden rows are unmarked. */
    show(shown, stay) {
      const kept = new Set(marked.size ? shown : []);
      for (const key of marked) if (!kept.has(key)) marked.delete(key);
      keys = shown;
      drawHead();
      draw();
      if (keys[at] === view.key && view.key) changed("selection");
      else go(stay && !keys.includes(view.key) ? at : keys.indexOf(view.key));
    },
    reveal: () => go(at),
  };
}
