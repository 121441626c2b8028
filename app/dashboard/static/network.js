// Nodes and edges as a picture that can be panned, zoomed and walked with the arrow keys.

import { arrange } from "./layout.js";
import { clipped } from "./words.js";

export const COLOURS = 12;
const RADIUS = 8;
const MOST_EDGE_LABELS = 12;
const ARROWS = { ArrowRight: [1, 0], ArrowLeft: [-1, 0], ArrowDown: [0, 1], ArrowUp: [0, -1] };

/** The nearest node in a direction. A step aside counts for more than a step ahead. */
function towards(nodes, from, [dx, dy]) {
  const ahead = (node) => (node.x - from.x) * dx + (node.y - from.y) * dy;
  const cost = (node) => ahead(node) + 2 * Math.abs((node.x - from.x) * dy + (node.y - from.y) * dx);
  return nodes.filter((node) => ahead(node) > 0).sort((one, other) => cost(one) - cost(other))[0];
}

const overlap = (one, other) =>
  one.left < other.right && other.left < one.right && one.top + 3 < other.bottom && other.top + 3 < one.bottom;

function joined(view, nodes) {
  const [byTerm, pairs] = [new Map(nodes.map((node) => [node.term, node])), new Map()];
  for (const { source, label, target } of view.edges.filter((edge) => edge.source !== edge.target)) {
    const key = [source, target].sort().join(" ");
    if (!pairs.has(key))
      pairs.set(key, { source: byTerm.get(source), target: byTerm.get(target), labels: [], back: false });
    pairs.get(key).labels.push(label);
    pairs.get(key).back ||= pairs.get(key).source.term !== source;
  }
  return [...pairs.values()];
}

function path({ source, target }) {
  const gap = (RADIUS + 3) / Math.hypot(target.x - source.x, target.y - source.y);
  const [dx, dy] = [(target.x - source.x) * gap, (target.y - source.y) * gap];
  return `M${source.x + dx},${source.y + dy}L${target.x - dx},${target.y - dy}`;
}

export function network(holder, view, colourOf, choose) {
  const nodes = view.nodes.map((node) => ({ ...node, caption: clipped(node.label, 22) }));
  const links = joined(view, nodes);
  const { width, height } = holder.getBoundingClientRect();
  arrange(nodes, links, width / height);

  holder.querySelector("svg")?.remove();
  const svg = d3
    .select(holder)
    .insert("svg", ":first-child")
    .attr({ role: "group", "aria-label": "Graph. The arrow keys move between nodes, and Enter shows one." });
  const marker = {
    id: "arrow",
    viewBox: "0 0 8 8",
    refX: 7,
    refY: 4,
    markerWidth: 7,
    markerHeight: 7,
    markerUnits: "userSpaceOnUse",
    orient: "auto-start-reverse",
  };
  svg.append("marker").attr(marker).append("path").attr("d", "M0,0.5L8,4L0,7.5z");
  const scene = svg.append("g");
  const edges = scene.selectAll(".edge").data(links).enter().append("path");
  edges.attr({
    class: "edge",
    d: path,
    "marker-end": "url(#arrow)",
    "marker-start": (link) => (link.back ? "url(#arrow)" : null),
  });
  edges.append("title").text((link) => link.labels.join(", "));
  const edgeLabels = scene.append("g").attr("aria-hidden", true);
  const dots = scene.selectAll(".node").data(nodes).enter().append("g");
  dots.attr({
    class: "node",
    role: "button",
    "aria-label": (node) => `${node.label}, ${node.group}`,
    "data-colour": (node) => colourOf(node.group),
  });
  dots.attr("transform", (node) => `translate(${node.x},${node.y})`);
  dots.append("circle").attr("r", RADIUS);
  dots
    .append("text")
    .attr("y", RADIUS + 14)
    .text((node) => node.caption);
  dots.append("title").text((node) => `${node.label}\n${node.name}`);

  const zoom = d3.behavior.zoom().scaleExtent([0.1, 4]);
  svg
    .call(zoom.on("zoom", () => scene.attr("transform", `translate(${zoom.translate()})scale(${zoom.scale()})`)))
    .on("dblclick.zoom", null);
  const look = (x, y, scale) =>
    zoom
      .scale(scale)
      .translate([holder.clientWidth / 2 - x * scale, holder.clientHeight / 2 - y * scale])
      .event(svg);
  const centre = () => [
    (holder.clientWidth / 2 - zoom.translate()[0]) / zoom.scale(),
    (holder.clientHeight / 2 - zoom.translate()[1]) / zoom.scale(),
  ];

  function fit() {
    const box = scene.node().getBBox();
    look(
      box.x + box.width / 2,
      box.y + box.height / 2,
      Math.min((holder.clientWidth - 40) / box.width, (holder.clientHeight - 40) / box.height, 1.25),
    );
  }

  function mark(term) {
    const near = links.filter((link) => link.source.term === term || link.target.term === term);
    dots.attr({ "aria-pressed": (node) => node.term === term, tabindex: (node) => (node.term === term ? 0 : -1) });
    edges.classed("near", (link) => near.includes(link));
    edgeLabels.selectAll("text").remove();
    const texts = edgeLabels
      .selectAll("text")
      .data(near.length > MOST_EDGE_LABELS ? [] : near)
      .enter()
      .append("text");
    texts.attr({
      class: "edge-label",
      x: (link) => (link.source.x + link.target.x) / 2,
      y: (link) => (link.source.y + link.target.y) / 2 + 3,
    });
    texts.text((link) => clipped(link.labels[0], 18) + (link.labels.length > 1 ? ` +${link.labels.length - 1}` : ""));
    // A label with no room is left out. The panel beside the picture lists every link.
    const taken = [...scene.node().querySelectorAll(".node > :is(text, circle)")].map((part) =>
      part.getBoundingClientRect(),
    );
    for (const label of texts[0]) {
      const box = label.getBoundingClientRect();
      if (taken.some((other) => overlap(box, other))) label.remove();
      else taken.push(box);
    }
  }

  dots.on("click", (node) => d3.event.defaultPrevented || choose(node.term));
  dots.on("keydown", (node) => {
    const { key } = d3.event;
    if (!(key in ARROWS) && key !== "Enter" && key !== " ") return;
    d3.event.preventDefault();
    if (!(key in ARROWS)) return choose(node.term);
    const next = towards(nodes, node, ARROWS[key]) ?? node;
    const [x, y] = centre();
    if (Math.abs(next.x - x) * zoom.scale() > width / 2 - 20 || Math.abs(next.y - y) * zoom.scale() > height / 2 - 20)
      look(next.x, next.y, zoom.scale());
    dots
      .filter((other) => other === next)
      .node()
      .focus();
  });
  fit();
  return { mark, fit, zoomBy: (factor) => look(...centre(), Math.min(Math.max(zoom.scale() * factor, 0.1), 4)) };
}
