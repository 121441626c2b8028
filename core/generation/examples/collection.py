"""The examples of an input: each in every syntax and as a diagram, checked together by the reasoner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from ...ontology.reasoning.verdict import Consistency
from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, is_blank, is_literal, literal, text
from ...rdf.vocabulary import RDF, SKOS, is_built_in
from ...rdf.write import serialise
from ...shapes.schema import Schema
from ...text.english import with_article
from ..consistency import Check
from ..diagrams.diagram import Diagram, diagram_of
from ..diagrams.mermaid import mermaid
from ..diagrams.svg import svg_file
from ..iri_comments import opaque_label
from ..job import Job, Options
from .classes import chosen_classes, file_stems, without_shapes
from .example import Instantiation, Instantiator, MissingExample

Progress = Callable[[int, int], None]  # is told how many of how many classes are done


@dataclass(frozen=True)
class Example:
    """One class's example. Its diagram is left out, and `svg` and `mermaid` are None, if it is too large to draw."""

    iri: str  # the class
    name: str  # its prefixed name
    stem: str  # the name of its files
    instance: Instantiation
    turtle: str
    jsonld: str
    diagram: Diagram
    svg: str | None
    mermaid: str | None


@dataclass(frozen=True)
class ExampleSet:
    """The examples, and the classes that have none."""

    job: Job
    examples: list[Example]
    left_out: list[MissingExample]
    without_shapes: list[Term]  # declared classes that were passed over, as no published shape speaks of them
    unchecked: list[str]  # why the examples may not be called conformant and consistent


def build_examples(
    schema: Schema, options: Options, names: Sequence[str], check: Check | None, progress: Progress = lambda *_: None
) -> ExampleSet:
    """Make an example of each named class, or else of all. `check` is the OWL reasoner, if it is to be asked."""
    maker = Instantiator(schema, options)
    job, results = maker.job, {}
    classes = chosen_classes(job, names)
    for done, cls in enumerate(classes):
        progress(done, len(classes))
        results[cls] = maker.instantiate(cls)
    unchecked = list(schema.unchecked)
    if check:
        suspects, reasons = _conflicting({c: r for c, r in results.items() if isinstance(r, Instantiation)}, job, check)
        results |= {cls: maker.instantiate(cls, check) for cls in suspects}
        unchecked += reasons
    made = [result for result in results.values() if isinstance(result, Instantiation)]
    stems = file_stems(job.known_classes, job.prefixes)
    return ExampleSet(
        job,
        [_written(job, instance, stems[instance.cls]) for instance in made],
        [result for result in results.values() if isinstance(result, MissingExample)],
        [] if names else without_shapes(job),
        list(dict.fromkeys((*unchecked, *(reason for instance in made for reason in instance.unchecked)))),
    )


def _conflicting(made: Mapping[Term, Instantiation], job: Job, check: Check) -> tuple[list[Term], Sequence[str]]:
    """The classes whose examples may be inconsistent, and what the reasoner could not check of the others.

    It is asked about all at once, each with its own names for its nodes. If they are consistent together, so is each.
    """
    copies = {cls: _renamed(job, instance.triples, at) for at, (cls, instance) in enumerate(made.items())}
    suspects, found = [], Consistency()
    while copies and (found := check(Graph(triple for triples in copies.values() for triple in triples))).conflicts:
        blamed = {triple for conflict in found.conflicts for triple in conflict.triples}
        involved = [cls for cls, triples in copies.items() if not blamed.isdisjoint(triples)] or list(copies)
        suspects += involved
        copies = {cls: triples for cls, triples in copies.items() if cls not in involved}
    return suspects, found.unchecked


def _renamed(job: Job, triples: Sequence[Triple], number: int) -> list[Triple]:
    def own(term: Term) -> Term:
        if is_literal(term) or term in job.hints.terms or is_built_in(term):
            return term
        return f"{term}-in-{number}" if is_blank(term) else f"<{text(term)}-in-{number}>"

    return [(own(s), p, o if p == RDF.type else own(o)) for s, p, o in triples]


def _written(job: Job, instance: Instantiation, stem: str) -> Example:
    hints, name = job.hints, job.prefixes.shorten(instance.cls)
    label = partial(opaque_label, hints.ontology, hints.language)
    title = f"An example of {with_article(hints.ontology.display_name(instance.cls, hints.language))}"
    diagram = diagram_of(instance.triples, hints.ontology, job.prefixes, title, instance.focus, hints.language)
    write = partial(serialise, instance.triples, prefixes=job.prefixes.namespaces, typed_strings=job.typed_strings)
    drawn = (None, None) if diagram.is_too_large else (svg_file(diagram), mermaid(diagram))
    return Example(text(instance.cls), name, stem, instance, write(comment_on=label), write("jsonld"), diagram, *drawn)


def overlay(found: ExampleSet) -> str:
    """Turtle that gives each class its example as a skos:example, to merge with the ontology."""
    triples = ((example.instance.cls, SKOS.example, literal(example.turtle.rstrip())) for example in found.examples)
    taken = found.job.prefixes.namespaces
    return serialise(triples, "turtle", {"skos": text(SKOS[""])} | taken)
