// The heading of a run: what it was given, how it stands, and what can be done with it.

import { get, post, remove } from "./api.js";
import { h } from "./dom.js";
import { forThePage } from "./flags.js";
import { JOBS } from "./jobs.js";
import { optionList } from "./options.js";
import { form, menu, pill, problem, statusName, tiles, toneOf } from "./parts.js";
import { warningsOf } from "./warnings.js";
import { counted, duration, moment, number, percent, placeOf, titled } from "./words.js";

const WITH_THE_FILES = {
  generate: "Generate data",
  examples: "Make examples",
  counterexamples: "Make counterexamples",
  diff: "Compare with a new version",
};

/** What a person rejected: "plan" or "data". */
export const rejectedPart = (run) => run.output?.report?.reason?.match(/^a person rejected the (plan|data)$/)?.[1];

function figures({ run, snapshots }) {
  const report = run.output?.report;
  if (!report || rejectedPart(run) === "plan") return null;
  const share = ({ covered, total }) => [number(covered), h("small", ` of ${number(total)}`)];
  const own = {
    generate: () => [
      ["Triples", report.triples],
      ["Classes", share(report.classes)],
      ["Properties", share(report.properties)],
      report.queries && ["Queries", share({ ...report.queries, covered: report.queries.answered })],
      "violations" in report && ["Violations", report.violations],
    ],
    integrate: () => [
      ["Matches", report.matches],
      ["Edges", report.edges],
      ["Placements", report.placements],
      ["In doubt", report.review],
    ],
  }[run.graph];
  const time = snapshots.length > 0 && ["Time", duration(snapshots.at(-1).seconds)];
  return own && tiles([...own(), report.tokens > 0 && ["Tokens", report.tokens], time]);
}

function downloads(run) {
  const [first, ...others] = rejectedPart(run) === "plan" ? [] : run.files;
  const link = (selector, name, label = name) =>
    h(selector, { href: `runs/${run.id}/files/${encodeURIComponent(name)}`, download: name }, label);
  const isMain = run.graph !== "ask" && toneOf(run.status) === "good";
  return [
    first && link(isMain ? "a.button.primary" : "a.button", first, `Download ${first}`),
    others.length > 0 &&
      menu(
        "Other files",
        others.map((name) => link("a", name)),
      ),
  ];
}

function again(run) {
  if (!(run.graph in JOBS) || run.graph === "ask" || run.phase === "running") return null;
  const href = `#/again/${run.id}`;
  if (run.phase === "failed") return h("a.button.primary", { href }, "Edit and run again");
  const others = Object.entries(WITH_THE_FILES).filter(([graph]) => graph !== run.graph);
  if (!(run.served && run.graph in WITH_THE_FILES)) return h("a.button", { href }, "Run again");
  return menu(
    "Run again",
    h("a", { href }, "Edit and run again"),
    others.map(([graph, name]) => h("a", { href: `${href}/${graph}` }, name)),
  );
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
  return form(".stack", act, h(".actions", downloads(run), again(run), buttons));
}

function outcome(run) {
  const report = run.output?.report;
  if (run.error && run.graph !== "ask") return problem(run.error);
  if (run.interrupt && !run.served) {
    const command = h("code", `owlsmith resume ${run.id}`);
    return h("p.card", "This run belongs to the command line. Answer it there, or with ", command, ".");
  }
  if (rejectedPart(run) === "plan") return h("p.card", "You rejected the plan, so no data was made.");
  if (rejectedPart(run)) return h("p.card", "You rejected the data. It is kept here to look at.");
  if (run.bulk && run.status === "accepted" && !run.has_data)
    return h("p.quiet", run.served ? "There is too much data to show here. Download it." : "The data is in its file.");
  return report?.reason && report.status !== "accepted" && problem(`The data was not accepted: ${report.reason}.`);
}

/** How far a run has come: towards the triples that were ordered, or else within its present step. */
export function advance({ run, events }) {
  const step = events.findLast((event) => event.kind === "progress");
  if (run.phase !== "running" || run.graph === "ask" || !step) return null;
  const ordered = run.options.triples;
  const { done, total } =
    (ordered ? events.findLast((event) => event.stage === "bulk" && event.total > 0) : step) ?? {};
  const share = total ? done / total : 0;
  const count = ordered
    ? `${percent(share)} of ${counted(ordered, "triple")}`
    : total > 0 && `${number(done)} of ${number(total)}`;
  return h(
    ".card.stack",
    h(".spread", h("span", step.message), count && h("strong", count)),
    count && h("progress", { "aria-label": "Progress", value: share }),
  );
}

export function heading(watch, refresh) {
  const { run } = watch;
  const warnings = warningsOf(run);
  const state = warnings.length
    ? pill(`${statusName(run.status)}, with ${counted(warnings.length, "warning")}`, "warn")
    : pill(statusName(run.status), rejectedPart(run) ? "" : toneOf(run.status));
  const title = h(
    ".title",
    h("p.quiet", `${titled(run.graph)} · ${moment(run.started)}`),
    h(".row", h("h1", run.title), state),
  );
  const warning = ([text, tab, part]) =>
    h("li", forThePage(text), " ", tab && h("a", { href: placeOf(run, tab, part) }, "Details"));
  return [
    h(".spread", title, actions(run, refresh)),
    optionList(run.options),
    warnings.length > 0 && h("ul.warnings", { "aria-label": "Warnings", "data-tone": "warn" }, warnings.map(warning)),
    outcome(run),
    figures(watch),
  ];
}
