"""The patterns of the questions that are understood: an opening, then a pattern for every remaining word.

The slots are X and Y (things; Y may be a value), K (a class), A (a class by its adjective), N, S, V, W and T (a
property as a noun, as a quality like "colour", as a verb, or as the verb of a "where" or a "when"), and H, C and Q (the
words of the three tables below).
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from . import satisfiability, structure_answers, value_answers, yes_no
from .answer import Answer
from .domains_and_ranges import properties_at
from .graph_summary import summarise
from .indexes import AnswerIndexes
from .parsed_question import ParsedQuestion
from .pattern_matcher import vocabulary
from .question_words import Words

Reader = Callable[[AnswerIndexes, ParsedQuestion], Answer | None]


def _table(**topics: str) -> dict[Words, str]:
    return {tuple(p.split()): topic.replace("_", " ") for topic, phrases in topics.items() for p in phrases.split(",")}


def _all_of(firsts: str, lasts: str) -> str:
    return ",".join(f"{first} {last}" for first in firsts.split(",") for last in lasts.split(","))


_ABOVE = "superclass,super class,supertype,superproperty,super property,superconcept"
_BELOW = "subclass,sub class,subtype,sub type,subproperty,sub property,subconcept,subcategory"
_NODES = "class,concept,term,property,topic,category"
TABLES = {
    "H": _table(
        parents=f"parent,{_all_of('parent,broader', _NODES)},{_all_of('direct,immediate', f'parent,{_ABOVE}')}",
        ancestors=f"ancestor,{_all_of('ancestor', _NODES)},{_ABOVE}",
        children=f"child,{_all_of('child,narrower', _NODES)},{_all_of('direct,immediate', f'child,{_BELOW}')}",
        descendants=f"descendant,{_all_of('descendant', _NODES)},{_BELOW}",
        kinds="kinds,types,sorts,varieties",
        types="type,class,classes,kind,sort",
        instances="instance,individual",
        members="member",
        examples="example",
        siblings="sibling,sibling class",
        domain="domain",
        range="range",
        properties="property,attribute",
        restrictions="restriction,constraint,condition",
        disjoint="disjoint class",
        inverse="inverse,inverse property",
        equivalents="equivalent,equivalent class,equivalent property",
        labels="label,name",
        synonyms="synonym,other name,alternative name,alternative label",
        iri="iri,uri",
        definition="definition,meaning,description,comment",
    ),
    "C": _table(
        classes="classes,named classes",
        concepts="concepts",
        top_classes=_all_of("top,top level,root", "class"),
        top_concepts=_all_of("top,top level,root", "concept"),
        properties="properties",
        object_properties="object properties",
        datatype_properties="data properties,datatype properties",
        annotation_properties="annotation properties",
        transitive_properties="transitive properties",
        functional_properties="functional properties",
        symmetric_properties="symmetric properties",
        individuals="individuals,instances,named individuals",
        triples="triples",
    ),
    "Q": _table(
        **{word: word for word in ("transitive", "functional", "symmetric", "asymmetric", "reflexive", "irreflexive")},
        inverse_functional="inverse functional",
        object="object",
        datatype="data,datatype",
    ),
}

_BE, _DO, _HAVE = "is|are|was|were|'s", "do|does|did", "has|have|had"
_THE = "all_the|all_of_the|all_our|all|the|our|every|some|a|an?"
_EVERY = "every|each|all?"
_KIND = f"{_THE} kinds_of|types_of|kind_of|type_of? K"
# Who or what the results are, before a verb: "pizzas that", "is the person who", or nothing.
_WHICH = f"{_BE}? {_KIND}? things|thing? are_there|do_we_have? that|which|who?"
_THERE = (
    "are_there|is_there|exist|exists|do_we_have|do_you_have|do_you_know|are_defined|are_known|are_listed|there_are?"
)
_UNDER = "under|below|beneath|narrower_than"
_ABOVE_WORDS = "above|broader_than"
_DISJOINT = "disjoint_with|disjoint_from"
_SAME = "the_same_as|same_as|equivalent_to"
_EMPTY, _INSTANCES = "unsatisfiable|inconsistent|incoherent", "instance|instances|members"
_ANY_CLASS = "classes|class|concepts|concept|terms|things|properties?"


def _with(reader: Reader, topic: str) -> Reader:
    return lambda known, query: reader(known, replace(query, topic=topic))


def _about(topic: str) -> Reader:
    return _with(structure_answers.topic, topic)


def _at(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
    is_side = query.topic in ("domain", "range") and not query.count
    return properties_at(known, query) if is_side else None


def _adjective(reader: Reader) -> Reader:
    """In "Is Margherita vegetarian?" the class is VegetarianPizza, not VegetarianTopping: it has the same head."""

    def read(known: AnswerIndexes, query: ParsedQuestion) -> Answer | None:
        ontology, cls = known.ontology, query.value[0]
        heads = {name[-1] for name in known.lexicon.names(cls)}
        kinds = ontology.named(ontology.told(query.thing or query.kind))
        if not any(name[-1] in heads for kind in kinds for name in known.lexicon.names(kind)):
            return None
        return reader(known, query if query.thing else replace(query, thing=cls))

    return read


class QuestionPattern(NamedTuple):
    words: str
    read: Reader


def _patterns(*rows: tuple[Reader, *tuple[str, ...]]) -> list[QuestionPattern]:
    return [QuestionPattern(words, read) for read, *forms in rows for words in forms]


def _noun_forms(slot: str) -> tuple[str, ...]:
    return (
        f"{_BE}? {_THE} different? {slot} {_THERE} of|for X {_THERE}",
        f"{_BE}? {_THE} X 's {slot}",
        f"{slot} {_DO} X {_HAVE}",
        f"{slot} has|have X got?",
        f"{slot} X has|have",
    )


_DEFINE = _about("definition")
# After "what", "which", "who", "list" or "how many", or with no opening. The first to find something wins.
LISTS = _patterns(
    (summarise, f"{_BE}? {_THE} C {_THERE}"),
    (
        satisfiability.unsatisfiable_classes,
        f"{_BE}? {_THE} {_EMPTY} classes|class|concepts {_THERE}",
        f"{_THE} classes|class|concepts that|which? {_BE} {_EMPTY}|not_satisfiable",
        f"{_THE} classes|class|concepts that|which? can_have_no|cannot_have|can_never_have any|an? {_INSTANCES}",
    ),
    (structure_answers.members, f"are|were the|all_the|all|our K {_THERE}"),
    (
        _DEFINE,
        f"{_BE} X",
        f"{_DO} X mean|do|stand_for",
        f"{_BE} meant_by X",
        f"{_BE} X used_for|about",
        "do_you_know_about X",
    ),
    (structure_answers.structure, *_noun_forms("H"), f"H {_BE} {_UNDER} X"),
    (value_answers.objects, *_noun_forms("N"), f"{_BE}? {_THE} N {_BE}? there? on|in X", f"S {_BE} X"),
    (structure_answers.topic, *_noun_forms("H")),
    (structure_answers.members, f"{_THE} K {_THERE}"),
    (structure_answers.classification, f"kind_of|type_of|sort_of K? thing? {_BE} X", f"{_BE} X a_kind_of|a_type_of"),
    (
        _about("types"),
        f"class|classes|type|types {_BE}|{_DO} X belong_to|in|an_instance_of?",
        f"{_BE} X an_instance_of",
    ),
    (_about("parents"), f"{_ANY_CLASS} {_BE} X a_subclass_of|a_subproperty_of|a_child_of|{_UNDER}"),
    (_about("parents"), f"{_ANY_CLASS} {_BE} broader_than|directly_above X"),
    (_about("ancestors"), f"{_ANY_CLASS} {_BE} above X"),
    (_about("children"), f"{_ANY_CLASS} {_BE} narrower_than|directly_under|directly_below X"),
    (_about("descendants"), f"{_ANY_CLASS} {_BE}|fall|falls|come|comes under|below|beneath X"),
    (structure_answers.structure, f"{_ANY_CLASS} {_BE} {_THE} H of X"),
    (_about("disjoint"), f"{_ANY_CLASS} {_BE} {_DISJOINT} X", f"{_ANY_CLASS} {_BE} X {_DISJOINT}"),
    (_about("equivalents"), f"{_ANY_CLASS} {_BE} {_SAME} X", f"{_ANY_CLASS} {_BE} X {_SAME}"),
    (_about("synonyms"), f"else {_BE} X called", f"{_BE} X also_called|also_known_as"),
    (_about("restrictions"), f"{_BE}? {_THE} restrictions|constraints {_BE}? there? on|apply_to X", f"{_DO} X have"),
    (_about("properties"), "properties can X have", "properties apply_to|describe X"),
    (_at, f"properties {_HAVE} X as their|its|a|the? H", f"properties {_HAVE}|with the? H X"),
    (
        value_answers.subjects,
        f"{_WHICH} {_BE}? V Y",
        f"{_WHICH} {_HAVE}|with {_THE} N of? Y",
        f"{_WHICH} {_HAVE}|with Y as? their|its|a|an|the? N",
    ),
    (value_answers.subjects, f"{_WHICH} whose N {_BE} Y"),
    (
        value_answers.objects,
        f"{_KIND}? {_BE}|{_DO} X V",
        f"{_BE}? {_KIND} that|which? X {_BE}? V",
        f"{_KIND}? {_DO} X {_HAVE} as a|its|their? N",
    ),
    (value_answers.objects, f"{_KIND}? has|have X V", f"{_KIND} {_BE} {_THE} N of X"),
    (value_answers.holders, f"{_KIND} that|which|who? {_HAVE}|with a|an|any? N"),
    (value_answers.owned, f"{_KIND} {_DO} X {_HAVE}|contain", f"{_KIND} {_BE} on X"),
    (value_answers.by_range, f"{_BE}? the? K of X", f"{_BE}? X 's K"),
    (value_answers.owners, f"{_WHICH} {_HAVE}|with|contain|contains|containing Y on_it|on_them|in_it|in_them?"),
    (value_answers.container, f"K {_BE} X in"),
    (value_answers.contents, f"{_WHICH} {_BE}? in Y"),
    (_adjective(structure_answers.members_of_both), f"{_KIND} that|which? {_BE} A"),
    (structure_answers.members_of_both, f"{_KIND} that|which? {_BE} also? X"),
)
BARE = _patterns((_DEFINE, "X"))
WHERE = _patterns(
    (value_answers.place, f"{_BE} X located|situated|based?"), (value_answers.objects, f"{_BE}|{_DO} X W")
)
WHEN = _patterns((value_answers.objects, f"{_BE}|{_DO} X T"))
WHOSE = _patterns((value_answers.subjects, f"N {_BE} Y"))
WHY = _patterns(
    (
        _with(satisfiability.satisfiable, "unsatisfiable"),
        f"{_BE} X {_EMPTY}|not_satisfiable|empty",
        f"can X have no {_INSTANCES}",
    )
)
YES_NO = _patterns(
    (satisfiability.unsatisfiable_classes, f"{_BE} any class|classes {_EMPTY}"),
    (_with(satisfiability.satisfiable, "unsatisfiable"), f"{_BE} X {_EMPTY}"),
    (satisfiability.satisfiable, f"{_BE} X satisfiable|consistent", f"can X have any|an? {_INSTANCES}"),
    (yes_no.characteristic, f"{_BE} X a|an? Q property?"),
    (yes_no.subsumption, f"{_BE} {_EVERY} X also? a_kind_of|a_type_of|a_sort_of|{_UNDER} Y"),
    (yes_no.disjointness, f"{_BE} X {_DISJOINT} Y", f"{_BE} X and Y disjoint"),
    (yes_no.sameness, f"{_BE} X {_SAME} Y", f"{_BE} X and Y the_same|equivalent"),
    (_with(yes_no.among, "ancestors"), f"{_BE} Y {_ABOVE_WORDS} X"),
    (yes_no.among_structure, f"{_BE} Y {_THE} H of X", f"{_BE} the H of X Y"),
    (yes_no.relation, f"{_BE} Y {_THE} N of X", f"{_BE} Y X 's N", f"{_BE} X 's N Y", f"{_BE} the N of X Y"),
    (yes_no.among, f"{_BE} Y {_THE} H of X"),
    (yes_no.relation, f"{_BE}|{_DO}|has {_EVERY} X V Y", f"{_DO} {_EVERY} X {_HAVE} {_THE} N of? Y"),
    (yes_no.relation, f"{_DO} {_EVERY} X {_HAVE} Y as? their|its|a|an|the? N"),
    (yes_no.presence, f"{_DO} {_EVERY} X {_HAVE} a|an|any? N"),
    (yes_no.possession, f"{_DO} {_EVERY} X {_HAVE}|contain Y on_it|in_it?", f"{_BE} there Y on X"),
    (yes_no.flag, f"{_BE} X V"),
    (yes_no.containment, f"{_BE} X in Y"),
    (_adjective(yes_no.subsumption), f"{_BE} {_EVERY} X A"),
    (yes_no.subsumption, f"{_BE} {_EVERY} X also? Y"),
    (lambda known, query: yes_no.existence(structure_answers.topic(known, query)), f"{_DO} X {_HAVE} a|an|any? H"),
)


class Opening(NamedTuple):
    words: str
    patterns: list[QuestionPattern]
    mode: str = ""  # count, or exists


OPENINGS = [
    Opening("how_many|count|what_is_the_number_of|what_is_the_total_number_of|the_number_of|number_of", LISTS, "count"),
    Opening("define|describe|explain|about|tell_me_about|tell_me_more_about|more_about|look_up|information_on", BARE),
    Opening("who", _patterns((structure_answers.members, "is the|a|an|our K"))),
    Opening("what|which|who|whom|list|name|show_me|show|give_me|find|get|tell_me|enumerate", LISTS),
    Opening("show_me|show|find", BARE),
    Opening("where", WHERE),
    Opening("when", WHEN),
    Opening("whose", WHOSE),
    Opening("why", WHY),
    Opening("are_there_any|is_there_any|are_there|is_there|do_we_have_any|do_we_have", LISTS, "exists"),
    Opening("", YES_NO),
    Opening("", LISTS),
]
_GRAPH = "ontology|graph|knowledge_graph|vocabulary|thesaurus|schema|dataset|data|file"
# Words before and after a question that change nothing.
LEAD = "please|ok|okay|so|hi|can_you|could_you|would_you|tell_me|do_you_know|i_want_to_know|i_would_like_to_know"
TAIL = [
    "please|in_total|altogether|exactly",
    f"in|of|according_to the|this|our {_GRAPH}",
    f"{_DO} the|this|our {_GRAPH} have|contain|define|declare",
]
WORDS = frozenset(
    word
    for pattern in (LEAD, *TAIL, *(o.words for o in OPENINGS), *(p.words for o in OPENINGS for p in o.patterns))
    for word in vocabulary(pattern)
) | {word for table in TABLES.values() for phrase in table for word in phrase}
