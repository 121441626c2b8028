// One run: its heading, its tabs, and the loop that keeps them up to date.

import { agentsView } from "./agents.js";
import { get, post, remove } from "./api.js";
import { conversationView } from "./conversation.js";
import { coverageView } from "./coverage.js";
import { fill, h, refill, repeat, speak } from "./dom.js";
import { graphView } from "./graph.js";
import { integrateTabs } from "./matches.js";
import { empty, form, pill, problem, statusName, tiles, toneOf } from "./parts.js";
import { progressView } from "./progress.js";
import { reviewView } from "./review.js";
import { turtleView } from "./turtle.js";
import { duration, moment, number, titled } from "./words.js";

/** The first is shown unless the address names another. */
function tabsOf(run) {
  const asking = run.graph === "ask";
  return [
    asking && ["answer", conversationView],
    run.graph === "generate" && run.interrupt && ["review", reviewView],
    ...integrateTabs(run),
    run.has_data && ["graph", graphView],
    run.has_data && ["turtle", turtleView],
    run.output?.report?.classes && ["coverage", coverageView],
    ["progress", progressView],
    ["agents", agentsView],
  ].filter(Boolean);
}

function figures({ run, snapshots }) {
  const report = run.output?.report;
  if (!report) return null;
  const share = ({ covered, total }) => [number(covered), h("small", ` of ${number(total)}`)];
  const own =
    run.graph === "generate"
      ? [
          ["Triples", report.triples],
          ["Classes", share(report.classes)],
          ["Properties", share(report.properties)],
          "violations" in report && ["Violations", report.violations],
        ]
      : [
          ["Matches", report.matches],
          ["Edges", report.edges],
          ["Placements", report.placements],
          ["In doubt", report.review],
        ];
  return tiles([
    ...own,
    ["Tokens", report.tokens],
    snapshots.length > 0 && ["Time", duration(snapshots.at(-1).seconds)],
  ]);
}

function downloads(run) {
  const [first, ...others] = run.files;
  const link = (selector, name, label = name) =>
    h(selector, { href: `runs/${run.id}/files/${encodeURIComponent(name)}`, download: name }, label);
  const menu = h(
    "details.menu",
    h("summary", "Other files"),
    h(
      ".card",
      others.map((name) => link("a", name)),
    ),
  );
  menu.addEventListener("focusout", ({ relatedTarget }) => menu.contains(relatedTarget) || (menu.open = false));
  menu.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    menu.open = false;
    menu.firstChild.focus();
  });
  return [
    first && link(run.graph === "ask" ? "a.button" : "a.button.primary", first, `Download ${first}`),
    others.length > 0 && menu,
  ];
}

function actions(run, refresh) {
  async function act(name) {
    if (name !== "delete") return post(`runs/${run.id}/${name}`).then(refresh);
    if (!confirm(run.graph === "ask" ? "Delete this conversation?" : "Delete this run and its results?")) return;
    for (const turn of run.graph === "ask" ? await get(`dashboard/runs/${run.id}/thread`) : [run])
      await remove(`runs/${turn.id}`);
    location.hash = "#/";
  }
  // Only the command line can stop or resume a run of its own.
  const steering = run.served && (run.may_resume ? "resume" : ["running", "waiting"].includes(run.phase) && "cancel");
  const buttons = [steering, run.phase !== "running" && "delete"].map(
    (name) => name && h("button", { value: name }, titled(name)),
  );
  return form(".stack", act, h(".actions", downloads(run), buttons));
}

function outcome(run) {
  const report = run.output?.report;
  if (run.error && run.graph !== "ask") return problem(run.error);
  if (run.interrupt && !run.served)
    return h(
      "p.card",
      "This run belongs to the command line. Answer it there, or with ",
      h("code", `owlsmith resume ${run.id}`),
      ".",
    );
  if (run.bulk && run.status === "accepted")
    return h("p.quiet", "Bulk data goes straight to its file, so it is not shown here.");
  return report?.reason && report.status !== "accepted" && problem(`The data was not accepted: ${report.reason}.`);
}

function unchecked(run) {
  const [first, ...others] = run.output?.report?.unchecked ?? [];
  const more = others.length ? `, and ${number(others.length)} more` : "";
  return first && h("p.card", pill("Not fully checked", "warn"), ` ${first[0].toUpperCase()}${first.slice(1)}${more}.`);
}

export function runPage(id, signal, changed) {
  const [head, tabs, panel] = [h("header.stack"), h("nav.tabs", { "aria-label": "Views" }), h("")];
  const stale = h(".stale");
  const element = h(".page", head, tabs, stale, panel);
  const watch = { run: null, events: [], snapshots: [], answer, settle, signal, showHeading };
  let wanted,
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

  function show(tab) {
    wanted = tab;
    if (!watch.run) return;
    const all = tabsOf(watch.run);
    const [name, build] = all.find(([name]) => name === wanted) ?? all[0];
    refill(
      tabs,
      all.map(([one]) =>
        h("a", { href: `#/runs/${id}/${one}`, "data-key": one, "aria-current": one === name && "page" }, titled(one)),
      ),
    );
    view = build(watch);
    fill(panel, view.element);
  }

  function showHeading() {
    const { run } = watch;
    const status = run.status;
    const title = h(
      ".title",
      h("p.quiet", `${titled(run.graph)} · ${moment(run.started)}`),
      h(".row", h("h1", run.title), pill(statusName(status), toneOf(status))),
    );
    fill(
      head,
      h(
        ".spread",
        title,
        actions(run, () => refresh(true)),
      ),
      unchecked(run),
      outcome(run),
      figures(watch),
    );
  }

  function redraw() {
    const { run } = watch;
    showHeading();
    show(wanted);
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
    else if (news.events.length) view.update?.();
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
