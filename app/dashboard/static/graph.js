// The data as a graph: a bounded part of it, and everything about one node.

import { get } from "./api.js";
import { fill, focusOnArrival, h, refill, speak } from "./dom.js";
import { COLOURS, network } from "./network.js";
import { empty, form, problem } from "./parts.js";
import { counted, number } from "./words.js";

export function graphView({ run }) {
  const fetched = (what, query) => get(`dashboard/runs/${run.id}/${what}?${new URLSearchParams(query)}`);
  const [legend, caption, about, results, failure] = [
    h("ul.legend"),
    h("span.quiet", "Loading…"),
    h(".stack"),
    h("ul.results"),
    h(""),
  ];
  const control = (name, sign, onclick) => h("button", { "aria-label": name, title: name, onclick }, sign);
  const zooming = [
    control("Zoom in", "+", () => picture?.zoomBy(1.3)),
    control("Zoom out", "−", () => picture?.zoomBy(1 / 1.3)),
    control("Fit", "Fit", () => picture?.fit()),
  ];
  const canvas = h(".canvas", h(".zooming", zooming));
  const words = h("input", { type: "search", placeholder: "Find a node", "aria-label": "Find a node" });
  const groups = [];
  let picture, view, chosen, searched;

  const failing = (action) => (term) =>
    action(term).then(
      () => fill(failure),
      (error) => fill(failure, problem(error)),
    );
  const colourOf = (group) => Math.min(groups.indexOf(group), COLOURS);
  const follow = (term) => focusOnArrival(choose(term).then(() => about.querySelector("h2")));
  const link = (node) => h("button.link", { type: "button", onclick: () => follow(node.term) }, node.label);

  const draw = failing(async (around) => {
    view = await fetched("graph", around ? { around } : {});
    if (!element.isConnected) return;
    if (!view.nodes.length) return fill(element, empty("There is nothing to draw", "The data has no nodes."));
    const sizes = d3
      .nest()
      .key((node) => node.group)
      .entries(view.nodes)
      .sort((one, other) => other.values.length - one.values.length);
    groups.push(...sizes.map(({ key }) => key).filter((group) => !groups.includes(group)));
    const named = sizes
      .filter(({ key }) => colourOf(key) < COLOURS)
      .map(({ key }) => h("li", { "data-colour": colourOf(key) }, key));
    fill(legend, named, named.length < sizes.length && h("li", { "data-colour": COLOURS }, "Other"));
    fill(
      caption,
      view.nodes.length < view.total
        ? `${number(view.nodes.length)} of ${counted(view.total, "node")}`
        : counted(view.total, "node"),
    );
    picture = network(canvas, view, colourOf, choose);
    await describe(view.nodes[0].term);
  });

  async function describe(term) {
    picture.mark((chosen = term));
    const node = await fetched("node", { term });
    if (term !== chosen) return;
    const rows = (found) =>
      h(
        "dl.facts",
        found.map(({ predicate, values, more }) => [
          h("dt", predicate),
          values.map((value) => h("dd", value.term ? link(value) : value.label)),
          more > 0 && h("dd.quiet", `and ${number(more)} more`),
        ]),
      );
    const centred =
      view.nodes.length < view.total &&
      h("button", { "data-key": "centre", onclick: () => draw(term) }, "Show its neighbourhood");
    refill(
      about,
      h("", h("h2", { tabindex: -1 }, node.label), h("code.quiet", node.name)),
      node.retired && h("p.quiet", "Deprecated"),
      node.definition !== "" && h("p", node.definition),
      centred,
      rows(node.outgoing),
      node.incoming.length > 0 && [h("h3", "Linked from"), rows(node.incoming)],
    );
  }

  const choose = (term) => (view.nodes.some((node) => node.term === term) ? failing(describe)(term) : draw(term));

  async function search() {
    const asked = (searched = words.value);
    const found = asked.trim() ? await fetched("search", { words: asked }) : null;
    if (asked !== searched) return;
    fill(
      results,
      found?.map((node) => h("li", link(node), h("small", node.group))),
      found?.length === 0 && h("li.quiet", "No node has that name."),
    );
    if (found) speak(counted(found.length, "node"));
  }
  words.addEventListener("input", () => words.value || fill(results));

  const side = h("aside.card.inspector", { "aria-label": "Node" }, form("", search, words), results, failure, about);
  const element = h("", h(".browser", h(".card.map", canvas, h(".spread", legend, caption)), side));
  draw();
  return { element };
}
