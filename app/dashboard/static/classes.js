// The classes as a tree with counts, and the instances of one as a table.

import { get, ofRun } from "./api.js";
import { fill, h, refill } from "./dom.js";
import { button, latest, pager, problem } from "./parts.js";
import { counted, number, placeOf } from "./words.js";

const MOST_FOUND = 100;

/** A value of the data. A node leads to its place in the graph. */
export const valueOf = (run, value) =>
  value.term && run ? h("a", { href: placeOf(run, "graph", value.term) }, value.label) : value.label;

function instanceTable(run, linked) {
  const [heading, body] = [h(""), h(".stack")];
  const words = h("input.filter", { type: "search", placeholder: "Filter", "aria-label": "Filter the instances" });
  let query;

  const show = latest(body, async (changes) => {
    const asked = (query = { ...query, page: 0, ...changes });
    const found = await get(ofRun(run, "instances", asked));
    if (asked !== query) return;
    const title = h("h2", found.label, " ", h("small", counted(found.count, "instance")));
    fill(
      heading,
      title,
      h("code.quiet", found.name),
      found.definition && h("p.quiet.clamped", { title: found.definition }, found.definition),
    );
    if (!found.found) return h("p.quiet", found.count ? "Nothing matches." : "The data has no instance of this class.");
    const column = ({ term, label, name }) => {
      const sort = () => show({ by: term, descending: asked.by === term && !asked.descending });
      const order = asked.by === term && (asked.descending ? "descending" : "ascending");
      return h(
        "th",
        { scope: "col", "aria-sort": order },
        button(label, sort, { class: "sort", title: name, "data-key": `by ${term}` }),
      );
    };
    const cell = ({ values, more }) =>
      h(
        "td",
        values.map((value) => h("p", { title: value.label }, valueOf(linked, value))),
        more > 0 && h("p.quiet", `and ${number(more)} more`),
      );
    const row = ({ node, cells }) =>
      h("tr", h("th", { scope: "row" }, h("p", { title: node.name }, valueOf(linked, node))), cells.map(cell));
    const head = h("tr", [{ term: "", label: "Instance" }, ...found.columns].map(column));
    const first = found.page * found.size;
    const unshown = found.more_columns
      ? `, without ${counted(found.more_columns, "rare property", "rare properties")}`
      : "";
    const caption = `${number(first + 1)}–${number(first + found.rows.length)} of ${number(found.found)}${unshown}`;
    return [
      h(
        ".scrolls.grid",
        { tabindex: 0, role: "group", "aria-label": "Instances" },
        h("table", h("thead", head), h("tbody", found.rows.map(row))),
      ),
      pager(found.page, Math.ceil(found.found / found.size), caption, (page) => show({ page })),
    ];
  });
  words.addEventListener("input", () => show({ words: words.value }));
  return {
    element: h("section.card", h(".spread.top", heading, words), body),
    show: (cls) => show({ cls, words: (words.value = ""), by: "", descending: false }),
  };
}

/** Unless it `isTab`, it is a preview, whose nodes lead nowhere. */
export function classesView({ run, isTab = true }) {
  const [list, instances] = [h("ul.tree", h("li.quiet", "Loading…")), instanceTable(run, isTab && run)];
  const words = h("input", {
    type: "search",
    placeholder: "Find a class",
    "aria-label": "Find a class",
    oninput: draw,
  });
  const withEmpty = h("input", { type: "checkbox", onchange: draw });
  const opened = new Set();
  let tree, chosen;

  function item(term, above) {
    const { label, name, count, below } = tree.classes[term];
    const inner = above ? below.filter((one) => isListed(one) && !above.includes(one)) : [];
    const isOpen = inner.length > 0 && opened.has(term);
    const key = [...(above ?? []), term].join(" ");
    const toggle = () => (opened.delete(term) || opened.add(term)) && draw();
    const fold = {
      class: "fold",
      "aria-expanded": `${isOpen}`,
      "aria-label": `Subclasses of ${label}`,
      "data-key": `+${key}`,
    };
    const state = { class: "class", "aria-current": term === chosen && "true", title: name, "data-key": key };
    return h(
      "li",
      h(
        "",
        inner.length ? button("", toggle, fold) : h("span.fold"),
        button([h("span", label), " ", h("small", number(count))], () => choose(term), state),
      ),
      isOpen &&
        h(
          "ul",
          inner.map((one) => item(one, [...above, term])),
        ),
    );
  }

  const isListed = (term) => withEmpty.checked || tree.classes[term].count > 0;

  function draw() {
    if (!tree) return;
    const wanted = words.value.trim().toLowerCase();
    if (!wanted)
      return refill(
        list,
        tree.roots.filter(isListed).map((term) => item(term, [])),
      );
    const found = Object.values(tree.classes).filter(({ label, name }) =>
      `${label} ${name}`.toLowerCase().includes(wanted),
    );
    const more = found.length > MOST_FOUND && `and ${number(found.length - MOST_FOUND)} more`;
    refill(
      list,
      found.slice(0, MOST_FOUND).map(({ term }) => item(term)),
      h("li.quiet", found.length ? more : "No class has that name."),
    );
  }

  function openDownTo(term, path = [term]) {
    const parent = Object.values(tree.classes).find((one) => one.below.includes(term) && !path.includes(one.term));
    if (!parent) return;
    opened.add(parent.term);
    openDownTo(parent.term, [...path, parent.term]);
  }

  function choose(term) {
    chosen = term;
    if (isTab) history.replaceState(null, "", placeOf(run, "classes", term));
    draw();
    instances.show(term);
  }

  const loaded = get(ofRun(run, "classes")).then((found) => {
    tree = found;
    // As many levels as fit in the frame are open at first.
    let [level, rows] = [tree.roots.filter(isListed), 0];
    while (level.length) {
      const next = level
        .filter((term) => !opened.has(term))
        .flatMap((term) => tree.classes[term].below.filter(isListed));
      if ((rows += level.length) + next.length > 30) break;
      level.forEach((term) => opened.add(term));
      level = next;
    }
  });
  async function open(term) {
    await loaded.catch((error) => fill(element, problem(error)));
    if (!tree || (chosen && !term)) return;
    const wanted = term ?? tree.first;
    if (!wanted) return fill(element, h("p.card.quiet", "No node of the data has a class."));
    openDownTo(wanted);
    choose(wanted);
    list.scrollTop = (list.querySelector("[aria-current]")?.offsetTop ?? 0) - list.clientHeight / 2;
  }

  const side = h(
    "nav.card.stack",
    { "aria-label": "Classes" },
    words,
    list,
    h("label.check.quiet", withEmpty, "Also those with no instance"),
  );
  const element = h(".classes", side, instances.element);
  if (!isTab) open();
  return { element, open };
}
