"""`owlsmith doctor`: try all that the settings name, and say what to change."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, replace

from ....adapters.http import without_credentials, without_secrets
from ....adapters.models.backend import environment_keys
from ....core.budget import totals
from ....core.text.english import counted
from ....state.settings import Settings
from ..output import print_json, printable, tokens_and_price
from .findings import Diagnosis
from .model_checks import ModelChecks
from .setup_checks import decider_findings, embedder_findings, folder_findings, lookup_findings

_NO_MODEL = "none is set, and every command works without. Try one with --model ollama:qwen3:8b"
_SHORTEST_KEY = 8


def examine(settings: Settings, extra_models: list[str], as_json: bool) -> bool:
    """Print the findings as they come, or at the end as JSON. Returns whether nothing failed."""
    # One more try tells a passing fault from a lasting one, and nobody wants to wait for more.
    settings = settings.model_copy(update={"model_retries": min(settings.model_retries, 1)})
    uses = _configured_models(settings, extra_models)
    models = {model: ModelChecks(model, settings) for model in uses}
    rows = []
    for subject, findings in _subjects(settings, models, uses):
        if not as_json:
            print(_shown(subject), flush=True)
        for found in findings:
            found = replace(found, detail=_shown(found.detail), advice=_shown(found.advice))
            rows.append({"subject": _shown(subject), **asdict(found)})
            if not as_json:
                advice = f"\n{'':<22}{found.advice}" if found.advice else ""
                print(f"  {found.status:<8} {found.check:<10} {found.detail}{advice}", flush=True)
    statuses = Counter(row["status"] for row in rows)
    usage = totals(spent for checks in models.values() for spent in checks.usage)
    if as_json:
        print_json({"ok": not statuses["failed"], "findings": rows, "usage": usage})
    else:
        verdict = f"{counted(statuses['failed'], 'check')} failed" if statuses["failed"] else "No check failed"
        warnings = f", {counted(statuses['warning'], 'warning')}" if statuses["warning"] else ""
        spent = f" {counted(usage['calls'], 'model call')}: {tokens_and_price(usage)}." if usage["calls"] else ""
        print(f"\n{verdict}{warnings}.{spent}")
    return not statuses["failed"]


def _configured_models(settings: Settings, extra: list[str]) -> dict[str, list[str]]:
    """Each model once, with the settings that name it."""
    named = [
        (settings.model, "model"),
        *((model, f"models.{role}") for role, model in settings.models.items()),
        (settings.runtime.router_model, "runtime.router_model"),
        *((model, "runtime.routes") for model in settings.runtime.routes),
        *((model, "--model") for model in extra),
    ]
    uses: dict[str, list[str]] = {}
    for model, setting in named:
        if model:
            uses.setdefault(model, []).append(setting)
    return uses


def _subjects(
    settings: Settings, models: dict[str, ModelChecks], uses: dict[str, list[str]]
) -> Iterator[tuple[str, Iterator[Diagnosis]]]:
    """A title and its findings. No check runs until its finding is asked for."""
    yield f"Home {settings.home}", folder_findings(settings.home, "home")
    if settings.artifacts:
        yield f"Artifacts {settings.artifacts}", folder_findings(settings.artifacts, "artifacts")
    yield f"Embedder {settings.retrieval.embedder}", embedder_findings(settings)
    if settings.lookups.enabled or settings.lookups.search_provider:
        yield "Lookups", lookup_findings(settings)
    if url := settings.runtime.systemone_url:
        yield f"Decider {url.partition('?')[0]}", decider_findings(url, settings)
    for model, checks in models.items():
        yield f"Model {model} ({', '.join(uses[model])})", checks.findings()
    if not models:
        yield "Models", iter([Diagnosis("model", "ok", _NO_MODEL)])


def _shown(text: str) -> str:
    """Text from a server or a setting as one line, with no key and no login of an address."""
    words = (without_credentials(word) for word in printable(text).split())
    return without_secrets(" ".join(words), environment_keys(), _SHORTEST_KEY)
