"""What code can read in a prompt, so that it reaches the data even when a model loses it: a place, and counts."""

import re
from collections.abc import Iterator

from ...rdf.terms import Term
from ...text.english import CARDINALS
from ...text.stemming import singular_words
from ...text.stop_words import word_set
from ..job import Job
from ..plan import Plan

_NAME = r"[^\W\d_a-z][\w'’-]*"
_PLACE = re.compile(rf"\b(?:in|near|around|(?:city|town|village|port|region|province) of) ({_NAME}(?: {_NAME})*)")
_NOT_PLACES = word_set(
    """january february march april may june july august september october november december turtle arabic chinese
    czech danish dutch english finnish flemish french german greek hindi hungarian irish italian japanese korean
    norwegian polish portuguese romanian russian spanish swedish turkish ukrainian welsh"""
)
_COUNTED = re.compile(rf"(?i)\b(\d{{1,3}}|{'|'.join(CARDINALS[2:])}) ((?:[^\W\d]+ ?){{1,4}})")
# With one of these, a number may be that of each of several things, or of some among more.
_DISTRIBUTING = re.compile(r"(?i)\b(each|every|per|of them|of which|at least|at most|up to|more than|about|over)\b")


def with_requested_facts(plan: Plan, prompt: str, job: Job) -> Plan:
    """The plan, with what the prompt says for certain. With a prompt, a story outranks the coverage of the classes."""
    ancestors = job.schema.contract.taxonomy.ancestors
    counts = {
        cls: number
        for cls, number in counts_in(prompt, job).items()
        if sum(cls in ancestors(thing.cls) for thing in plan.things) <= number
    }
    is_story = bool(prompt and plan.links) and job.scope.richness != "rich"
    return plan.model_copy(
        update={"place": place_in(prompt), "counts": counts | plan.counts | counts, "covers_all": not is_story}
    )


def place_in(prompt: str) -> str:
    """The place in which a request is set, if it names one.

    >>> place_in("Two parking garages in Ghent, in Dutch"), place_in("Loans in March")
    ('Ghent', '')
    """
    names = (found[1] for found in _PLACE.finditer(prompt))
    return next((n for n in names if n[0].isupper() and not n.isupper() and n.lower() not in _NOT_PLACES), "")


def counts_in(prompt: str, job: Job) -> dict[Term, int]:
    """The count that a request opens with, as in "Two parking garages", if it is that of exactly one class."""
    found = _COUNTED.match(prompt.strip())
    if not found or _DISTRIBUTING.search(prompt.partition(found[0])[2].split(",")[0].split(" with ")[0]):
        return {}
    number = int(found[1]) if found[1].isdigit() else CARDINALS.index(found[1].lower())
    classes = list(_named(singular_words(found[2]), job))
    # Another mention may be of further instances.
    is_alone = len(classes) == 1 and singular_words(prompt).count(singular_words(job.hints.name(classes[0]))[-1]) == 1
    return {classes[0]: number} if is_alone and number else {}


def _named(words: tuple[str, ...], job: Job) -> Iterator[Term]:
    """The classes with the longest name that these words start with."""
    names = {cls: singular_words(job.hints.name(cls)) for cls in job.scope.classes}
    fitting = {cls: len(name) for cls, name in names.items() if name and words[: len(name)] == name}
    return (cls for cls, length in fitting.items() if length == max(fitting.values()))
