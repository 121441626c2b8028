"""When a model may give a node an IRI that is not under the run's base, such as a language's or a licence's."""

from collections.abc import Iterable

from ...rdf.terms import Term, is_iri, local_name
from ...rdf.vocabulary import is_built_in
from ..job import Job


def may_describe(job: Job, node: Term, classes: Iterable[Term]) -> bool:
    """Not a term of the input, one that would pass for such a term, or a new member of a closed list."""
    if not is_iri(node) or is_built_in(node) or node in job.hints.terms:
        return False
    namespace = node.removesuffix(f"{local_name(node)}>")
    if local_name(node) and any(term == f"{namespace}{local_name(term)}>" for term in job.schema.own.all_subjects()):
        return False
    return not any(map(job.layout.optionals.heuristics.is_enumerated, classes))
