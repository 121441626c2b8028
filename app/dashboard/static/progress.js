// Where a run is: its stages, and its figures over time.

import { chart } from "./chart.js";
import { fill, h } from "./dom.js";
import { forThePage } from "./flags.js";
import { bullets, card, folded, table } from "./parts.js";
import { duration, figureName, number, titled } from "./words.js";

const MOST_ROWS = 200;

/** Snapshots of one stage in a row are one step. */
function steps(snapshots) {
  const found = [];
  for (const snapshot of snapshots) {
    if (found.at(-1)?.during !== snapshot.during) found.push({ from: found.at(-1)?.seconds ?? 0 });
    Object.assign(found.at(-1), snapshot);
  }
  return found;
}

function stages({ run, snapshots, events }) {
  const all = steps(snapshots);
  const latest = events.findLast((event) => event.kind === "progress");
  const ending = { running: "busy", waiting: "warn", finished: "good" }[run.phase] ?? "bad";
  const item = (step) => {
    const tone = step === all.at(-1) ? ending : "good";
    const bar =
      tone === "busy" &&
      latest?.total > 0 &&
      h("progress", { value: latest.done, max: latest.total, "aria-label": "Done" });
    const heading = h(
      ".spread",
      h("strong", titled(step.during.replace("FINALIZING", "FINALISE"))),
      h("small", tone === "busy" ? "now" : duration(step.seconds - step.from)),
    );
    return h(
      "li",
      { "data-tone": tone, "aria-current": tone === "busy" && "step" },
      heading,
      h("p.quiet", step.message),
      bar,
    );
  };
  return all.length
    ? all.map(item)
    : h("li", { "data-tone": ending }, h("p.quiet", run.phase === "running" ? "Starting…" : "No stage began."));
}

export function progressView(watch) {
  const [list, charts, rows, findings] = [h("ol.stages"), h(".charts"), h(""), h("")];
  const element = h(
    ".progress",
    card("Stages", list),
    h(".stack", charts, findings, h(".card", folded("All snapshots", rows))),
  );
  function update() {
    const { snapshots, events } = watch;
    const figures = Object.entries(snapshots.at(-1)?.figures ?? {});
    // What the graph measured comes first. A run with no model has no tokens to draw.
    const names = [...figures.slice(3), ...figures.slice(0, 3).filter(([, count]) => count)].map(([name]) => name);
    const cells = (at) => [
      at.stage,
      duration(at.seconds),
      ...names.map((name) => (name in at.figures ? number(at.figures[name]) : "–")),
    ];
    const found = events.findLast(({ data }) => (data.figures?.violations ?? data.figures?.conflicts) != null);
    fill(list, stages(watch));
    fill(
      charts,
      names.length
        ? names.map((name) => chart(name, snapshots))
        : h(
            "p.card.quiet",
            watch.run.phase === "running" ? "Charts appear with the first measurement." : "Nothing has been measured.",
          ),
    );
    fill(
      rows,
      table("Snapshots", ["Snapshot", "Time", ...names.map(figureName)], snapshots.slice(-MOST_ROWS).map(cells)),
    );
    fill(
      findings,
      found?.data.findings.length > 0 &&
        card("Latest findings", h("p.quiet", found.message), bullets(found.data.findings.map(forThePage))),
    );
  }
  update();
  return { element, update };
}
