// Runs that a form makes for itself, to draft or preview a recipe. They are not listed, and are deleted after use.

import { get, post } from "./api.js";

const THREAD = "dashboard-trial-";
const begun = new Set();

export const isTrial = (run) => run.thread_id.startsWith(THREAD);

export function discard(id) {
  if (begun.delete(id)) fetch(`runs/${id}`, { method: "DELETE", keepalive: true }).catch(() => {});
}

/** Give the run once it has ended, or throw its error. */
export async function trial(request) {
  const { id } = await post("runs", { ...request, thread_id: `${THREAD}${Math.random().toString(36).slice(2)}` });
  begun.add(id);
  for (let pause = 100; begun.has(id); pause = Math.min(pause * 1.3, 1000)) {
    await new Promise((resolve) => setTimeout(resolve, pause));
    const run = await get(`dashboard/runs/${id}`).catch((error) => (begun.has(id) ? Promise.reject(error) : null));
    if (run?.phase === "finished") return run;
    if (run && run.phase !== "running") {
      discard(id);
      throw new Error(run.error ?? "It was cancelled.");
    }
  }
  throw new Error("It was stopped, because you left the page.");
}

for (const leaving of ["hashchange", "pagehide"]) addEventListener(leaving, () => begun.forEach(discard));
