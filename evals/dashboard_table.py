"""What each action in the curation table costs the page and the server, in CPU time. Run by evals/dashboard.py."""

import random
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import httpx
from playwright.sync_api import Page, expect, sync_playwright

from owlsmith.app.server.listening import in_background
from owlsmith.state.settings import load_settings

PATIENCE = 600
REPEATS = 10
# Playwright's own selectors would cost the page more than the table does.
SETTLED = "() => document.querySelector('.line') && !document.querySelector('[aria-busy=true]')"


def ontology(side: str, size: int) -> dict[str, str]:
    """A tree of classes with made-up names. Both sides get the same names, so that each class is one match."""
    draw = random.Random(0)

    def word() -> str:
        return "".join(draw.choice("bdfgklmnprtvz") + draw.choice("aiou") for _ in range(4))

    lines = [f"@prefix {side}: <http://example.org/{side}#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> ."]
    for at in range(size):
        above = f"; rdfs:subClassOf {side}:C{at // 8}" if at else ""
        lines.append(f'{side}:C{at} a <http://www.w3.org/2002/07/owl#Class> ; rdfs:label "{word()} {word()}" {above} .')
    return {"name": f"{side}.ttl", "content": "\n".join(lines)}


def costs(page: Page, url: str, size: int) -> dict[str, tuple[float, ...]]:
    """Milliseconds: the page's until its next frame, and the page's and the server's until all has followed."""
    request = {"source": ontology("source", size), "target": ontology("target", size), "tasks": ["match"]}
    with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as client:
        run = client.post("/integrate/invoke", json={"input": request}).json()["metadata"]["run_id"]
    page.goto(url)
    probe = page.context.new_cdp_session(page)
    probe.send("Performance.enable", {"timeDomain": "threadTicks"})

    def spent() -> tuple[float, float]:
        metrics = {one["name"]: one["value"] for one in probe.send("Performance.getMetrics")["metrics"]}
        return metrics["TaskDuration"], time.process_time()

    def cost(action: Callable[[], Any], times: int = 1) -> tuple[float, ...]:
        before, drawn = spent(), 0.0
        for _ in range(times):
            start, _ = spent()
            action()
            page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")
            drawn += spent()[0] - start
            page.wait_for_function(SETTLED, polling=250)
        totals = (now - then for now, then in zip(spent(), before, strict=True))
        return tuple(seconds * 1000 / times for seconds in (drawn, *totals))

    keys, search = page.keyboard, page.locator(".curate [type=search]")
    found = {"open": cost(lambda: page.goto(f"{url}/#/runs/{run}"))}
    found["move a row"] = cost(lambda: keys.press("ArrowDown"), REPEATS)
    found["reject a row, with its knock-on"] = cost(lambda: keys.press("r"), 2)
    found["sort by name"] = cost(page.locator("[data-key=object_label]").click, 2)
    found["filter, and clear the filter"] = cost(lambda: [search.fill(words) for words in ("source:C12", "")], 2)
    search.press("Enter")
    found["accept all rows"] = cost(lambda: [keys.press(key) for key in ("Control+a", "a")])
    expect(page.locator(".curate [role=status]")).to_contain_text(f"{size:,} accepted")
    found["then reject a row"] = cost(lambda: keys.press("r"))
    keys.press("u")
    cost(lambda: None)
    found["undo accepting all"] = cost(lambda: keys.press("u"))
    return found


def compare(rows: int, home: Path) -> None:
    with (
        in_background(load_settings(home=home, offline=True)) as url,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=shutil.which("chromium")) as browser,
    ):
        page = browser.new_page(viewport={"width": 1280, "height": 800}, reduced_motion="reduce")
        page.set_default_timeout(PATIENCE * 1000)
        few, many = (costs(page, url, size) for size in (rows // 10, rows))
    print(f"CPU ms with {rows:,} rows, and the ratio to {rows // 10:,} rows")
    print(f"{'':32}{'next frame':>16}{'page':>16}{'server':>16}")
    for name, pair in many.items():
        print(f"{name:32}" + "".join(f"{ms:9,.0f} {ms / less:5.1f}x" for ms, less in zip(pair, few[name], strict=True)))
