// The page that starts a run: an empty form, or one with the files and options of an earlier run.

import { get, post } from "./api.js";
import { fill, h } from "./dom.js";
import { CONTEXT, JOBS, carried } from "./jobs.js";
import { optionList } from "./options.js";
import { form, loading, problem } from "./parts.js";
import { moment, titled } from "./words.js";

const isGiven = (value) =>
  value != null && value !== "" && (!(value instanceof Object) || Object.keys(value).length > 0);
const given = (entries) => Object.fromEntries(entries.filter(([, value]) => isGiven(value)));
// The form that has been begun and not sent. It is still there after a look at another page.
let unsent;

function jobForm(graph) {
  const job = JOBS[graph].build(request);
  const controls = Object.entries(job.controls);
  const others = h("");
  // What an earlier run was given, and this form has no field for.
  let kept = { input: {}, context: {} };

  /** The request as the form stands. With `only`, just those of its fields. */
  async function request(only) {
    const wanted = controls.filter(([name]) => only?.includes(name) ?? true);
    const values = await Promise.all(wanted.map(async ([name, control]) => [name, await control.get()]));
    const input = given(values.filter(([name]) => !CONTEXT.includes(name)));
    return { graph, input, context: given(values.filter(([name]) => CONTEXT.includes(name))) };
  }

  async function start() {
    const { input, context } = await request();
    if (job.fault(input)) throw new Error(job.fault(input));
    const whole = {
      input: { ...kept.input, ...input, ...job.implied?.(input) },
      context: { ...kept.context, ...context },
    };
    const run = await post("runs", { graph, ...whole });
    if (unsent?.contains(element)) unsent = null;
    // Going back then leads to this form as it was sent.
    history.replaceState(null, "", `#/again/${run.id}`);
    location.hash = `#/runs/${run.id}`;
  }

  function set({ input, context = {} }) {
    const values = given(Object.entries({ ...input, ...context }));
    for (const [name, control] of controls.filter(([name]) => name in values)) {
      const before = control.element.querySelector("input, select, textarea")?.value;
      control.set(values[name]);
      const section = control.element.closest("details");
      if (section && `${values[name]}` !== before) section.open = true;
    }
    const known = { ...job.controls, ...job.implied?.(input) };
    const rest = (part) => given(Object.entries(part).filter(([name]) => !(name in known)));
    kept = { input: rest(input), context: rest(context) };
    const listed = optionList({ ...kept.input, ...kept.context });
    fill(others, listed && h(".row", h("span.quiet", "Also as before:"), listed));
  }

  const element = form(".card.stack", start, job.content, others, h(".actions", h("button.primary", JOBS[graph].verb)));
  return { graph, element, request, set, controls: job.controls };
}

function startForms(heading, first, earlier) {
  const forms = {};
  const holder = h("");
  let shown;

  async function choose(graph) {
    const [before, isNew] = [shown, !forms[graph]];
    fill(holder, (shown = forms[graph] ??= jobForm(graph)).element);
    if (!(isNew && before)) return;
    const files = await before.request(["ontologies", "shapes", "new"]).catch(() => ({ input: {} }));
    forms[graph].set({ input: carried(files.input, before.graph, graph) });
  }

  const choice = ([graph, job]) =>
    h(
      "label.job",
      h("input.unseen", { type: "radio", name: "job", checked: graph === first, onchange: () => choose(graph) }),
      h("strong", titled(graph)),
      h("span", job.does),
    );
  choose(first);
  if (earlier) shown.set(earlier);
  const jobs = h(".jobs", { role: "radiogroup", "aria-label": "Job" }, Object.entries(JOBS).map(choice));
  const element = h(".page.narrow", heading, jobs, holder);
  // A file that misses every zone goes to the first one, or of a pair to the one that is free.
  element.takeFiles = (files) => {
    const [one, other] = Object.values(shown.controls);
    (["integrate", "diff"].includes(shown.graph) && !one.isEmpty() && other.isEmpty() ? other : one).add(files);
  };
  element.pointAt = (error) => {
    const [, name, line] = error.match(/^(.+?), line (\d+):/) ?? [];
    if (name) for (const control of Object.values(shown.controls)) control.point?.(name, Number(line));
  };
  return element;
}

async function again(id, wanted) {
  const run = await get(`dashboard/runs/${id}/request`);
  const graph = [wanted, run.graph, "generate"].find((name) => Object.hasOwn(JOBS, name ?? ""));
  const isSame = graph === run.graph;
  const origin = h("a", { href: `#/runs/${id}` }, `the run of ${moment(run.started)}`);
  const about = run.served
    ? [`With the files ${isSame ? "and options " : ""}of `, origin, ", which stays as it is."]
    : ["With the options of ", origin, ". It was started on the command line, so add its files again."];
  const heading = h("header.stack", h("", h("h1", isSame ? "Run again" : "New run"), h("p.quiet", about)));
  const element = startForms(heading, graph, isSame ? run : { input: carried(run.input, run.graph, graph) });
  if (isSame && run.error) {
    heading.append(problem(run.error));
    requestAnimationFrame(() => element.pointAt(run.error));
  }
  return element;
}

/** With `id`, the form of that run, or of the job `wanted` with that run's files. */
export function startPage(signal, id, wanted) {
  const heading = h(
    "header",
    h("h1", "New run"),
    h("p.quiet", "Choose a job and drop in your files. None needs a model."),
  );
  const element = id ? loading(() => again(id, wanted)) : h("", (unsent ??= startForms(heading, "generate")));
  function dropped(event) {
    if (!event.target.closest?.(".zone") && event.dataTransfer.files.length)
      element.firstChild.takeFiles?.([...event.dataTransfer.files]);
  }
  addEventListener("drop", dropped, { signal });
  return element;
}
