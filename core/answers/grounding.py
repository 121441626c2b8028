"""Check that a model's queries, claims, names and numbers are supported by the graph."""

import math
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from ..errors import InputError
from ..graph.typed_terms import is_mentioned
from ..graph.unknown_terms import absent
from ..ontology import Ontology
from ..rdf.graph import Graph
from ..rdf.literals import parse
from ..rdf.paths import Step
from ..rdf.terms import Term, Triple, is_iri, is_literal, text, words
from ..rdf.vocabulary import RDF, RDFS, is_built_in
from ..sparql.parser import for_mirror
from ..sparql.query_text import assigns_constant, keywords, strings
from ..store import Store
from ..text.english import CARDINALS
from ..text.stemming import singular, singular_words
from ..text.stop_words import stop_words, word_set
from ..text.tokens import ALPHANUMERIC

_NUMBER = re.compile(r"(?<![^\W\d])\d+(?:,\d{3})*(?:\.\d+)?")
_SENTENCE_START = re.compile(r"""(?:^|[.!?:\n])[\s"'*(-]*$""")
# Words that start sentences, or say nothing of what a question is about.
_OTHER_SENTENCE_STARTS = """according across after altogether among another apart based because besides between
currently dr either except he her here his however mr mrs ms neither nobody none nothing only other out outside overall
see several she since such therefore together under while within yes"""
_COMMON = frozenset(map(singular, stop_words("en") | word_set(_OTHER_SENTENCE_STARTS)))
_SMALL = {word: Fraction(number) for number, word in enumerate(CARDINALS)}


def check_vocabulary(store: Store, query: str) -> list[Term]:
    """The graph's terms in a query's patterns. An IRI that it lacks would match nothing, and give a plausible 0."""
    terms = list(dict.fromkeys(for_mirror(query, store.prefixes.namespaces).pattern_terms))
    if unknown := absent(store, (term for term in terms if not is_built_in(term))):
        raise InputError(f"{' '.join(unknown)} Find the right terms with ontology_lookup or link_entity.")
    with store.reading() as graph:
        return [term for term in terms if is_iri(term) or is_mentioned(graph, term)]


def check_rows(graph: Graph, query: str, values: Iterable[Term]) -> None:
    """Raise InputError if a query returns a value that was only written into it."""
    # The branches of an IF are words for a finding, such as "yes" and "no".
    quoted = strings(query) if keywords(query).isdisjoint(("IF", "COALESCE")) else ()
    written = (term for term in values if is_iri(term) or text(term) in quoted)
    if assigns_constant(query) or not all(is_mentioned(graph, term) for term in written):
        raise InputError("the query returns a value that you wrote into it. Select only what the graph holds.")


def restriction_for(graph: Graph, claim: Triple) -> list[Triple]:
    """The axiom that a claim such as `Margherita hasTopping Tomato` stands for, where its subject is a class."""
    cls, prop, filler = claim
    ontology = Ontology(graph)
    for node in ontology.parents(cls):
        for has in ontology.restrictions_at(node):
            if has.kind in ("some", "value") and (has.step, has.filler) == (Step(prop), filler):
                return [(cls, RDFS.subClassOf, node)]
    return []


def names(graph: Graph, term: Term) -> list[str]:
    if not is_iri(term):
        return [text(term)] if is_literal(term) else []
    labels = (name.text for name in Ontology(graph).names(term))
    return [*labels, words(term), re.split("[#/]", text(term))[-1]]


def is_named(graph: Graph, term: Term, said: str) -> bool:
    spoken = set(singular_words(said))
    return any(spoken.issuperset(own) for name in names(graph, term) if (own := singular_words(name)))


def wording_problems(
    graph: Graph, said: str, question: str, cited: Sequence[Term], findings: Sequence[Term], more: Sequence[str] = ()
) -> list[str]:
    """`findings` are the cited terms that the text should report, and `more` is other text that it may draw on."""
    texts = [*more, *(name for term in cited for name in names(graph, term))]
    texts += (text(term) for term in cited if is_iri(term) and text(term) in said)
    texts += (name for term in cited for cls in graph.objects(term, RDF.type) for name in names(graph, cls))
    problems = []
    unsupported = _unsupported(said, [*texts, question], cited)
    if polarity(said):  # a yes vouches for the names in the question, so they need support like any other
        unsupported += (word for word in _unsupported(question, texts, cited) if word[0].isupper())
    if unsupported:
        problems.append(f"nothing that you cite has {', '.join(unsupported[:8])}. Cite it, or leave it out.")
    elif findings and polarity(said) is None and not _reports(graph, said, question, findings, more):
        problems.append("the text names nothing of what you cite. Say what the claims or the rows say.")
    return problems


def is_on_topic(graph: Graph, question: str, cited: Iterable[Term]) -> bool:
    """Whether anything cited shares a word with the question. A true fact on another subject is no answer."""
    wanted = {stem[:4] for stem in singular_words(question) if stem not in _COMMON}
    terms = {*cited, *(cls for term in cited for cls in graph.objects(term, RDF.type))}
    return any(stem[:4] in wanted for term in terms for name in names(graph, term) for stem in singular_words(name))


def polarity(said: str) -> bool | None:
    found = re.match(r"(?i)\W*(yes|no)[\s*]*(?:[,.:;!—–-]|$)", said)
    return found[1].lower() == "yes" if found else None


def _unsupported(said: str, texts: Sequence[str], cited: Iterable[Term]) -> list[str]:
    known = {stem for one in texts for stem in singular_words(one)} | {"".join(singular_words(one)) for one in texts}
    numbers = {number for one in texts for number in _numbers(one)} | {*_values(cited)}
    unsupported = [found for found in _NUMBER.findall(said) if not _rounds_from(found, numbers)]
    for found in ALPHANUMERIC.finditer(said):
        word, own = found[0], set(singular_words(found[0]))
        if word[0].isdigit() or own <= known or own <= _COMMON:
            continue
        if word.lower() in _SMALL:
            if _SMALL[word.lower()] not in {*numbers, 1}:
                unsupported.append(word)
            continue
        # Any word has a capital at the start of a sentence, but few besides names come before these.
        opens = _SENTENCE_START.search(said[: found.start()])
        subject = re.match(r"\s*(?:$|[.,]|['’]s|(?:is|was|has|and)\b)", said[found.end() :])
        if any(map(str.isdigit, word)) or (word[0].isupper() and (subject or not opens)):
            unsupported.append(word)
    return list(dict.fromkeys(unsupported))


def _reports(graph: Graph, said: str, question: str, findings: Sequence[Term], more: Sequence[str]) -> bool:
    own, asked = set(singular_words(said)), set(singular_words(question))
    news = [set(singular_words(name)) - asked - _COMMON for term in findings for name in names(graph, term)]
    news += (set(singular_words(one)) - asked - _COMMON for one in more)
    numbers = {*_values(findings), *(number for one in more for number in _numbers(one))}
    counted = any(_rounds_from(found, numbers) for found in _NUMBER.findall(said))
    counted = counted or any(_SMALL[word] in numbers for word in own & _SMALL.keys())
    # In a choice between things that the question names, the answer has no new word.
    chosen = "or" in asked and any(is_named(graph, term, said) for term in findings)
    return counted or any(new & own for new in news) or chosen or not any(news)


def _number(written: str) -> Fraction:
    return Fraction(Decimal(written.replace(",", "")))


def _numbers(written: str) -> list[Fraction]:
    return [*map(_number, _NUMBER.findall(written))]


def _values(terms: Iterable[Term]) -> list[Fraction]:
    parsed = (parse(term) for term in terms if is_literal(term))
    points = (value.point for value in parsed if value and value.space == "number")
    return [abs(Fraction(point)) for point in points if not isinstance(point, float) or math.isfinite(point)]


def _rounds_from(written: str, numbers: Iterable[Fraction]) -> bool:
    number, step = _number(written), Fraction(1, 10 ** len(written.partition(".")[2]))
    return any(abs(number - other) * 2 <= step for other in numbers)
