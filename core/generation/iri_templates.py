"""IRIs from the hydra:IriTemplate that a class declares with hydra:search."""

import uuid
from collections.abc import Iterable, Mapping
from random import Random
from urllib.parse import urljoin

from uritemplate import URITemplate

from ..rdf.graph import Graph
from ..rdf.paths import Step
from ..rdf.terms import Term, iri, is_literal, local_name, text
from ..rdf.vocabulary import HYDRA, RDF
from ..shapes.model import Shape
from .inheritance import with_ancestors
from .solver.evaluate import term_fits
from .solver.working_graph import WorkingGraph
from .vocabulary_hints import VocabularyHints

_NOT_IN_AN_IRI = str.maketrans({char: f"%{ord(char):02X}" for char in ' <>"{}|^`\\\n\r\t'})


def declared_template(hints: VocabularyHints, classes: Iterable[Term]) -> tuple[str, dict[str, Term]] | None:
    """The template of the first class that has one, and the property behind each variable."""
    graph = hints.graph
    for search in (search for cls in classes for search in graph.objects(cls, HYDRA.search)):
        if template := graph.value(search, HYDRA.template):
            mappings = (
                (graph.value(m, HYDRA.variable), graph.value(m, HYDRA.property))
                for m in graph.objects(search, HYDRA.mapping)
            )
            return text(template), {text(variable): prop for variable, prop in mappings if variable and prop}
    return None


def template_of(hints: VocabularyHints, classes: Iterable[Term]) -> str | None:
    declared = declared_template(hints, classes)
    return declared and declared[0]


def template_properties(hints: VocabularyHints, classes: Iterable[Term]) -> list[Step]:
    declared = declared_template(hints, classes)
    return [Step(predicate) for predicate in sorted(declared[1].values())] if declared else []


def expanded(template: URITemplate, values: Mapping[str, Term | None], node: Term, seed: int, base: str) -> str:
    """The address of a node. A variable with no value gets an identifier."""
    rng, texts = Random(f"{seed}|{node}"), {}
    for variable in sorted(template.variable_names):
        value = values.get(variable)
        made_up = uuid.UUID(int=rng.getrandbits(128), version=4) if "uuid" in variable.lower() else local_name(node)
        texts[variable] = str(made_up) if value is None else text(value) if is_literal(value) else local_name(value)
    return urljoin(base, template.expand(texts)).translate(_NOT_IN_AN_IRI)


def templated_iris(
    draft: Graph, working: WorkingGraph, hints: VocabularyHints, seed: int, base: str
) -> dict[Term, Term]:
    """The new name of each node whose class has a template."""
    renamed: dict[Term, Term] = {}
    taken = {*working.nodes, *draft.all_subjects()}
    for node in [node for node in draft.all_subjects() if node.startswith(f"<{base}")]:
        declared = declared_template(hints, with_ancestors(working.contract.taxonomy, draft.objects(node, RDF.type)))
        if declared is None or node in hints.terms:
            continue
        values = {variable: min(draft.objects(node, p), default=None) for variable, p in declared[1].items()}
        address = expanded(URITemplate(declared[0]), values, node, seed, base)
        name = iri(address) if iri(address) not in taken else iri(f"{address}-{local_name(node)}")
        fits = all(
            term_fits(name, requirement)
            for requirement in working.requirements.get(node, ())
            if isinstance(requirement, Shape)
        )
        if fits and name not in taken and name not in hints.terms:
            taken.add(name)
            renamed[node] = name
    return renamed
