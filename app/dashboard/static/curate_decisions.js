// The rows of an integrate run and what has been decided about them, kept in step with the server and other tabs.

import { get, post } from "./api.js";
import { repeat } from "./dom.js";
import { counted } from "./words.js";

const NONE = { decision: "", relation: "", comment: "" };
const [POLL, RETRY, LONGEST_LULL] = [1500, 2000, 1500];
const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

export const keyOf = (row) => `${row.task} ${row.subject_id} ${row.object_id}`;
const decisionIn = ({ decision, relation, comment }) => ({ decision, relation: decision && relation, comment });
const same = (one, other) => Object.keys(NONE).every((part) => one[part] === other[part]);

/**
 * A decision shows at once, and is sent in the background. It dispatches "change" when there is something new to
 * draw, and "rows" first when rows have come or gone.
 */
export class Decisions extends EventTarget {
  /** Why the last change was not made, or not all of it. */
  notice = "";
  /** What the decisions lead to, as of `effects.revision`. */
  effects = { revision: 0, rows: new Map(), knockOn: new Map() };
  revision = 0;
  offline = false;
  keys;
  #address;
  #signal;
  #base;
  #saved = new Map();
  // Each step is a Map from a row's key to its change.
  #unsent = [];
  #done = [];
  #undone = [];
  #sending = null;
  #following = false;
  #lull = 0;

  static async load(id, signal) {
    const address = `dashboard/runs/${id}/curation`;
    const [table, decided] = await Promise.all([get(address), get(`${address}/decisions`)]);
    return new Decisions(address, signal, table, decided);
  }

  constructor(address, signal, { rows, relations, locked }, decided) {
    super();
    [this.#address, this.#signal, this.relations, this.locked] = [address, signal, relations, locked];
    this.#base = new Map(rows.map((row) => [(row.key = keyOf(row)), row]));
    this.keys = [...this.#base.keys()];
    this.#take(decided);
    addEventListener("beforeunload", (event) => this.#unsent.length && event.preventDefault(), { signal });
    repeat(signal, async () => {
      await pause(POLL);
      if (!signal.aborted) await this.refresh().catch(() => {});
      return 1;
    });
  }

  get isSaved() {
    return !this.#unsent.length;
  }
  get isFollowed() {
    return this.effects.revision === this.revision;
  }
  get mayUndo() {
    return this.#done.length > 0;
  }
  get mayRedo() {
    return this.#undone.length > 0;
  }

  /** The row as the matcher now rules on it, if there is one. */
  row(key) {
    return this.effects.rows.get(key) ?? this.#base.get(key);
  }

  decisionOn(key) {
    const unsent = this.#unsent.findLast((step) => step.has(key))?.get(key).now;
    return unsent ?? this.#saved.get(key) ?? decisionIn(this.#base.get(key) ?? NONE);
  }

  /** Whether the statement of a row is in the results. */
  holds(key) {
    const { decision } = this.decisionOn(key);
    return decision ? decision === "accept" : (this.row(key)?.now ?? "left out") !== "left out";
  }

  /** Change some of {decision, relation, comment} in each of the rows, as one step to undo. Gives how many changed. */
  decide(keys, parts) {
    const step = new Map();
    for (const key of this.locked ? [] : keys.filter((key) => this.row(key))) {
      const [row, was] = [this.row(key), this.decisionOn(key)];
      const kept = parts.decision === "reject" ? row.relation : was.relation || row.relation;
      const now = decisionIn({ ...was, relation: kept, ...parts });
      const { task, subject_id, object_id } = row;
      if (object_id && !same(was, now)) step.set(key, { task, subject_id, object_id, was, now });
    }
    if (step.size) {
      this.#undone = [];
      this.#make(step, this.#done);
    }
    return step.size;
  }

  /** Each gives the keys of the rows that it changed. */
  undo() {
    return this.#reverse(this.#done, this.#undone);
  }
  redo() {
    return this.#reverse(this.#undone, this.#done);
  }

  async refresh() {
    this.#take(await get(`${this.#address}/decisions?after=${this.revision}`));
  }

  /** Wait until all is saved, and work out all that follows from it: the reasoner runs, and new places are sought. */
  async check() {
    await this.#sending;
    const effects = await get(`${this.#address}/effects?full=true`);
    await this.refresh();
    if (effects.revision < this.effects.revision) return this.check();
    this.#show(effects);
    return this.effects;
  }

  finish(revision, interrupt_id) {
    return post(`${this.#address}/finish`, { revision, interrupt_id });
  }

  terms({ task, subject_id, object_id }) {
    return get(`${this.#address}/terms?${new URLSearchParams({ task, subject_id, object_id })}`);
  }

  #tell(name = "change") {
    this.dispatchEvent(new Event(name));
  }

  #reverse(from, to) {
    const changes = [...(from.pop() ?? [])].map(([key, one]) => [key, { ...one, was: one.now, now: one.was }]);
    if (changes.length) this.#make(new Map(changes), to);
    return changes.map(([key]) => key);
  }

  #make(step, history) {
    this.notice = "";
    history.push(step);
    this.#unsent.push(step);
    this.#sending ??= this.#send();
    this.#tell();
  }

  /** Steps go in order. One that gets no answer is sent again, which does no harm if it had arrived. */
  async #send() {
    while (this.#unsent.length) {
      const [step] = this.#unsent;
      try {
        const reply = await post(`${this.#address}/decisions`, { changes: [...step.values()], after: this.revision });
        this.#take(reply);
        if (reply.overtaken)
          this.notice = `${counted(reply.overtaken, "row was", "rows were")} decided in another tab first. That holds, and is shown now.`;
      } catch (error) {
        this.offline = !error.status || [502, 503, 504].includes(error.status);
        if (this.offline) {
          this.#tell();
          await pause(RETRY);
          continue;
        }
        this.notice = `Not saved. ${error.message}`;
        this.#done = this.#done.filter((other) => other !== step);
        this.#undone = this.#undone.filter((other) => other !== step);
      }
      this.offline = false;
      this.#unsent.shift();
      this.#tell();
    }
    this.#sending = null;
  }

  #take({ revision, decisions }) {
    if (revision > this.revision) {
      this.revision = revision;
      for (const one of decisions) this.#saved.set(keyOf(one), decisionIn(one));
      this.#tell();
    }
    this.#follow();
  }

  /** Ask what the decisions lead to, one request at a time. The next poll tries again after a failure. */
  async #follow() {
    if (this.#following || this.locked) return;
    this.#following = true;
    try {
      while (!this.isFollowed && !this.#signal.aborted) {
        // Where this is slow, it waits for a lull in the deciding, which it would hold up.
        const before = this.revision;
        await pause(this.#lull);
        if (this.revision !== before) continue;
        const start = performance.now();
        const effects = await get(`${this.#address}/effects`);
        this.#lull = Math.min(performance.now() - start, LONGEST_LULL);
        if (effects.revision > this.revision) await this.refresh();
        if (effects.revision > this.effects.revision) this.#show(effects);
        else break;
      }
    } catch (error) {
      if (error.status) this.notice = error.message;
      this.#tell();
    }
    this.#following = false;
  }

  #show({ rows, gone, knock_on, ...rest }) {
    const keyed = (some) => new Map(some.map((row) => [(row.key = keyOf(row)), row]));
    const [before, dropped] = [this.effects.rows, new Set(gone.map(keyOf))];
    this.effects = { ...rest, rows: keyed(rows), knockOn: keyed(knock_on) };
    // A row that only an earlier answer had stays if it has been decided since.
    for (const [key, row] of before)
      if (!this.row(key) && !same(this.decisionOn(key), NONE)) this.effects.rows.set(key, row);
    this.keys = [...new Set([...this.#base.keys(), ...this.effects.rows.keys()])].filter((key) => !dropped.has(key));
    this.#tell("rows");
    this.#tell();
  }
}
