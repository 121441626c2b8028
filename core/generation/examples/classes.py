"""Which classes get an example, and what their files are called."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from urllib.parse import unquote

from ...errors import InputError
from ...ontology.declarations import declared_classes
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, local_name
from ...shapes.model import reachable
from ..job import Job
from ..scope import find_class

_LONGEST_BYTES = 100
_WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|(com|lpt)\d", re.IGNORECASE)


def chosen_classes(job: Job, names: Sequence[str]) -> list[Term]:
    """The named classes, or else all that the input says something of."""
    if names:
        found = (find_class(name, job.known_classes, job.hints, job.prefixes, "give an example of") for name in names)
        return sorted(set(found))
    classes = {*job.scope.classes, *_reached_by_shapes(job)}
    if not classes:
        cause = "no shape targets a class, so there is no class to give an example of. Give a shape an sh:targetClass."
        raise InputError(cause, job.schema.inputs.names)
    return sorted(classes)


def without_shapes(job: Job) -> list[Term]:
    """The classes that the input declares, and of which its published shapes say nothing."""
    return sorted(set(_declared(job)) - {*job.scope.classes, *_reached_by_shapes(job)})


def _declared(job: Job) -> list[Term]:
    declared = declared_classes(job.schema.own) if job.schema.published else ()
    return [cls for cls in declared if not job.hints.ontology.is_retired(cls)]


def _reached_by_shapes(job: Job) -> list[Term]:
    """The declared classes that inherit a shape, or that a shape asks for as a value."""
    contract, declared = job.schema.contract, _declared(job)
    asked = {cls for shape in reachable(contract.targeted() if declared else ()) for cls in shape.classes}
    targeted = set(job.scope.classes)
    return [cls for cls in declared if cls in asked or not targeted.isdisjoint(contract.taxonomy.ancestors(cls))]


def file_stems(classes: Iterable[Term], prefixes: Prefixes) -> dict[Term, str]:
    """A name for each class that is safe on any system, and differs from the others by more than case."""
    plain = {cls: _safe(unquote(local_name(cls))) for cls in sorted(classes)}
    uses = Counter(stem.casefold() for stem in plain.values())
    stems, taken = {}, {stem for stem, number in uses.items() if number == 1}
    for cls, stem in plain.items():
        if uses[stem.casefold()] > 1:
            qualified = _safe("-".join(prefixes.split(cls) or [stem]))
            numbered = (f"{qualified}-{number}" if number > 1 else qualified for number in count(1))
            stem = next(option for option in numbered if option.casefold() not in taken)
            taken.add(stem.casefold())
        stems[cls] = stem
    return stems


def _safe(name: str) -> str:
    stem = re.sub(r"\W+", "-", unicodedata.normalize("NFC", name))
    stem = stem.encode()[:_LONGEST_BYTES].decode(errors="ignore").strip("-") or "class"
    return f"{stem}-class" if _WINDOWS_DEVICE.fullmatch(stem) else stem
