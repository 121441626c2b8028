// One figure of a run over time. The table of snapshots holds the same numbers for a screen reader.

import { h } from "./dom.js";
import { duration, figureName, number } from "./words.js";

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM] = [300, 160, 38, 14, 8, 22];
const MOST_DOTS = 40;

export function chart(name, snapshots) {
  const points = snapshots.filter((snapshot) => name in snapshot.figures);
  const value = (snapshot) => snapshot.figures[name];
  const x = d3.scale
    .linear()
    .domain([0, Math.max(snapshots.at(-1).seconds, 0.1)])
    .range([LEFT, WIDTH - RIGHT]);
  const y = d3.scale
    .linear()
    .domain([0, Math.max(d3.max(points, value), 1)])
    .nice(3)
    .range([HEIGHT - BOTTOM, TOP]);
  const [across, up] = [(snapshot) => x(snapshot.seconds), (snapshot) => y(value(snapshot))];

  const caption = h("figcaption", figureName(name), h("strong", number(value(points.at(-1)))));
  const figure = h("figure.card.chart", { "data-figure": name }, caption);
  const svg = d3
    .select(figure)
    .append("svg")
    .attr({ viewBox: `0 0 ${WIDTH} ${HEIGHT}`, "aria-hidden": true });
  const counts = d3.svg
    .axis()
    .scale(y)
    .orient("left")
    .tickValues(y.ticks(3).filter(Number.isInteger))
    .tickFormat(d3.format("s"));
  const times = d3.svg
    .axis()
    .scale(x)
    .ticks(4)
    .tickFormat((seconds) => `${+seconds.toFixed(2)} s`);
  svg
    .append("g")
    .attr({ class: "axis", transform: `translate(${LEFT},0)` })
    .call(counts.tickSize(LEFT + RIGHT - WIDTH, 0).tickPadding(6));
  svg
    .append("g")
    .attr({ class: "axis", transform: `translate(0,${HEIGHT - BOTTOM})` })
    .call(times.tickSize(0).tickPadding(8));
  const course = [{ seconds: 0, figures: { [name]: 0 } }, ...points];
  svg
    .append("path")
    .attr({ class: "area", d: d3.svg.area().interpolate("step-after").x(across).y0(y(0)).y1(up)(course) });
  svg.append("path").attr({ class: "line", d: d3.svg.line().interpolate("step-after").x(across).y(up)(course) });
  const dots = svg
    .selectAll("circle")
    .data(points.length > MOST_DOTS ? points.slice(-1) : points)
    .enter()
    .append("circle");
  dots
    .attr({ cx: across, cy: up, r: 3 })
    .append("title")
    .text((at) => `${at.stage}, ${duration(at.seconds)}: ${number(value(at))}`);
  return figure;
}
