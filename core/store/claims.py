"""Whether a store supports a claim, contradicts it, or has nothing to say."""

from collections.abc import Iterable, Sequence
from itertools import chain

from ..rdf.graph import Graph
from ..rdf.literals import value_of
from ..rdf.terms import Triple, is_literal
from ..rdf.traversal import reachable
from ..rdf.vocabulary import OWL
from .clashes import aliases, disjoint_clashes, functional_clashes, trail
from .contents import Contents
from .facts import Refused, spelt
from .proofs import Claim, Proof


def check_claim(contents: Contents, claim: Triple) -> Claim:
    graph, prefixes = contents.closure, contents.prefixes
    if support := _support(graph, claim):
        proofs = tuple(map(contents.prove, support))
        spelling = "" if support == [claim] else f" as {spelt(support[0], prefixes)}"
        return Claim("grounded", proofs, f"The graph holds this{spelling}, {_asserters_in_words(proofs)}.")
    mark = contents.mark()
    try:
        entailed = contents.suppose(claim)
        clashes = chain(functional_clashes(graph, entailed, prefixes), disjoint_clashes(graph, entailed, prefixes))
        clash = next(clashes, None)
        evidence = _held_before(contents, (*clash.sides, *clash.axioms), set(entailed)) if clash else []
    except Refused as refusal:
        return Claim("unknown", (), f"The graph does not hold this, and cannot tell what it would entail: {refusal}")
    finally:
        contents.rewind(mark)
    if clash is None:
        return Claim("unknown", (), "The graph neither holds nor contradicts this.")
    proofs = tuple(map(contents.prove, evidence))
    return Claim("contradicted", proofs, f"{clash.problem} The evidence is {_asserters_in_words(proofs)}.")


def _support(graph: Graph, claim: Triple) -> list[Triple]:
    """The triple that says the same, perhaps under other names or in another spelling, and the links to them."""
    if claim in graph:
        return [claim]
    s, p, o = claim
    subjects, objects = aliases(graph, s), aliases(graph, o)
    if p == OWL.sameAs:
        return trail(subjects, o) if o in subjects else []
    for subject in subjects:
        if is_literal(o):
            if same := next((value for value in graph.objects(subject, p) if value_of(value) == value_of(o)), None):
                return [(subject, p, same), *trail(subjects, subject)]
        elif same := next((name for name in objects if (subject, p, name) in graph), None):
            return [(subject, p, same), *trail(subjects, subject), *trail(objects, same)]
    return []


def _held_before(contents: Contents, triples: Iterable[Triple], supposed: set[Triple]) -> list[Triple]:
    """Replace what only follows from the claim by the facts that it also needs, which have proofs of their own."""

    def is_held(triple: Triple) -> bool:
        return triple not in supposed and triple in contents.closure

    def premises(triple: Triple) -> Iterable[Triple]:
        reason = contents.reasoner.reason(triple)
        return reason.premises if reason and not is_held(triple) else ()

    return list(filter(is_held, reachable(triples, premises)))


def _asserters_in_words(proofs: Sequence[Proof]) -> str:
    """Who is behind the proofs, so that a model's own earlier claim does not pass for independent evidence."""
    steps = [step for proof in proofs for step in proof.steps()]
    asserters = dict.fromkeys(f"a {source.by}" for step in steps for source in step.sources) or ["a rule"]
    alone = any(proof.unsupported_model_source() for proof in proofs)
    warning = "; some of it has no support but a model's word" if alone and len(asserters) > 1 else ""
    return f"on the word of {' and '.join(asserters)}{warning}"
