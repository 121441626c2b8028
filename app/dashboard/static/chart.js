// One figure of a run over time. The table of snapshots holds the same numbers for a screen reader.

import { h, svg } from "./dom.js";
import { duration, figureName, number } from "./words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [300, 160, 42, 18, 8, 22];
const MOST_DOTS = 40;
const compact = new Intl.NumberFormat("en", { notation: "compact" });

/** Round numbers from zero to at least `most`, in about three steps. */
function ticks(most, leastStep) {
  const power = 10 ** Math.floor(Math.log10(most / 3));
  const step = Math.max([1, 2, 5, 10].find((factor) => factor * power * 4 >= most) * power, leastStep);
  return Array.from({ length: Math.ceil(most / step) + 1 }, (_, at) => at * step);
}

export function chart(name, snapshots) {
  const points = snapshots.filter((snapshot) => name in snapshot.figures);
  const value = (snapshot) => snapshot.figures[name];
  const times = ticks(Math.max(snapshots.at(-1).seconds, 0.1), 0.01);
  const counts = ticks(Math.max(...points.map(value), 1), 1);
  const x = (seconds) => LEFT + (seconds / times.at(-1)) * (WIDTH - LEFT - RIGHT);
  const y = (count) => HEIGHT - BOTTOM - (count / counts.at(-1)) * (HEIGHT - BOTTOM - TOP);
  const steps = `M${x(0)},${y(0)}${points.map((at) => `H${x(at.seconds)}V${y(value(at))}`).join("")}`;
  const dot = (at) =>
    svg(
      "circle",
      { cx: x(at.seconds), cy: y(value(at)), r: 3 },
      svg("title", `${at.stage}, ${duration(at.seconds)}: ${number(value(at))}`),
    );
  const axes = svg(
    "g.axis",
    counts.map((count) => [
      svg("line", { x1: LEFT, x2: WIDTH - RIGHT, y1: y(count), y2: y(count) }),
      svg("text", { x: LEFT - 6, y: y(count) + 4, "text-anchor": "end" }, compact.format(count)),
    ]),
    times.map((seconds) =>
      svg("text", { x: x(seconds), y: HEIGHT - 4, "text-anchor": "middle" }, `${+seconds.toFixed(2)} s`),
    ),
  );
  return h(
    "figure.card.chart",
    { "data-figure": name },
    h("figcaption", figureName(name), h("strong", number(value(points.at(-1))))),
    svg(
      "svg",
      { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": "true" },
      axes,
      svg("path.area", { d: `${steps}V${y(0)}Z` }),
      svg("path.line", { d: steps }),
      (points.length > MOST_DOTS ? points.slice(-1) : points).map(dot),
    ),
  );
}
