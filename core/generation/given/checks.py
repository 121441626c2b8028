"""Tell what given data breaks from what it only lacks."""

from collections.abc import Iterable, Iterator

from ...rdf.graph import Graph
from ...rdf.terms import Term, is_blank, is_literal
from ...rdf.traversal import reachable
from ...rdf.vocabulary import RDF, SH
from ...shapes.verdict import Violation
from ...sparql.query_text import is_monotonic
from ...text.english import counted
from ..job import Job
from .seeding import nodes_of

# No further triple mends a violation of these.
_FINAL = (
    "Datatype NodeKind MaxCount MinExclusive MinInclusive MaxExclusive MaxInclusive MinLength MaxLength Pattern "
    "LanguageIn UniqueLang Disjoint LessThan LessThanOrEquals Closed In"
)
_FINAL_COMPONENTS = {f"<{SH}{name}ConstraintComponent>" for name in _FINAL.split()}
_LONGEST_VALUE = 80


def broken_constraints(job: Job) -> list[str]:
    """A line for each violation by the given data that no further triple would mend."""
    found = _violations(job, job.given)
    lines = [_in_words(job, violation) for violation in found if _is_final(job, violation)]
    return list(dict.fromkeys((*lines, *_exceeded_counts(job))))


def unfinished_nodes(job: Job) -> list[str]:
    """A line for each violation on a given node that the solver failed to complete, with the clash that stopped it."""
    failures, lines = job.layout.unfinished, []
    for violation in _violations(job, job.graph(job.described)) if failures else ():
        # The validator reports a nested description at the node that leads to it.
        inner = reachable([violation.value] if violation.value else [], lambda n: (t[2] for t in job.given.triples(n)))
        if clash := next((failures[node] for node in (violation.focus, *inner) if node in failures), None):
            why = "" if clash.problem in violation.problem else f", and adding to it fails: {clash.problem}"
            lines.append(_in_words(job, violation) + why)
    return list(dict.fromkeys(lines))


def given_notes(job: Job) -> list[str]:
    requirements = job.layout.working.requirements
    if (
        not len(job.given)
        or any(map(requirements.get, nodes_of(job.given)))
        or job.schema.validator.targeted(job.given)
    ):
        return []
    return [
        "No shape applies to any of the given data, so it was kept and not completed. Check that its nodes have an "
        "rdf:type, and that it spells each namespace as the input does."
    ]


def _violations(job: Job, data: Graph) -> list[Violation]:
    return [found for found in job.schema.validator.screen(data).violations if found.severity == SH.Violation]


def _is_final(job: Job, violation: Violation) -> bool:
    if violation.query:
        return violation.component == SH.SPARQLConstraintComponent and is_monotonic(violation.query)
    if violation.component == SH.ClassConstraintComponent and violation.value:
        wanted = job.schema.validator.shapes.objects(violation.shape, SH["class"])
        return is_literal(violation.value) or _is_something_else(job, violation.value, wanted)
    return violation.component in _FINAL_COMPONENTS


def _is_something_else(job: Job, node: Term, wanted: Iterable[Term]) -> bool:
    """SHACL would let a product become a customer too. An ontology says itself which classes exclude each other."""
    contract = job.schema.contract
    shaped = [cls for cls in job.given.objects(node, RDF.type) if cls in contract.by_class]
    related = {
        kind for cls in wanted for kind in (*contract.taxonomy.ancestors(cls), *contract.taxonomy.descendants(cls))
    }
    return not contract.from_owl and bool(shaped) and related.isdisjoint(shaped)


def _exceeded_counts(job: Job) -> Iterator[str]:
    own = nodes_of(job.given)
    for cls, number in job.scope.counts.items():
        if (held := sum(node in own for node in job.layout.working.pools.get(cls, ()))) > number:
            yield f"it has {counted(held, 'instance')} of {job.prefixes.shorten(cls)}, and the count is {number:,}"


def _in_words(job: Job, violation: Violation) -> str:
    value = violation.value if violation.value != violation.focus else None
    shown = f" ({_name(job, value)[:_LONGEST_VALUE]})" if value else ""
    said = f' "{" ".join(violation.message.split())}"' if violation.message else ""
    return f"{_name(job, violation.focus)} breaks {violation.root_name}: {violation.problem}{shown}{said}"


def _name(job: Job, term: Term) -> str:
    """A blank node goes by the link to it, or else by its class, since its label is not the one in the file."""
    short = job.prefixes.shorten
    if not is_blank(term):
        return short(term)
    owners = ((s, p) for p in job.given.all_predicates() for s in job.given.subjects(p, term) if not is_blank(s))
    if link := next(owners, None):
        return f"the {short(link[1])} of {short(link[0])}"
    return " ".join(("a blank", *map(short, job.given.objects(term, RDF.type)), "node"))
