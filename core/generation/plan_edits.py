"""Compare two plans in their written form, and carry a person's edits over to a plan that a model wrote anew."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ..ontology import Ontology
from ..rdf.graph import Graph
from ..rdf.terms import Triple
from ..rdf.vocabulary import RDF
from .job import Job

WrittenPlan = Mapping[str, Any]
# Such as ("story",), ("thing", ID, "label"), ("link", SUBJECT, PROPERTY, OBJECT) or ("count", CLASS).
Key = tuple[str, ...]
_WHOLE = ("story", "language", "cast")


def statements(plan: WrittenPlan) -> dict[Key, Any]:
    """Each thing that a plan says, under a key that stays the same when it is edited."""
    return {
        **{(name,): plan[name] for name in _WHOLE},
        **{("thing", thing["id"], name): value for thing in plan["things"] for name, value in thing.items()},
        **{("link", link["subject"], link["property"], link["object"]): True for link in plan["links"]},
        **{("count", count["class"]): count["count"] for count in plan["counts"]},
    }


def edits(before: WrittenPlan, after: WrittenPlan) -> dict[Key, Any]:
    """The statements that were added or changed, and with None those that were removed."""
    old, new = statements(before), statements(after)
    return {key: new.get(key) for key in old | new if old.get(key) != new.get(key)}


def with_edits(revised: WrittenPlan, before: WrittenPlan, edited: WrittenPlan) -> dict[str, Any]:
    """`revised`, with what a person did to turn `before` into `edited`, and the things that those edits need."""
    done = edits(before, edited)
    needed = {name for key, value in done.items() if value is not None for name in _things_in(key)}
    removed = {key[1] for key, value in done.items() if key[::2] == ("thing", "id") and value is None}
    own = {key: value for key, value in statements(edited).items() if key[0] == "thing" and key[1] in needed}
    merged = statements(revised)
    merged |= {key: value for key, value in own.items() if key not in merged} | done
    return _written({k: v for k, v in merged.items() if v is not None and removed.isdisjoint(_things_in(k))})


def differences(before: WrittenPlan, after: WrittenPlan) -> list[str]:
    """One line for each change."""
    old = statements(before)
    things = {thing["id"]: thing for thing in (*before["things"], *after["things"])}
    came_or_went = {thing["id"] for thing in before["things"]} ^ {thing["id"] for thing in after["things"]}

    def label(name: str) -> str:
        return (things[name]["label"] or name) if name in things else name

    lines = []
    for key, value in edits(before, after).items():
        verb = "Removed" if value is None else "Added"
        match key:
            case ("thing", name, "id"):
                lines.append(f"{verb} {label(name)} ({things[name]['class']})")
            case ("thing", name, field) if name not in came_or_went:
                lines.append(f"The {field} of {name} is “{value or ''}”, and was “{old.get(key, '')}”")
            case ("link", subject, predicate, target):
                lines.append(f"{verb} the link {label(subject)} {predicate} {label(target)}")
            case ("count", cls):
                lines.append(f"The count of {cls} is {value or 'open'}, and was {old.get(key, 'open')}")
            case (name,):
                lines.append(f"Changed the {name}")
    return lines


def planned_triples(job: Job, data: Graph) -> Iterator[tuple[Key, Triple]]:
    """What the plan says in the data: the class and the label of each thing, and the links. Each has its key."""
    nodes, ontology, short = job.layout.planned, Ontology(data), job.prefixes.shorten
    for node, thing in job.things.items():
        yield ("thing", thing.id, "class"), (node, RDF.type, thing.cls)
        yield from ((("thing", thing.id, "label"), n.fact) for n in ontology.names(node) if n.text == thing.label)
    for link in job.plan.links:
        if link.subject in nodes:
            key = (
                "link",
                link.subject,
                short(link.predicate),
                short(link.object) if link.object[0] == "<" else link.object,
            )
            yield key, (nodes[link.subject], link.predicate, nodes.get(link.object, link.object))


def edited_triples(job: Job, data: Graph, keys: Iterable[Sequence[str]]) -> set[Triple]:
    """The triples that follow from the statements with these keys."""
    wanted = {tuple(key) for key in keys}
    return {triple for key, triple in planned_triples(job, data) if key in wanted} if wanted else set()


def _things_in(key: Key) -> Key:
    return {"thing": key[1:2], "link": key[1::2]}.get(key[0], ())


def _written(said: Mapping[Key, Any]) -> dict[str, Any]:
    things: dict[str, dict[str, str]] = {}
    for key in (key for key in said if key[0] == "thing"):
        things.setdefault(key[1], {})[key[2]] = said[key]
    return {
        **{name: said[name,] for name in _WHOLE},
        "things": [*things.values()],
        "links": [{"subject": key[1], "property": key[2], "object": key[3]} for key in said if key[0] == "link"],
        "counts": [{"class": key[1], "count": count} for key, count in said.items() if key[0] == "count"],
    }
