// How a row of the curation table reads, and which rows a view shows in which order.

import { comparable, finder } from "./filter.js";
import { titled } from "./words.js";

export const TASKS = { match: "Matches", edge: "Edges", place: "Placements" };
const DECIDED = { accept: ["Accepted", "good"], reject: ["Rejected", "bad"] };
const TIERS = {
  evidence: "automatic",
  local: "local model",
  api: "API model",
  budget: "out of budget",
  file: "from a file",
};

/** Why a person should look at a row. Once it is decided, that is only a conflict which the decision brings. */
function doubtOn(decisions, key, decision) {
  const row = decisions.row(key);
  return !decision || row.decision ? row.reason : "";
}

/** A row with its decision and knock-on change worked in. */
export function standing(decisions, key) {
  const [row, { decision, relation, comment }] = [decisions.row(key), decisions.decisionOn(key)];
  const [doubt, knockOn] = [doubtOn(decisions, key, decision), !decision && decisions.effects.knockOn.get(key)];
  const state = DECIDED[decision]?.[0] ?? (row.object_id ? titled(row.now) : "No place");
  const tone = knockOn ? "busy" : doubt ? "warn" : DECIDED[decision]?.[1];
  const remark =
    [knockOn ? "knock-on" : doubt, comment && `“${comment}”`].filter(Boolean).join(" ") ||
    (decision ? "" : (TIERS[row.tier] ?? ""));
  return { row, decision, relation: relation || row.relation, comment, doubt, knockOn, state, tone, remark };
}

export const SHOWN = {
  all: ["All", () => true],
  doubts: ["In doubt", (one) => one.doubt],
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
    if (doubtOn(decisions, key, decision)) counts.doubts++;
  }
  return counts;
}
