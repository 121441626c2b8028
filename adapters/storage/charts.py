"""A run's summary history as one image."""

import io
from collections.abc import Sequence
from itertools import groupby

from ...core.errors import InputError
from ...core.timeline import COUNTS, Snapshot

KINDS = ("png", "svg", "pdf")
_COLUMNS = 3
_COLOUR = "#14695f"


def draw(history: Sequence[Snapshot], title: str, kind: str) -> bytes:
    """The time that each stage took, and a chart for each figure. A run with no model has no tokens to draw."""
    try:
        from matplotlib import rc_context
        from matplotlib.figure import Figure
        from matplotlib.ticker import MaxNLocator
    except ImportError as error:
        raise InputError('charts need matplotlib: pip install "owlsmith[charts]"') from error

    names = [name for name, count in history[-1]["figures"].items() if count or name not in COUNTS]
    rows, columns = len(names) // _COLUMNS + 1, min(len(names) + 1, _COLUMNS)
    # Or a title with two dollar signs would be read as a formula.
    with rc_context({"text.parse_math": False, "axes.spines.top": False, "axes.spines.right": False}):
        figure = Figure(figsize=(4.2 * columns, 2.9 * rows + 0.4), layout="constrained")
        figure.suptitle(title)
        stages, spent = figure.add_subplot(rows, columns, 1), _seconds_by_stage(history)
        stages.barh([*spent], [*spent.values()], color=_COLOUR)
        stages.set(title="Stages", xlabel="seconds")
        stages.invert_yaxis()
        for at, name in enumerate(names, 2):
            taken = [snapshot for snapshot in history if name in snapshot["figures"]]
            seconds, counts = [one["seconds"] for one in taken], [one["figures"][name] for one in taken]
            axes = figure.add_subplot(rows, columns, at)
            axes.step(
                [0, *seconds], [0, *counts], ".-", markevery=slice(1, None), where="post", color=_COLOUR, clip_on=False
            )
            axes.set(title=f"{name.replace('_', ' ').capitalize()}: {counts[-1]:,}", xlabel="seconds")
            axes.set(xlim=(0, max(history[-1]["seconds"], 0.01) * 1.03), ylim=(0, max(*counts, 1) * 1.08))
            axes.yaxis.set_major_locator(MaxNLocator(5, integer=True))
        figure.savefig(image := io.BytesIO(), format=kind, dpi=130)
    return image.getvalue()


def _seconds_by_stage(history: Sequence[Snapshot]) -> dict[str, float]:
    spent: dict[str, float] = {}
    since = 0.0
    for stage, taken in groupby(history, lambda snapshot: snapshot["during"]):
        until = [*taken][-1]["seconds"]
        spent[stage], since = spent.get(stage, 0) + until - since, until
    return spent
