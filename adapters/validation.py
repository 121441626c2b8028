"""The whole verdict on a data file: its shapes, its consistency with the ontology, and what could not be checked."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..core.ontology.declarations import is_assertion
from ..core.ontology.reasoning.verdict import Consistency
from ..core.rdf.document import Document
from ..core.rdf.prefixes import Prefixes
from ..core.rdf.terms import Triple
from ..core.rdf.triple_table import TripleTable
from ..core.shapes.one_spelling import with_one_spelling
from ..core.shapes.schema import Schema
from ..core.shapes.time_limits import TooSlowError
from ..core.shapes.verdict import Verdict
from ..state.settings import Settings
from .loader import load_dataset
from .processes.reasoner import check_consistency


@dataclass(frozen=True)
class DataVerdict:
    verdict: Verdict
    prefixes: Prefixes
    inconsistencies: list[tuple[str, ...]]  # for each, the axioms and facts that cannot all be true
    undecided: tuple[str, ...]  # what the reasoner could not check
    stopped: bool  # whether a pattern or a query ran too long, so that there is no verdict


def read_data(source: str, settings: Settings) -> Document:
    """The data file, without the indexes that would take most of the time and memory of a large one."""
    dataset = load_dataset(source, settings, scope="d0_")
    table = TripleTable([quad[:3] for quad in dataset.quads])
    return Document(source, table, dataset.prefixes, dataset.typed_strings, dataset.path)


def validate_document(
    schema: Schema, document: Document, settings: Settings, *, has_ontology: bool = False
) -> DataVerdict:
    """`has_ontology` says that a file was given as an ontology, even if the schema has taken it for the shapes."""
    data = TripleTable.of(document.graph)
    prefixes = Prefixes(schema.prefixes.namespaces | document.prefixes | schema.prefixes.namespaces)
    stopped = []
    try:
        verdict = schema.validator_for(document).screen(_as_shapes_see(schema, data))
    except TooSlowError as error:
        verdict, stopped = Verdict((), 0), [str(error).rstrip(".")]
    inconsistencies, undecided = [], ()
    if (has_ontology or schema.inputs.ontologies.roots) and schema.reasoner == "owl" and not stopped:
        consistency = check_consistency(_ontology_for(schema, document), data, prefixes, settings.reasoner_timeout)
        inconsistencies, undecided = [conflict.axioms for conflict in consistency.conflicts], consistency.unchecked
    unchecked = (*stopped, *schema.unchecked, *schema.unread_imports(data), *undecided)
    return DataVerdict(replace(verdict, unchecked=unchecked), prefixes, inconsistencies, undecided, bool(stopped))


def whole_consistency(triples: Iterable[Triple], prefixes: Prefixes, settings: Settings) -> Consistency:
    """The reasoner's verdict on a graph that holds both axioms and data. Its `conflicts` are those of either."""
    axioms, assertions = [], []
    for triple in triples:
        (assertions if is_assertion(triple) else axioms).append(triple)
    found = check_consistency(axioms, assertions, prefixes, settings.reasoner_timeout)
    return replace(found, conflicts=(*found.ontology_conflicts, *found.conflicts))


def _ontology_for(schema: Schema, document: Document) -> Iterable[Triple]:
    """If the data's file is also an ontology, its facts count as data, so that a conflict is not the ontology's."""
    if document.path is None or all(other.path != document.path for other in schema.inputs.documents):
        return schema.graph
    facts = set(filter(is_assertion, TripleTable.of(document.graph).rows))
    return [triple for triple in schema.graph if triple not in facts]


def _as_shapes_see(schema: Schema, data: TripleTable) -> TripleTable:
    whole = schema.with_individuals(data)
    return whole if schema.published else with_one_spelling(whole, schema.graph)
