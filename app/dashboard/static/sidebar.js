// The list of runs. The questions of one conversation are one entry.

import { h, refill } from "./dom.js";
import { optionsText } from "./options.js";
import { statusName, toneOf } from "./parts.js";
import { moment, titled } from "./words.js";

const MOST = 100;
let drawn;

export function drawSidebar({ runs, store }, [place, id]) {
  const state = JSON.stringify([runs, store, place, id]);
  if (state === drawn) return;
  drawn = state;
  const link = (selector, href, current, ...content) =>
    h(selector, { href, "data-key": href, "aria-current": current && "page" }, content);
  const threads = [...Map.groupBy(runs, (run) => (run.graph === "ask" ? run.thread_id : run.id)).values()];
  const entry = (thread) => {
    const [latest, status] = [thread[0], thread[0].status];
    const options = optionsText(latest.options);
    const state = toneOf(status) !== "good" && statusName(status);
    const about = [
      h("small", [titled(latest.graph), state || moment(latest.started)].join(" · ")),
      options && h("small", { title: options }, options),
    ];
    const current = thread.some((run) => run.id === id);
    return h(
      "li",
      { "data-tone": toneOf(status) },
      link("a", `#/runs/${latest.id}`, current, h("span", thread.at(-1).title), about),
    );
  };
  refill(
    document.getElementById("places"),
    link("a.place", "#/", !place, "New run"),
    store && link("a.place", "#/queue", place === "queue", "Review queue"),
  );
  const list = runs.length ? h("ul", threads.slice(0, MOST).map(entry)) : h("p.quiet", "None yet.");
  refill(
    document.getElementById("runs"),
    h("h2", "Runs"),
    list,
    threads.length > MOST && h("p.quiet", `and ${threads.length - MOST} older`),
  );
}
