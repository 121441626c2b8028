// The data as a graph: a part of it that can be expanded and filtered, and everything about one node.

import { get, ofRun, post } from "./api.js";
import { fill, focusOnArrival, h, refill, speak } from "./dom.js";
import { COLOURS, network } from "./network.js";
import { button, empty, form, menu, problem } from "./parts.js";
import { counted, number, placeOf } from "./words.js";

const MOST_NODES = 200;

/** Each name with how often it occurs, the most common first. */
const tally = (names) =>
  [...Map.groupBy(names, String)].map(([name, all]) => [name, all.length]).sort((one, other) => other[1] - one[1]);

export function graphView({ run }) {
  const [legend, caption, about, results, failure] = [
    h("ul.legend"),
    h("span.quiet", "Loading…"),
    h(".stack"),
    h(".results"),
    h(""),
  ];
  const words = h("input", { type: "search", placeholder: "Find a node or a class", "aria-label": "Find a node" });
  const [groups, hiddenGroups, hiddenEdges, edgeChoices] = [[], new Set(), new Set(), h("")];
  let [view, placed, chosen, searched, drawings] = [null, new Map(), null, null, 0];

  const failing =
    (action) =>
    (...given) =>
      action(...given).then(
        () => fill(failure),
        (error) => fill(failure, problem(error)),
      );
  const colourOf = (group) => Math.min(groups.indexOf(group), COLOURS);
  const follow = (term) => focusOnArrival(choose(term).then(() => about.querySelector("h2")));
  const link = (node) => h("button.link", { type: "button", onclick: () => follow(node.term) }, node.label);

  /** `wanted` is as the server takes it. With `keep`, the nodes that are there stay where they are. */
  const draw = failing(async (wanted, term, keep) => {
    const drawing = ++drawings;
    const found = await post(ofRun(run, "graph"), wanted);
    if (!found.nodes.length) return fill(element, empty("There is nothing to draw", "The data has no nodes."));
    const places = await picture.place(found, keep);
    if (drawing !== drawings) return;
    [view, placed] = [found, places];
    if (!keep) {
      groups.length = 0;
      hiddenGroups.clear();
      hiddenEdges.clear();
    }
    filter();
    if (!keep) picture.fit();
    await describe(term ?? view.nodes[0].term);
  });
  const shown = () => view.nodes.map((node) => node.term);
  const expand = (term) => draw({ shown: shown(), expand: term }, term, true);

  function choose(term) {
    if (!placed.has(term)) return draw({ around: term }, term);
    if (hiddenGroups.delete(placed.get(term).group)) filter();
    return failing(describe)(term);
  }

  function filter() {
    const sizes = tally(view.nodes.map((node) => node.group));
    groups.push(...sizes.map(([group]) => group).filter((group) => !groups.includes(group)));
    const toggle = (hidden, name) => () => (hidden.delete(name) || hidden.add(name)) && filter();
    const groupChoice = ([name, size]) => {
      const state = { "aria-pressed": `${!hiddenGroups.has(name)}`, "data-colour": colourOf(name), "data-key": name };
      return h(
        "li",
        button([name, h("small", ` ${size}`)], toggle(hiddenGroups, name), { ...state, title: "Show or hide" }),
      );
    };
    const edgeChoice = ([name, size]) => {
      const box = h("input", {
        type: "checkbox",
        checked: !hiddenEdges.has(name),
        "data-key": name,
        onchange: toggle(hiddenEdges, name),
      });
      return h("label.check", box, name, h("small", `${size}`));
    };
    const isShown = (node) => !hiddenGroups.has(node.group);
    picture.show(
      placed,
      view.edges.filter((edge) => !hiddenEdges.has(edge.label)),
      isShown,
    );
    refill(legend, sizes.map(groupChoice));
    // Focus passes through the list's frame, or the list would close while its boxes are replaced.
    const key = edgeChoices.contains(document.activeElement) && document.activeElement.dataset.key;
    if (key) edgeChoices.parentElement.focus();
    fill(edgeChoices, tally(view.edges.map((edge) => edge.label)).map(edgeChoice));
    if (key) edgeChoices.querySelector(`[data-key="${CSS.escape(key)}"]`)?.focus();
    const count = view.nodes.filter(isShown).length;
    fill(caption, count < view.total && `${number(count)} of `, counted(view.total, "node"));
  }

  async function describe(term) {
    picture.mark((chosen = term));
    const node = await get(ofRun(run, "node", { term }));
    if (term !== chosen) return;
    const fact = ({ predicate, label, values, more }) => [
      h("dt", { title: predicate }, label),
      values.map((value) => h("dd", value.term ? link(value) : value.label)),
      more > 0 && h("dd.quiet", `and ${number(more)} more`),
    ];
    const hidden = placed.get(term)?.hidden;
    const action = (name, onclick) => button(name, onclick, { "data-key": name.split(" ")[0] });
    const others = shown().filter((other) => other !== term);
    refill(
      about,
      h("", h("h2", { tabindex: -1 }, node.label), h("code.quiet", node.name)),
      node.retired && h("p.quiet", "Deprecated"),
      node.definition !== "" && h("p", node.definition),
      h(
        ".actions.small",
        hidden > 0 && placed.size < MOST_NODES && action(`Expand (${number(hidden)})`, () => expand(term)),
        action("Centre", () => draw({ around: term }, term)),
        others.length > 0 && action("Hide", () => draw({ shown: others }, null, true)),
        !term.startsWith("_:") && h("a.button", { href: placeOf(run, "turtle", term) }, "In Turtle"),
      ),
      h("dl.facts", node.outgoing.map(fact)),
      node.incoming.length > 0 && [h("h3", "Linked from"), h("dl.facts", node.incoming.map(fact))],
    );
  }

  async function search() {
    const asked = (searched = words.value);
    const found = asked.trim() ? await get(ofRun(run, "search", { words: asked })) : null;
    if (asked !== searched) return;
    if (!found?.total) return fill(results, found && h("p.quiet", "No node or class has that name."));
    const count = counted(found.total, "node");
    const drawAll = () => draw({ shown: found.nodes.map((node) => node.term) });
    const isAll = found.nodes.length === found.total;
    const table = (cls) =>
      h("p", h("a", { href: placeOf(run, "classes", cls.term) }, `${cls.label}: ${counted(cls.count, "instance")}`));
    fill(
      results,
      h(
        ".spread",
        h("strong", count),
        button(isAll ? "Draw all" : `Draw the first ${found.nodes.length}`, drawAll, { class: "link" }),
      ),
      run.graph === "generate" && found.classes.map(table),
      h(
        "ul",
        found.nodes.map((node) => h("li", link(node), h("small", node.group))),
      ),
      !isAll && h("p.quiet", `and ${number(found.total - found.nodes.length)} more`),
    );
    speak(count);
  }
  words.addEventListener("input", () => words.value || fill(results));

  const enlarge = () =>
    document.fullscreenElement ? document.exitFullscreen() : element.firstChild.requestFullscreen();
  const picture = network({ colourOf, choose, expand, tools: button("Full screen", enlarge) });
  picture.element.append(h(".filters", menu("Edges", edgeChoices), caption));
  // The form does not wait for a search, or it would drop the next one.
  const finder = form("", () => void failing(search)(), words);
  const side = h("aside.card.inspector", { "aria-label": "Node" }, finder, results, failure, about);
  const element = h("", h(".browser", h(".card.map", picture.element, legend), side));
  return { element, open: (term) => (term ? choose(term) : drawings || draw({})) };
}
