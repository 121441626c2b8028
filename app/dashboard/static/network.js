// Nodes and edges as a picture that can be panned, zoomed, dragged, and walked with the arrow keys.

import { post } from "./api.js";
import { fill, h, svg } from "./dom.js";
import { captionOf, halves, labelSpace, widthOf } from "./labels.js";
import { button } from "./parts.js";
import { clipped } from "./words.js";

export const COLOURS = 12;
const [RADIUS, BELOW, MARGIN] = [9, 20, 60];
const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };
const put = (element, attributes) => Object.entries(attributes).forEach((entry) => element.setAttribute(...entry));

/** The nearest node in a direction. A step aside counts for more than a step ahead. */
function towards(nodes, from, [dx, dy]) {
  const ahead = (node) => (node.x - from.x) * dx + (node.y - from.y) * dy;
  const cost = (node) => ahead(node) + 2 * Math.abs((node.x - from.x) * dy + (node.y - from.y) * dx);
  return nodes.filter((node) => ahead(node) > 0).sort((one, other) => cost(one) - cost(other))[0];
}

/** One link for all the edges between two nodes. */
function joined(edges, nodes) {
  const drawn = edges.filter(({ source, target }) => source !== target && nodes.has(source) && nodes.has(target));
  return [...Map.groupBy(drawn, ({ source, target }) => [source, target].sort().join(" ")).values()].map((all) => {
    const [source, target] = [nodes.get(all[0].source), nodes.get(all[0].target)];
    const names = [...new Set(all.map((edge) => edge.label))];
    const back = all.some((edge) => edge.source !== source.term) && "url(#arrow)";
    const line = svg(
      "path.edge",
      { "marker-end": "url(#arrow)", "marker-start": back },
      svg("title", names.join(", ")),
    );
    const caption = clipped(names[0], 26) + (names.length > 1 ? ` +${names.length - 1}` : "");
    return { source, target, line, caption, text: svg("text.edge-label") };
  });
}

/** Call `move` with each step of the pointer until it is let go, and `click` if it stayed where it was. */
function follow(event, move, click) {
  if (event.button) return;
  event.stopPropagation();
  const done = new AbortController();
  let [x, y, hasMoved] = [event.clientX, event.clientY, false];
  function step({ clientX, clientY }) {
    if (!(hasMoved ||= Math.hypot(clientX - x, clientY - y) > 3)) return;
    move(clientX - x, clientY - y);
    [x, y] = [clientX, clientY];
  }
  addEventListener("pointermove", step, done);
  addEventListener("pointercancel", () => done.abort(), done);
  addEventListener("pointerup", () => done.abort() || hasMoved || click?.(), done);
}

export function network({ colourOf, choose, expand, tools }) {
  const arrow = { id: "arrow", viewBox: "0 0 8 8", refX: 7, refY: 4, markerWidth: 7, markerHeight: 7 };
  const marker = svg(
    "marker",
    { ...arrow, markerUnits: "userSpaceOnUse", orient: "auto-start-reverse" },
    svg("path", { d: "M0,0.5L8,4L0,7.5z" }),
  );
  const scene = svg("g");
  const about = "Graph. The arrow keys move between nodes, Enter shows one, and + adds its neighbours.";
  const canvas = svg("svg", { role: "group", "aria-label": about }, marker, scene);
  const control = (name, sign, onclick) => button(sign, onclick, { "aria-label": name, title: name });
  const zooming = [
    control("Zoom in", "+", () => zoom(1.3)),
    control("Zoom out", "−", () => zoom(1 / 1.3)),
    control("Fit", "Fit", fit),
  ];
  const element = h(".canvas", canvas, h(".zooming", zooming, tools));
  const view = { x: 0, y: 0, scale: 1 };
  const onScreen = (node) => [node.x * view.scale, node.y * view.scale];
  let [places, nodes, links, chosen] = [new Map(), [], [], null];

  function pan(dx, dy) {
    Object.assign(view, { x: view.x + dx, y: view.y + dy });
    put(scene, { transform: `translate(${view.x},${view.y})` });
  }

  function zoom(factor, x = canvas.clientWidth / 2, y = canvas.clientHeight / 2) {
    const by = Math.min(Math.max(view.scale * factor, 0.1), 6) / view.scale;
    view.scale *= by;
    pan((view.x - x) * (by - 1), (view.y - y) * (by - 1));
    redraw();
  }

  function fit() {
    if (!nodes.length || !canvas.clientWidth) return;
    const [xs, ys] = [nodes.map((node) => node.x), nodes.map((node) => node.y)];
    const [left, right, top, bottom] = [Math.min(...xs), Math.max(...xs), Math.min(...ys), Math.max(...ys)];
    const [width, height] = [canvas.clientWidth, canvas.clientHeight];
    view.scale = Math.min((width - 2.6 * MARGIN) / (right - left), (height - 1.5 * MARGIN) / (bottom - top), 1.2);
    pan(
      width / 2 - ((left + right) / 2) * view.scale - view.x,
      height / 2 - ((top + bottom) / 2) * view.scale - view.y,
    );
    redraw();
  }

  function isInView(node) {
    const [x, y] = [onScreen(node)[0] + view.x, onScreen(node)[1] + view.y];
    return x > RADIUS && y > RADIUS && x < canvas.clientWidth - RADIUS && y < canvas.clientHeight - BELOW;
  }

  function reveal(node) {
    const [x, y] = onScreen(node);
    if (!isInView(node)) pan(canvas.clientWidth / 2 - x - view.x, canvas.clientHeight / 2 - y - view.y);
  }

  /** The chosen node and its edges get their labels first, with one edge of each name, then the other nodes, then the other edges. */
  function redraw() {
    const space = labelSpace(nodes.map(onScreen));
    const near = new Set(links.filter((link) => [link.source.term, link.target.term].includes(chosen)));
    const close = new Set([places.get(chosen), ...[...near].flatMap((link) => [link.source, link.target])]);
    function drawNode(node) {
      const [[x, y], isChosen] = [onScreen(node), node.term === chosen];
      const isStop = isChosen || (node === nodes[0] && !nodes.includes(places.get(chosen)));
      put(node.dot, { transform: `translate(${x},${y})`, "aria-pressed": isChosen, tabindex: isStop ? 0 : -1 });
      const aside = widthOf(node.caption) / 2 + RADIUS + 7;
      const sides = [
        [0, BELOW],
        [0, -BELOW],
        [aside, 0],
        [-aside, 0],
      ];
      // On the side that faces away from its edges, a label leaves them room for their own.
      const ends = links.flatMap(({ source, target }) =>
        source === node ? [target] : target === node ? [source] : [],
      );
      if (ends.reduce((sum, end) => sum + Math.sin(Math.atan2(end.y - node.y, end.x - node.x)), 0) > 0)
        sides.unshift(sides[1]);
      const side = sides.find(([dx, dy]) => space.at(x + dx, y + dy, node.caption, isChosen));
      put(node.text, { x: (side ?? sides[0])[0], y: (side ?? sides[0])[1] + 4 });
      node.text.classList.toggle("crowded", !side);
    }
    function drawLink(link) {
      const [[x1, y1], [x2, y2]] = [onScreen(link.source), onScreen(link.target)];
      const gap = (RADIUS + 2) / (Math.hypot(x2 - x1, y2 - y1) || 1);
      const [dx, dy] = [(x2 - x1) * gap, (y2 - y1) * gap];
      put(link.line, { d: `M${x1 + dx},${y1 + dy}L${x2 - dx},${y2 - dy}` });
      const along = space.along([x1, y1], [x2, y2], link.caption);
      const lines = along ? [link.caption] : halves(link.caption);
      const transform = along ?? space.across([x1, y1], [x2, y2], lines);
      fill(
        link.text,
        lines.map((line, at) => svg("tspan", { x: 0, y: 3.5 + (at - (lines.length - 1) / 2) * 11 }, line, " ")),
      );
      put(link.text, { transform: transform ?? `translate(${(x1 + x2) / 2},${(y1 + y2) / 2})` });
      link.text.classList.toggle("crowded", !transform);
      for (const part of [link.line, link.text]) part.classList.toggle("near", near.has(link));
    }
    nodes.filter((node) => node.term === chosen).forEach(drawNode);
    const first = new Set([...near, ...new Map(links.map((link) => [link.caption, link])).values()]);
    first.forEach(drawLink);
    nodes
      .filter((node) => node.term !== chosen)
      .sort((one, other) => close.has(other) - close.has(one))
      .forEach(drawNode);
    links.filter((link) => !first.has(link)).forEach(drawLink);
  }

  function pressed(event, node) {
    const action = { Enter: choose, " ": choose, "+": expand }[event.key];
    if (!action && !(event.key in ARROWS)) return;
    event.preventDefault();
    if (action) return action(node.term);
    const next = towards(nodes, node, ARROWS[event.key]) ?? node;
    reveal(next);
    next.dot.focus();
  }

  function build(node) {
    function drag(dx, dy) {
      Object.assign(node, { x: node.x + dx / view.scale, y: node.y + dy / view.scale });
      redraw();
    }
    const attributes = {
      role: "button",
      "aria-label": `${node.label}, ${node.group}`,
      "data-colour": colourOf(node.group),
      onpointerdown: (event) => follow(event, drag, () => choose?.(node.term)),
      ondblclick: () => expand?.(node.term),
      onkeydown: (event) => pressed(event, node),
    };
    node.text = svg("text", node.caption);
    const more = node.hidden > 0 && svg("text.more", { y: 4.5 }, "+");
    node.dot = svg(
      "g.node",
      attributes,
      svg("circle", { r: RADIUS }),
      more,
      node.text,
      svg("title", `${node.label}\n${node.name}`),
    );
    return node.dot;
  }

  canvas.addEventListener("pointerdown", (event) => follow(event, pan));
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const box = canvas.getBoundingClientRect();
    zoom(
      Math.exp(-Math.max(Math.min(event.deltaY, 100), -100) / 400),
      event.clientX - box.left,
      event.clientY - box.top,
    );
  });
  // A picture that was drawn out of sight, or whose frame changes, is fitted again.
  let width = 0;
  new ResizeObserver(() => canvas.clientWidth && width !== (width = canvas.clientWidth) && fit()).observe(element);

  return {
    element,
    fit,

    /** Have the server find places for the nodes. With `keep`, those that have one stay there. */
    async place(graph, keep) {
      const all = graph.nodes.map((node) => ({ ...node, caption: captionOf(node.label) }));
      const kept = keep ? all.filter((node) => places.has(node.term)).map((node) => places.get(node.term)) : [];
      const found = await post("dashboard/layout", {
        letters: Object.fromEntries(all.map((node) => [node.term, node.caption.length])),
        links: graph.edges.map((edge) => [edge.source, edge.target]),
        frame: [Math.max(canvas.clientWidth - 2.6 * MARGIN, 200), Math.max(canvas.clientHeight - 1.5 * MARGIN, 150)],
        placed: Object.fromEntries(kept.map((node) => [node.term, [node.x, node.y]])),
      });
      return new Map(all.map((node) => [node.term, { ...node, x: found[node.term][0], y: found[node.term][1] }]));
    },

    /** Draw placed nodes that pass the filter, and the edges between them. */
    show(placed, edges, isShown = () => true) {
      const hadFocus = scene.contains(document.activeElement);
      [places, nodes] = [placed, [...placed.values()].filter(isShown)];
      links = joined(edges, new Map(nodes.map((node) => [node.term, node])));
      const lines = links.map((link) => svg("g.link", link.line, link.text));
      fill(scene, svg("g", { "aria-hidden": "true" }, lines), nodes.map(build));
      nodes.every(isInView) ? redraw() : fit();
      if (hadFocus) places.get(chosen)?.dot?.focus();
    },

    mark(term) {
      chosen = term;
      if (nodes.includes(places.get(term))) reveal(places.get(term));
      redraw();
    },
  };
}
