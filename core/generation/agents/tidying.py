"""What is left for code to do once a model has had its say: drop stand-ins and strays, and keep the request's place."""

from collections.abc import Collection

from ...ontology import Ontology
from ...rdf.graph import Graph
from ...rdf.terms import Term, Triple, datatype, is_literal, language, literal, text
from ...rdf.vocabulary import RDF, RDFS
from ...text.fuzzy import within_edits
from ...text.tokens import fold
from ..draft import Draft, graph_of
from ..job import Job
from .deletion import incoming, why_kept
from .working_copy import WorkingCopy


def tidied(job: Job, draft: Draft, authored: Collection[Triple], has_prompt: bool) -> Draft:
    """A patch to the draft. Any part of it that would break a constraint is left out."""
    copy = WorkingCopy(job, graph_of(draft, job.layout.working.nodes))
    _drop_strays(job, copy.data, authored, has_prompt)
    _drop_stand_ins(job, copy.data, authored)
    _name_the_place(job, copy.data)
    copy.undo_harm()
    return copy.patch()


def _drop_strays(job: Job, data: Graph, authored: Collection[Triple], has_prompt: bool) -> None:
    """Delete each node that the solver made for a link which the model has dropped or redirected."""
    working = job.layout.working
    targets = dict.fromkeys(o for node in working.nodes for _, p, o in working.triples(node) if p != RDF.type)

    def is_stray(node: Term) -> bool:
        is_told = any(triple[2] in job.things and triple in authored for triple in data.triples(node))
        is_example = not has_prompt and any(len(data.subjects(RDF.type, c)) == 1 for c in data.objects(node, RDF.type))
        return bool(data.about(node)) and not (incoming(data, node) or is_told or is_example or why_kept(job, node))

    while job.things and (strays := [node for node in targets if node in working.nodes and is_stray(node)]):
        for triple in [triple for node in strays for triple in data.triples(node)]:
            data.discard(*triple)


def _drop_stand_ins(job: Job, data: Graph, authored: Collection[Triple]) -> None:
    """Drop the optional values that were laid out for the model to write, and that it did not."""
    working = job.layout.working
    for node in working.nodes:
        for predicate, placeholders in working.about(node).items():
            held = [(node, predicate, value) for value in data.objects(node, predicate)]
            is_for_model = all(job.layout.needs_model((node, predicate, value)) for value in placeholders)
            if is_for_model and not any(triple in authored for triple in held):
                for triple in held:
                    data.discard(*triple)


def _name_the_place(job: Job, data: Graph) -> None:
    """If no text has the place that the request names, add it to the labels of what the request is about."""
    place = job.plan.place
    # In another language the place may have another name.
    if not place or job.plan.language.partition("-")[0] not in ("", "en"):
        return
    words = {word.strip(".,;:()'\"") for _, _, o in data if is_literal(o) for word in fold(text(o)).split()}
    # Gent is Ghent.
    if all(within_edits(word, words, int(len(word) > 4)) for word in fold(place).split()):
        return
    working = job.layout.working
    subjects = [node for cls in [*job.plan.counts][:1] for node in working.pools.get(cls, ())] or [*job.things][:1]
    for node in subjects or [node for node, facts in working.nodes.items() if facts.role == "new"][:1]:
        labels = [found.fact for found in Ontology(data).annotations(node, ("label",)) if is_literal(found.fact[2])]
        for _, predicate, label in labels:
            data.discard(node, predicate, label)
            data.add(node, predicate, literal(f"{text(label)}, {place}", datatype(label), language(label)))
        if data.about(node) and not labels:
            name = job.hints.name(working.nodes[node].unit).capitalize()
            data.add(node, RDFS.label, literal(f"{name} in {place}"))
