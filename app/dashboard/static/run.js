// One run: its heading, its tabs, and the loop that keeps them up to date.

import { agentsView } from "./agents.js";
import { get, post } from "./api.js";
import { classesView } from "./classes.js";
import { conversationView } from "./conversation.js";
import { coverageView } from "./coverage.js";
import { fill, h, refill, repeat, speak } from "./dom.js";
import { graphView } from "./graph.js";
import { advance, heading, rejectedPart } from "./heading.js";
import { integrateTabs } from "./matches.js";
import { empty, problem, statusName } from "./parts.js";
import { progressView } from "./progress.js";
import { resultsView } from "./results.js";
import { reviewView } from "./review.js";
import { sparqlView } from "./sparql.js";
import { turtleView } from "./turtle.js";
import { placeOf, titled } from "./words.js";

/** The first is shown unless the address names another. */
function tabsOf(run) {
  const report = run.output?.report;
  return [
    run.graph === "ask" && ["answer", conversationView],
    run.graph === "generate" && run.interrupt && ["review", reviewView],
    ...integrateTabs(run),
    report?.entries && ["results", resultsView],
    run.has_data && ["graph", graphView],
    run.has_data && run.graph === "generate" && ["classes", classesView],
    run.has_data && ["turtle", turtleView],
    run.has_data && ["sparql", sparqlView],
    report?.classes && rejectedPart(run) !== "plan" && ["coverage", coverageView],
    ["progress", progressView],
    ["generate", "integrate", "ask"].includes(run.graph) && ["agents", agentsView],
  ].filter(Boolean);
}

export function runPage(id, signal, changed) {
  const [head, tabs, panel] = [h("header.stack"), h("nav.tabs", { "aria-label": "Views" }), h("")];
  const [stale, progress, kept] = [h(".stale"), h(""), new Map()];
  const element = h(".page", head, tabs, stale, panel);
  const watch = { run: null, events: [], snapshots: [], answer, settle, signal, showHeading };
  let wanted,
    wantedTerm,
    view,
    pending = Promise.resolve();

  async function answer(reply) {
    await settle(post(`runs/${id}/resume`, { answer: reply, interrupt_id: watch.run.interrupt_id }));
  }

  /** Show what follows an answer. If another tab answered first, say so above what the run asks now. */
  async function settle(answering) {
    const asked = watch.run.interrupt_id;
    try {
      await answering;
      fill(stale);
    } catch (error) {
      if (error.status !== 409 || (await get(`dashboard/runs/${id}`)).interrupt_id === asked) throw error;
      fill(stale, problem("The run has moved on since you saw that question, so your answer was not taken."));
    }
    wanted = undefined;
    history.replaceState(null, "", `#/runs/${id}`);
    await refresh(true);
  }

  /** A view with `open` is kept while another is shown, and is told of the term that the address names. */
  function show(tab, term) {
    wanted = tab;
    if (!watch.run) return (wantedTerm = term);
    const all = tabsOf(watch.run);
    const [name, build] = all.find(([name]) => name === wanted) ?? all[0];
    const link = ([one]) => {
      const attributes = { href: placeOf(watch.run, one), "data-key": one, "aria-current": one === name && "page" };
      return h("a", attributes, one === "sparql" ? "SPARQL" : titled(one));
    };
    refill(tabs, all.map(link));
    const named = name === wanted ? term : undefined;
    view = kept.get(name) ?? build(watch, named);
    if (view.open) kept.set(name, view);
    if (panel.firstChild !== view.element) fill(panel, view.element);
    view.open?.(named);
  }

  function showHeading() {
    fill(
      head,
      heading(watch, () => refresh(true)),
      fill(progress, advance(watch)),
    );
  }

  function redraw() {
    const { run } = watch;
    showHeading();
    kept.clear();
    show(wanted, wantedTerm);
    wantedTerm = undefined;
    if (document.activeElement === document.body) document.getElementById("main").focus({ preventScroll: true });
    document.title = `${run.title} · owlsmith`;
    speak(`${run.title}: ${statusName(run.status)}`);
    changed();
  }

  async function look(anew) {
    const news = await get(`dashboard/runs/${id}/activity?after=${watch.events.at(-1)?.seq ?? 0}`);
    // A run can stop at its next question between two looks, with the same status as before.
    const moved =
      anew || news.status !== watch.run?.status || (watch.run.phase !== "running" && news.events.length > 0);
    const run = moved ? await get(`dashboard/runs/${id}`) : watch.run;
    if (signal.aborted) return;
    Object.assign(watch, {
      run,
      events: watch.events.concat(news.events),
      snapshots: news.snapshots ?? watch.snapshots,
    });
    if (moved) redraw();
    else if (news.events.length) {
      fill(progress, advance(watch));
      view.update?.();
    }
  }
  // One look at a time, or two would add the same events.
  const refresh = (anew) => (pending = pending.catch(() => {}).then(() => look(anew)));

  repeat(signal, async () => {
    try {
      await refresh();
      return watch.run?.phase === "running" ? 400 : 1500;
    } catch (error) {
      if (!error.status) return 2000;
      fill(element, empty(error.status === 404 ? "This run is gone" : "This run cannot be shown", error.message));
    }
  });
  return { element, show };
}
