// How a row of the curation table reads, and which rows a view shows in which order.

import { comparable, finder } from "./filter.js";
import { titled } from "./words.js";

export const TASKS = { match: "Matches", edge: "Edges", place: "Placements" };
const TIERS = {
  evidence: "automatic",
  local: "local model",
  api: "API model",
  budget: "out of budget",
  file: "from a file",
};

/** A row with its decision and knock-on change worked in. */
export function standing(decisions, key) {
  const [row, { decision, relation, comment }] = [decisions.row(key), decisions.decisionOn(key)];
  const knockOn = decision ? undefined : decisions.effects.knockOn.get(key);
  const decided = { accept: ["Accepted", "good"], reject: ["Rejected", "bad"] }[decision];
  const [state, tone] = decided ?? [
    row.object_id ? titled(row.now) : "No place",
    knockOn ? "busy" : row.reason && "warn",
  ];
  const remark = comment
    ? `“${comment}”`
    : decision
      ? (decisions.effects.rows.get(key) ?? (row.decision && row)).reason
      : knockOn
        ? "knock-on"
        : row.reason || TIERS[row.tier];
  return { row, decision, relation: relation || row.relation, comment, knockOn, state, tone, remark: remark ?? "" };
}

export const SHOWN = {
  all: ["All", () => true],
  doubts: ["In doubt", (one) => one.row.reason && !one.decision],
  undecided: ["Undecided", (one) => !one.decision],
  accepted: ["Accepted", (one) => one.decision === "accept"],
  rejected: ["Rejected", (one) => one.decision === "reject"],
  commented: ["With a comment", (one) => one.comment],
  "knock-on": ["Knock-on changes", (one) => one.knockOn],
};

const SORTED = {
  subject_label: (one) => one.row.subject_label,
  subject_curie: (one) => one.row.subject_curie,
  relation: (one) => one.relation,
  object_label: (one) => one.row.object_label,
  object_curie: (one) => one.row.object_curie,
  confidence: (one) => one.row.confidence,
  state: (one) => `${one.state} ${one.remark}`,
};
const collator = new Intl.Collator(undefined, { numeric: true });

const texts = new WeakMap();

function textOf(row) {
  if (!texts.has(row)) {
    const labels = `${row.subject_label} ${row.object_label}`;
    const parts = [labels, labels.replace(/(?<=\p{Ll})(?=\p{Lu})/gu, " "), row.reason];
    texts.set(
      row,
      comparable([...parts, row.subject_curie, row.object_curie, row.subject_id, row.object_id].join(" ")),
    );
  }
  return texts.get(row);
}

/** The keys that a view of {shown, words, sort, descending} shows, by task. */
export function keysOf(decisions, { shown, words, sort, descending }) {
  const [isShown, finds] = [SHOWN[shown][1], finder(words)];
  const isFound = (one) =>
    !words || finds(`${textOf(one.row)} ${comparable(`${one.state} ${one.relation} ${one.remark}`)}`);
  const found = decisions.keys.map((key) => standing(decisions, key)).filter((one) => isShown(one) && isFound(one));
  if (sort) {
    const compare = sort === "confidence" ? (a, b) => a - b : collator.compare;
    for (const one of found) one.order = SORTED[sort](one);
    found.sort((a, b) => compare(a.order, b.order) * (descending ? -1 : 1));
  }
  const keys = Object.fromEntries(Object.keys(TASKS).map((task) => [task, []]));
  for (const { row } of found) keys[row.task].push(row.key);
  return keys;
}

export function tally(decisions) {
  const counts = { accept: 0, reject: 0, doubts: 0 };
  for (const key of decisions.keys) {
    const { decision } = decisions.decisionOn(key);
    if (decision) counts[decision]++;
    else if (decisions.row(key).reason) counts.doubts++;
  }
  return counts;
}
