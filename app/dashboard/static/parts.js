// Pieces that several views are made of.

import { fill, h, refill } from "./dom.js";
import { comparable, finder } from "./filter.js";
import { forThePage } from "./flags.js";
import { number, titled } from "./words.js";

export const pill = (text, tone = "") => h("span.pill", { "data-tone": tone }, text);
export const card = (title, ...content) => h("section.card", title && h("h2", title), content);
export const empty = (title, advice) => h(".empty", h("h2", title), h("p", advice));
export const problem = (error) => h("p.problem", { role: "alert" }, forThePage(error.message ?? error));
export const bullets = (items) =>
  h(
    "ul.bullets",
    items.map((item) => h("li", item)),
  );
export const block = (text) => h("pre", { tabindex: 0 }, text);
export const folded = (summary, ...content) => h("details", h("summary", summary), content);
export const field = (label, control, hint) => h("label.field", h("span", label), control, hint && h("small", hint));

const TONES = {
  queued: "busy",
  running: "busy",
  waiting: "warn",
  accepted: "good",
  answered: "good",
  finished: "good",
  unanswered: "",
  cancelled: "",
};
export const toneOf = (status) => TONES[status] ?? "bad";
export const statusName = (status) => (status === "waiting" ? "Waiting for you" : titled(status));

export function tiles(entries) {
  const tile = ([name, value]) => h(".tile", h("dt", name), h("dd", typeof value === "number" ? number(value) : value));
  return h("dl.tiles", entries.filter(Boolean).map(tile));
}

export function table(name, columns, rows) {
  const head = h(
    "tr",
    columns.map((column) => h("th", { scope: "col" }, column)),
  );
  const body = rows.map((cells) =>
    h(
      "tr",
      cells.map((cell) => h("td", cell)),
    ),
  );
  return h(
    ".scrolls",
    { tabindex: 0, role: "group", "aria-label": name },
    h("table", h("thead", head), h("tbody", body)),
  );
}

/** Previous and next. At either end a button stays focusable, so that the keyboard keeps its place. */
export function pager(page, pages, caption, turn) {
  const button = (name, to) => {
    const beyond = to < 0 || to >= pages;
    return h(
      "button",
      { type: "button", "data-key": name, "aria-disabled": `${beyond}`, onclick: () => beyond || turn(to) },
      name,
    );
  };
  return h(".pager", h("span.quiet", caption), pages > 1 && [button("Previous", page - 1), button("Next", page + 1)]);
}

/** The words of an item, without the names of its fields. */
const valuesOf = (item) => (item instanceof Object ? Object.values(item).map(valuesOf).join(" ") : `${item ?? ""}`);

/** A long list, a page at a time, with a filter when it needs one. */
export function paged(items, size, render, wordsOf = valuesOf) {
  const body = h(".stack");
  let found = items;
  function show(page) {
    const [from, to] = [page * size, Math.min((page + 1) * size, found.length)];
    const caption = found.length ? `${number(from + 1)}–${number(to)} of ${number(found.length)}` : "Nothing matches.";
    refill(
      body,
      found.length > 0 && render(found.slice(from, to)),
      items.length > size && pager(page, Math.ceil(found.length / size), caption, turn),
    );
  }
  function turn(page) {
    show(page);
    if (body.getBoundingClientRect().top < 0) body.parentElement.scrollIntoView({ block: "start" });
  }
  function filter({ target }) {
    const finds = finder(target.value);
    found = items.filter((item) => finds(comparable(wordsOf(item))));
    show(0);
  }
  show(0);
  return h(
    ".stack",
    items.length > size &&
      h("input.filter", { type: "search", placeholder: "Filter", "aria-label": "Filter", oninput: filter }),
    body,
  );
}

/** A form that runs one action at a time, and shows why it failed. */
export function form(selector, action, ...content) {
  const failure = h("");
  const element = h(`form${selector}`, content, failure);
  element.addEventListener("submit", async (event) => {
    event.preventDefault();
    if (element.ariaBusy === "true") return;
    element.ariaBusy = "true";
    fill(failure);
    try {
      await action(event.submitter?.value);
    } catch (error) {
      fill(failure, problem(error));
      failure.scrollIntoView({ block: "nearest" });
    }
    element.ariaBusy = "false";
  });
  return element;
}

/** An element that fills itself when `load` is done. */
export function loading(load) {
  const element = h(".stack", h("p.quiet", "Loading…"));
  load().then(
    (content) => fill(element, content),
    (error) => fill(element, problem(error)),
  );
  return element;
}

export const button = (name, onclick, attributes) => h("button", { type: "button", onclick, ...attributes }, name);

/** A button that opens a list, which closes when the keyboard or the pointer goes elsewhere. */
export function menu(name, ...items) {
  const element = h("details.menu", h("summary", name), h(".card", { tabindex: -1 }, items));
  element.addEventListener(
    "focusout",
    ({ relatedTarget }) => element.contains(relatedTarget) || (element.open = false),
  );
  element.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    element.open = false;
    element.firstChild.focus();
  });
  return element;
}

/** Show in `element` what `load` gives, or why it failed. An answer that a later call has overtaken is dropped. */
export function latest(element, load) {
  let calls = 0;
  return async (...given) => {
    const call = ++calls;
    const content = await load(...given).catch(problem);
    if (call === calls) refill(element, content);
    return call === calls;
  };
}
