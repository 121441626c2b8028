"""Changes in plain words. Each sentence is one line of Markdown, in which all that an input says is in code spans."""

import re
from collections.abc import Iterable, Sequence

from ...rdf.paths import SELF, Path, spell, steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, datatype, is_blank, is_iri, is_literal, text
from ...rdf.vocabulary import SH, XSD
from ...shapes.reader import NODE_KINDS
from ...shapes.syntax import SHAPES_NAMESPACE
from ...text.english import counted, joined
from ..counterexamples.constraints import Constraint
from ..counterexamples.seed_solver import Target
from .normal_form import ShapesNormalForm
from .signatures import QUALIFIED, allowed

_KINDS = {"iri": "an IRI", "blank": "a blank node", "literal": "a literal"}
# Each follows "must".
_PHRASES = {
    SH["class"]: "be an instance of {}",
    SH.datatype: "be of type {}",
    SH.minInclusive: "be {} or more",
    SH.maxInclusive: "be {} or less",
    SH.minExclusive: "be more than {}",
    SH.maxExclusive: "be less than {}",
    SH.minLength: "be {} or more characters long",
    SH.maxLength: "be {} or fewer characters long",
    SH.minListLength: "be a list of {} or more members",
    SH.maxListLength: "be a list of {} or fewer members",
    SH.uniqueMembers: "be a list with no member twice",
    SH.uniqueLang: "have at most one value in each language",
    SH.equals: "have the same values as {}",
    SH.disjoint: "share no value with {}",
    SH.lessThan: "be less than {}",
    SH.lessThanOrEquals: "be no more than {}",
    SH.closed: "have no properties but those that its shape lists",
}
_BOUNDS = {SH.minCount: "at least", SH.maxCount: "at most", QUALIFIED[0]: "at least", QUALIFIED[1]: "at most"}
_COUNTED = ("have at ", "have no value")
_ANYTHING = "be anything"
_LISTED, _LONGEST, _DEPTH = 8, 400, 3


def code(words: str) -> str:
    """A code span on one line, which nothing in the text can end (CommonMark 6.1)."""
    line = "".join(filter(str.isprintable, re.sub(r"\s", " ", words)))
    line = line if len(line) <= _LONGEST else f"{line[:_LONGEST]}..."
    fence = fence_for(line, 1)
    return f"{fence} {line} {fence}" if "`" in line or not line.strip() else f"{fence}{line}{fence}"


def fence_for(content: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", content))])


class ChangeWording:
    def __init__(self, prefixes: Prefixes) -> None:
        self.short = prefixes.shorten

    def term(self, term: Term) -> str:
        if is_blank(term):
            return "a blank node"
        is_bare = is_literal(term) and datatype(term) in (XSD.integer, XSD.decimal, XSD.boolean)
        return code(text(term) if is_bare else self.short(term))

    def terms(self, terms: Iterable[Term], conjunction: str = "and") -> str:
        return joined([*map(self.term, dict.fromkeys(terms))], conjunction, _LISTED)

    def target(self, target: Target) -> str:
        kind, term = target
        if kind == SH.target:
            return "Nodes that a query selects"
        start = {SH.targetSubjectsOf: "Uses of ", SH.targetObjectsOf: "Uses of ", SH.targetNode: "The node "}
        return start.get(kind, "") + self.term(term)

    def path(self, form: ShapesNormalForm, shape: Term) -> str:
        """A derived shape's path also lists the subproperties and inverses of the one that its axiom names."""
        path: Path = form.index.path(shape)
        if _is_derived(form):
            path = next(steps_in(path), SELF)
        return "" if path == SELF else code(spell(path, self.short))

    def phrase(self, form: ShapesNormalForm, constraint: Constraint, depth: int = _DEPTH) -> str:
        """What a constraint asks, as words that follow "must"."""
        shapes, (shape, parameter, value, component) = form.index.shapes, constraint
        members = form.index.members(constraint)
        if component not in SH:
            return f"meet {self.term(component)} with {self.term(parameter)} {self.term(value)}"
        if parameter in _PHRASES:
            return _PHRASES[parameter].format(self.term(value))
        if parameter in _BOUNDS:
            amount = f"{_BOUNDS[parameter]} {counted(constraint.number, 'value')}".replace("at most 0 ", "no ")
            kinds = (self._shape(form, one, depth - 1) for one in members)
            return f"have {amount}" + "".join(_that(kind, constraint.number > 1) for kind in kinds if kind != _ANYTHING)
        if parameter == SH.nodeKind:
            return "be " + joined([words for kind, words in _KINDS.items() if kind in NODE_KINDS[value]], "or")
        if parameter == SH.hasValue:
            return f"{'be' if form.path(shape) == SELF else 'include'} {self.term(value)}"
        if parameter == SH["in"]:
            return f"be {self.terms(shapes.items(value), 'or') or 'in an empty list'}"
        if parameter == SH.languageIn:
            return "be in the language " + joined([code(text(tag)) for tag in shapes.items(value)], "or", _LISTED)
        if parameter == SH.pattern:
            flags = "".join(f" with the flags {code(text(flags))}" for flags in shapes.objects(shape, SH.flags))
            return f"match {code(text(value))}{flags}"
        if parameter == SH.sparql:
            said = shapes.value(value, SH.message) or shapes.value(value, SH.select) or value
            return f"pass the SPARQL check {self.term(value) if is_iri(value) else code(' '.join(text(said).split()))}"
        if parameter == SH["or"] and _is_test(form, shape):
            return self._shape(form, members[0], depth)
        options = self.options(form, constraint, depth)
        if parameter == SH["not"]:
            return f"not {options[0]}"
        if parameter == SH.memberShape:
            return f"be a list whose members {options[0]}"
        if parameter == SH.xone:
            return f"do exactly one of these: {'; '.join(options[:_LISTED])}{'; ...' if options[_LISTED:] else ''}"
        return either(options, "or" if parameter == SH["or"] else "and")

    def options(self, form: ShapesNormalForm, constraint: Constraint, depth: int = _DEPTH) -> list[str]:
        """What each shape that a constraint refers to asks."""
        return [self._shape(form, member, depth - 1) for member in form.index.members(constraint)]

    def listed(self, form: ShapesNormalForm, constraint: Constraint) -> list[str] | None:
        """What a constraint that is a list allows."""
        shapes, parameter = form.index.shapes, constraint.parameter
        if parameter == SH["in"]:
            return [*map(self.term, shapes.items(constraint.value))]
        if parameter == SH.languageIn:
            return [f"the language {code(text(tag))}" for tag in shapes.items(constraint.value)]
        if parameter == SH.closed:
            return [f"the property {self.term(link)}" for link in sorted(allowed(form, constraint))]
        return None

    def _shape(self, form: ShapesNormalForm, shape: Term, depth: int) -> str:
        index = form.index
        if is_iri(shape) and not _is_test(form, shape):
            return f"conform to {self.term(shape)}"
        if depth < 0:
            return "conform to an unnamed shape"
        parts = [self.phrase(form, constraint, depth) for constraint in index.of(shape)]
        parts += [self._shape(form, inner, depth) for inner in index.shapes.objects(shape, SH.property)]
        path = self.path(form, shape)
        if path and parts:
            own = [part.replace(" value", f" {path} value", 1) for part in parts if part.startswith(_COUNTED)]
            own += [part.replace("include", f"have {path}", 1) for part in parts if part.startswith("include ")]
            each = [part for part in parts if not part.startswith((*_COUNTED, "include "))]
            parts = own + ([f"have {path}{_that(either(each, 'and'), many=False)}"] if each else [])
        return f"({either(parts, 'and')})" if len(parts) > 1 else "".join(parts) or _ANYTHING


def either(phrases: Sequence[str], conjunction: str) -> str:
    """Phrases in a list, with the words that they all start with said once."""
    phrases = list(dict.fromkeys(phrases))
    starts = ("be an instance of ", "be of type ", "conform to ", "be ", "")
    start = next(start for start in starts if all(phrase.startswith(start) for phrase in phrases))
    return start + joined([phrase.removeprefix(start) for phrase in phrases], conjunction, _LISTED)


def _that(phrase: str, many: bool) -> str:
    """A relative clause for one value, or for each of many."""
    verb, _, rest = phrase.partition(" ")
    said = {"be": "is", "have": "has", "conform": "conforms"}.get(verb, f"must {verb}")
    return f"{', each of which' if many else ' that'} {said} {rest}"


def _is_test(form: ShapesNormalForm, shape: Term) -> bool:
    """Whether it is a derived shape that tests for one class or datatype, which its first member names."""
    return shape.startswith(f"<{SHAPES_NAMESPACE}") and not form.index.targets.of(shape)


def _is_derived(form: ShapesNormalForm) -> bool:
    return next(iter(form.index.targets.shapes), "").startswith(f"<{SHAPES_NAMESPACE}")
