"""Whether a state is that of something planned, ongoing or ended, and the states and flags that suit a node's dates."""

import re
from collections.abc import Sequence
from functools import lru_cache

from ...rdf.vocabulary import XSD
from ...text.tokens import split_identifier
from .datatype_choice import targets
from .life_dates import LifeDates
from .phrases import property_name
from .value_spec import ValueSpec

_STAGES = {
    "ended": r"complet|finish|closed|done|ended|expired|ina[ck]ti|terminat|withdrawn|retired|archived|returned|deliver"
    r"|resolved|cancel|discontinu|decommission|afgerond|gesloten|abgeschlossen|beendet|clos\b|cerrad",
    "planned": r"planned|scheduled|proposed|upcoming|geplan|voorgesteld|prévu|previst",
    "ongoing": r"a[ck]ti(?:ve?|e?f|v[oa])\b|ongoing|open|current|running|in ?(?:progress|use|service|force)|valid\b",
}
_PLAIN_STATES = {"planned": "planned", "ongoing": "active", "ended": "completed"}
# Something may have ended, and yet not in one of these ways.
_SPECIAL_END = re.compile("cancel|withdrawn|retired|archived|discontinu|returned|terminat")


@lru_cache(maxsize=1 << 12)
def stage_named(state: str) -> str:
    """Whether a state such as "Completed" is that of something planned, ongoing or ended. It may be none."""
    said = split_identifier(state).lower()
    return next((stage for stage, words in _STAGES.items() if re.search(rf"(?<!not )\b(?:{words})", said)), "")


def state_at(stage: str, dates: LifeDates) -> str:
    if stage == "ended" and not dates.has("end"):
        return "expired" if dates.has("expiry") else "inactive"
    return _PLAIN_STATES[stage]


def implied_truth(flag: str, stage: str, dates: LifeDates, specs: Sequence[ValueSpec]) -> bool | None:
    """The answer to a yes-or-no property, if the node's stage or its other properties imply one."""
    word = flag.lower().removeprefix("is ").removeprefix("was ")
    if " " not in word and (named := stage_named(word)) and not _SPECIAL_END.match(word):
        return named == stage
    if word == "empty":
        return False
    if word in ("deceased", "dead", "alive", "living"):
        return dates.has("death") == (word in ("deceased", "dead"))
    # "Is cancelled" holds where there is a cancellation date or reason.
    others = " ".join(property_name(spec).lower() for spec in specs if targets(spec)[0].like != XSD.boolean)
    stems = (one[:-2][:7] for one in word.split() if re.fullmatch(r"\w{4,}(?:ed|wn)", one))
    return True if any(stem in others for stem in stems) else None
