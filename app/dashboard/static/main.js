// Which page the address names: #/ to start a run, #/again/ID/JOB, #/runs/ID/TAB/TERM, or #/queue.

import { get } from "./api.js";
import { fill, h, repeat } from "./dom.js";
import { runPage } from "./run.js";
import { drawSidebar } from "./sidebar.js";
import { startPage } from "./start.js";
import { storePage } from "./store.js";
import { isTrial } from "./trial.js";

const main = document.getElementById("main");
const address = () => location.hash.split("/").slice(1);
let overview = { runs: [], models: [] };
let shown;

async function refresh() {
  const fresh = await get("dashboard/overview").catch(() => null);
  document.getElementById("offline").hidden = Boolean(fresh);
  if (fresh) overview = { ...fresh, runs: fresh.runs.filter((run) => !isTrial(run)) };
  drawSidebar(overview, address());
  return overview.runs.some((run) => run.phase === "running") ? 1500 : 4000;
}

function route() {
  const [place, id, tab, term] = address();
  const key = place === "runs" ? id : location.hash;
  if (shown?.key !== key) {
    const moved = Boolean(shown);
    shown?.leaving.abort();
    const leaving = new AbortController();
    document.title = "owlsmith";
    const run = /^[\w-]+$/.test(id ?? "") && id;
    const page =
      place === "runs" && run
        ? runPage(run, leaving.signal, refresh)
        : { element: place === "queue" ? storePage(overview.store) : startPage(leaving.signal, run, tab) };
    shown = { key, leaving, ...page };
    fill(main, page.element);
    if (moved) {
      main.focus();
      scrollTo(0, 0);
      refresh();
    }
  }
  shown.show?.(tab, new URLSearchParams(`term=${term ?? ""}`).get("term") || undefined);
}

// By itself, a browser leaves the page to show a file that is dropped on it.
for (const name of ["dragover", "drop"])
  addEventListener(name, (event) => event.dataTransfer.types.includes("Files") && event.preventDefault());
addEventListener("hashchange", route);
document.getElementById("skip").addEventListener("click", () => main.focus());
await refresh();
document.body.append(
  h(
    "datalist",
    { id: "models" },
    overview.models.map((name) => h("option", name)),
  ),
);
route();
repeat(new AbortController().signal, refresh);
