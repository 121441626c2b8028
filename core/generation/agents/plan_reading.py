"""Read what a model or a person wrote as a plan, keeping all of it that makes sense."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from ...errors import InputError
from ...rdf.terms import Term, iri, is_address, local_name, text
from ..job import Job
from ..plan import Plan, PlannedLink, Thing
from ..report import unmet_counts
from ..scope import resolve_counts
from ..values import contradicts
from .fields import record_schema
from .outside_iris import may_describe

MOST_THINGS, MOST_LINKS, MOST_CAST, MOST_OF_A_CLASS = 60, 120, 20, 200
_LISTED_CLASSES, _MOST_LANGUAGES = 60, 4
_TAG = re.compile(r"[a-z]{2,3}(-[a-z0-9]{2,8})*")
_LONGEST_TEXT = 1200


def plan_schema(job: Job) -> dict[str, Any]:
    classes = sorted(map(job.prefixes.shorten, job.known_classes))
    string = {"type": "string"}
    cls = string | ({"enum": classes} if len(classes) <= _LISTED_CLASSES else {})

    def record(**fields: dict) -> dict:
        return record_schema(fields)

    def several(item: dict, most: int) -> dict:
        return {"type": "array", "items": item, "maxItems": most}

    return {"title": "plan"} | record(
        story=string,
        language=string,
        cast=several(string, MOST_CAST),
        things=several(record(id=string, **{"class": cls}, label=string, note=string, iri=string), MOST_THINGS),
        links=several(record(subject=string, property=string, object=string), MOST_LINKS),
        counts=several(record(**{"class": cls}, count={"type": "integer"}), MOST_THINGS),
    )


def as_written(plan: Plan, job: Job) -> dict[str, Any]:
    """A plan in the form that `read_plan` takes."""
    short = job.prefixes.shorten
    return {
        "story": plan.story,
        "language": ", ".join(filter(None, (plan.language, *plan.further_languages))),
        "cast": plan.cast,
        "things": [
            {"id": t.id, "class": short(t.cls), "label": t.label, "note": t.note} | ({"iri": t.iri} if t.iri else {})
            for t in plan.things
        ],
        "links": [
            {
                "subject": k.subject,
                "property": short(k.predicate),
                "object": short(k.object) if k.object[0] == "<" else k.object,
            }
            for k in plan.links
        ],
        "counts": [{"class": short(cls), "count": number} for cls, number in plan.counts.items()],
    }


def read_plan(written: Mapping[str, Any], job: Job) -> tuple[Plan, list[str]]:
    """The plan, and what was wrong with the parts that it leaves out."""
    reader = _Reader(job)
    things = reader.things(_records(written, "things")[:MOST_THINGS])
    links = reader.links(_records(written, "links")[:MOST_LINKS], things)
    cast = written.get("cast")
    said = written.get("language")
    tags = re.split(r"[\s,;/+&]+", " ".join(map(_text, said if isinstance(said, list) else [said])).lower())
    languages = list(dict.fromkeys(tag for tag in tags if _TAG.fullmatch(tag) and tag != "and"))[:_MOST_LANGUAGES]
    plan = Plan(
        story=_text(written.get("story")),
        language=languages[0] if languages else "",
        further_languages=languages[1:],
        cast=list(dict.fromkeys(filter(None, map(_text, cast if isinstance(cast, list) else ()))))[:MOST_CAST],
        things=list(things.values()),
        links=links,
        counts=reader.counts(_records(written, "counts"), things),
    )
    return plan, reader.problems


def harmful_counts(plain: Job, planned: Job) -> dict[Term, str]:
    """The plan's counts that the layout misses, or that cost a class which the layout without a plan has."""
    unmet = unmet_counts(planned, planned.graph({}, planned.layout.units))
    harmful = {
        cls: reason for cls, reason in unmet.items() if cls in planned.plan.counts and cls not in plain.scope.counts
    }
    for lost, clash in planned.layout.failures.items():
        if plain.layout.working.pools.get(lost) and not planned.layout.working.pools.get(lost):
            short = planned.prefixes.shorten
            limited = [cls for cls in planned.plan.counts if f"{short(cls)} is limited" in clash.problem]
            harmful |= {cls: f"the count of {short(cls)} leaves no room for a {short(lost)}" for cls in limited}
    return harmful


def _records(written: Mapping[str, Any], key: str) -> list[Mapping[str, Any]]:
    items = written.get(key)
    return [item for item in items if isinstance(item, Mapping)] if isinstance(items, list) else []


def _text(value: Any) -> str:
    printable = "".join(filter(str.isprintable, " ".join(str(value).split())))
    return printable[:_LONGEST_TEXT] if isinstance(value, str | int | float) else ""


class _Reader:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.problems: list[str] = []

    def cls(self, name: str) -> Term | None:
        try:
            return next(iter(resolve_counts({name: 0}, self.job.known_classes, self.job.hints, self.job.prefixes)))
        except InputError:
            self.problems.append(f"{name or 'an empty name'} is not a class of the vocabulary")
            return None

    def things(self, records: list[Mapping[str, Any]]) -> dict[str, Thing]:
        things: dict[str, Thing] = {}
        for record in records:
            name, label = _text(record.get("id")).strip("<>"), _text(record.get("label"))
            if not name or name in things:
                self.problems.append(f"each thing needs an id of its own, and {name!r} is not one")
            elif cls := self.cls(_text(record.get("class"))):
                if self.job.layout.optionals.heuristics.is_enumerated(cls):
                    self.problems.append(f"{name}: {self.job.prefixes.shorten(cls)} has fixed members. Link to one")
                else:
                    address = self.address(name, _text(record.get("iri")), cls, label, things.values())
                    things[name] = Thing(id=name, cls=cls, label=label, note=_text(record.get("note")), iri=address)
        return things

    def address(self, name: str, written: str, cls: Term, label: str, others: Iterable[Thing]) -> str:
        """The IRI that a thing has in the world, if the plan gives one that it can have."""
        term = self.job.prefixes.expand(written) or iri(written.strip("<>"))
        if not written or not is_address(text(term)) or term.startswith(f"<{self.job.scope.base}"):
            return ""
        if not may_describe(self.job, term, [cls]) or any(other.iri == text(term) for other in others):
            self.problems.append(f"{name} cannot have the IRI {written}. Link to that, or give no IRI")
        elif contradicts(term, label):
            self.problems.append(f"{name}: {written} is not the IRI of {label!r}")
        else:
            return text(term)
        return ""

    def term(self, name: str) -> Term | None:
        candidates = (self.job.prefixes.expand(name), iri(name.strip("<>")))
        return next((term for term in candidates if term in self.job.hints.terms), None)

    def links(self, records: list[Mapping[str, Any]], things: Mapping[str, Thing]) -> list[PlannedLink]:
        links = []
        properties = self.job.scope.properties
        for record in records:
            subject, name, target = (_text(record.get(key)) for key in ("subject", "property", "object"))
            named = [p for p in properties if p == self.term(name)] or [p for p in properties if local_name(p) == name]
            individual = term if (term := self.term(target)) and self.job.hints.is_individual(term) else None
            end = target if target in things else individual
            if len(named) != 1:
                self.problems.append(f"{name or 'an empty name'} is not a property of the vocabulary")
            elif subject not in things or end is None:
                unknown = subject if subject not in things else target
                self.problems.append(f"{subject} {name} {target}: {unknown!r} is not the id of a thing in the plan")
            else:
                links.append(PlannedLink(subject=subject, predicate=named[0], object=end))
        return list(dict.fromkeys(links))

    def counts(self, records: list[Mapping[str, Any]], things: Mapping[str, Thing]) -> dict[Term, int]:
        above = self.job.schema.contract.taxonomy.ancestors
        named = Counter(kind for thing in things.values() for kind in above(thing.cls))
        counts = {}
        for record in records:
            number, cls = record.get("count"), self.cls(_text(record.get("class")))
            if cls and not (isinstance(number, int) and max(named[cls], 1) <= number <= MOST_OF_A_CLASS):
                span = f"{max(named[cls], 1)} to {MOST_OF_A_CLASS}"
                self.problems.append(f"the count of {self.job.prefixes.shorten(cls)} must be from {span}, not {number}")
            elif cls:
                counts[cls] = number
        return counts
