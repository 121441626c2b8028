"""Turn what a recipe writes for a value into a term of its property's datatype."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from ...rdf.literals import INTEGER_LIMITS, has_lexical_space, value_of, well_formed
from ...rdf.term_syntax import canonical
from ...rdf.terms import Term, datatype, is_iri, literal, local_name, text
from ...rdf.vocabulary import OWL, RDF, RDFS, XSD
from ...shapes.model import LITERAL
from ..solver.value_options import Need
from ..values.datatype_choice import DURATIONS, MOMENTS, NUMBERS, ORDERED
from ..values.scales import position
from .constraints import PropertyDemands
from .document import Written, shown, suggestion
from .names import RecipeNames, folded, written_iri

AS_IRI = "IRI"  # in place of a datatype
_INFERRED = (XSD.integer, XSD.decimal, XSD.double, XSD.date, XSD.dateTime, XSD.time, XSD.duration)
_TURTLE = re.compile(r'("(?:[^"\\]|\\.)*+")(?:(@[A-Za-z0-9-]+)|\^\^(\S+))', re.DOTALL)
_ANY_LITERAL = (RDFS.Literal, RDF.PlainLiteral)
_LONGEST_NUMBER = 100
_FORMS = {XSD.date: "2024-12-31", XSD.dateTime: "2024-12-31T09:30:00", XSD.decimal: "1234.5", XSD.duration: "P1DT2H"}


def inferred(lexical: str) -> Term | None:
    """A number, date, time or duration, by its spelling."""
    return next(
        (term for kind in _INFERRED if (term := _as(lexical, kind, is_stated=False)) and position(term) is not None),
        None,
    )


def _as(lexical: str, kind: Term, is_end: bool = False, is_stated: bool = True) -> Term | None:
    """A literal of a datatype. A date stands for its first second, or with `is_end` for its last.

    Where the datatype `is_stated`, and not guessed, 3.0 is an integer and 1.2E+03 a decimal.
    """
    if kind in ORDERED and len(lexical) > _LONGEST_NUMBER:
        return None
    if kind in (XSD.dateTime, XSD.dateTimeStamp):
        if re.fullmatch(r"\d{4}-\d\d-\d\d", lexical):
            lexical += "T23:59:59" if is_end else "T00:00:00"
        lexical = re.sub(r"(?<=\d)[ T](\d\d:\d\d)(:\d\d)?", lambda m: f"T{m[1]}{m[2] or ':00'}", lexical, count=1)
        lexical += "Z" if kind == XSD.dateTimeStamp and not well_formed(literal(lexical, kind)) else ""
    elif kind == XSD.boolean:
        lexical = lexical.lower()
    elif is_stated and (kind in INTEGER_LIMITS or kind == XSD.decimal):
        lexical = (
            f"{Decimal(lexical):f}" if re.fullmatch(r"[+-]?[0-9]+\.?[0-9]*[eE][+-]?[0-9]{1,2}", lexical) else lexical
        )
        lexical = re.sub(r"(?<=\d)\.0*$", "", lexical) if kind in INTEGER_LIMITS else lexical
    term = literal(lexical, XSD.decimal if kind == OWL.real else kind)
    return term if well_formed(term) else None


@dataclass(frozen=True)
class ValueReader:
    """Reads the values of one property of one group. `kind` and `language` are what the recipe states, if anything."""

    names: RecipeNames
    demands: PropertyDemands
    languages: Sequence[str] = ()  # the recipe's
    kind: Term | None = None
    language: str | None = None

    @property
    def property_name(self) -> str:
        return self.names.prefixes.shorten(self.demands.step.predicate)

    @property
    def datatypes(self) -> list[Term]:
        """Those that the recipe or the shapes name, the preferred first."""
        named = [self.kind] if self.kind else [kind for need in self.demands.expected for kind in need.datatypes or ()]
        return [kind for kind in dict.fromkeys(named) if kind not in _ANY_LITERAL]

    def value(self, written: Written) -> Term:
        """A term that the shapes allow. Raises InputError if the text can be read as none."""
        readings = []
        for term in self._readings(written.text("a value"), written.quoted):
            if self.demands.against(term) is None:
                return term
            readings.append(term)
        origin = self.demands.against(readings[0]) if readings else self.demands.origin
        raise written.error(
            f"{self.property_name} cannot be {shown(written.text())}{self._wanted(written.text(), readings)}"
            + (f" The constraint: {origin}" if origin else "")
        )

    def _wanted(self, lexical: str, readings: list[Term]) -> str:
        short = self.names.prefixes.shorten
        if listed := [value for need in self.demands.needs for value in need.among or ()]:
            spelt = {folded(_name(value)): short(value) for value in listed}
            return f".{suggestion(folded(lexical), spelt) or ' It takes ' + ', '.join(map(short, listed[:8])) + '.'}"
        if not readings and (kinds := self.datatypes):
            form = f", written like {_FORMS[kinds[0]]}" if kinds[0] in _FORMS else ""
            return f": it takes {' or '.join(map(short, kinds[:4]))}{form}."
        if not readings and not self.demands.takes_literals:
            known = {folded(local_name(term)): short(term) for term in sorted(self.names.individuals.terms)}
            return f": it takes an IRI.{suggestion(folded(lexical), known)}"
        return "."

    def _readings(self, lexical: str, quoted: bool) -> Iterator[Term]:
        address = written_iri(lexical, self.names.prefixes)
        if found := _TURTLE.fullmatch(lexical):
            kind = found[3] and written_iri(found[3], self.names.prefixes)
            term = canonical(f"{found[1]}{found[2] or f'^^{kind}'}")
            yield from [term] if term and well_formed(term) else []
        elif self.kind == AS_IRI or (address and lexical.startswith("<") and self.demands.takes_iris):
            yield from filter(None, [address])
        elif self.language:
            yield literal(lexical, language=self.language)
        elif self.kind:
            yield from filter(None, [self._literal(lexical, quoted, self.kind, None)])
        else:
            for need in self.demands.expected:
                yield from self._readings_for(need, lexical, quoted, address)

    def _readings_for(self, need: Need, lexical: str, quoted: bool, address: Term | None) -> Iterator[Term]:
        if need.among is not None:
            number = inferred(lexical)
            yield from (value for value in need.among if value == address or _name(value) == lexical)
            yield from (value for value in need.among if number and value_of(value) == value_of(number))
            yield from (value for value in need.among if value == _as(lexical, XSD.boolean))
            yield from (value for value in self.names.individuals.matches(lexical) if value in need.among)
            return
        if address and need.kinds - {LITERAL}:
            yield address
        if LITERAL in need.kinds:
            kinds = need.datatypes or (RDFS.Literal,)
            yield from filter(None, (self._literal(lexical, quoted, kind, need) for kind in kinds))
        elif len(found := self.names.individuals.matches(lexical)) == 1:
            yield found[0]

    def _literal(self, lexical: str, quoted: bool, kind: Term, need: Need | None) -> Term | None:
        if kind == RDF.langString:
            allowed = [tag for tag in (need and need.languages) or () if tag != "*"]
            wanted = [tag for tag in self.languages if not allowed or tag.partition("-")[0] in allowed]
            return literal(lexical, language=(*wanted, *allowed, "en")[0])
        if kind not in _ANY_LITERAL:
            return _as(lexical, kind)
        is_text = quoted and not (need and (need.lows or need.highs))
        flag = _as(lexical, XSD.boolean) if lexical.lower() in ("true", "false") else None
        is_code = re.fullmatch(r"0\d+|\+\d+", lexical)  # a postcode or a phone number
        return literal(lexical) if is_text or is_code else flag or inferred(lexical) or literal(lexical)

    def scale(self, points: Sequence[Written]) -> tuple[Term, Term]:
        """The datatype of the values that these bounds describe, and the datatype in which to read the bounds."""
        terms = [inferred(point.text("a number or a date").replace(" ", "T")) for point in points]
        spelt = [datatype(term) for term in terms if term]
        widest = max(spelt, key=_INFERRED.index, default=None)
        ordered = [kind for kind in self.datatypes if kind in ORDERED or kind == OWL.real]
        fitting = [kind for kind in ordered if all(_as(point.text(), kind) for point in points)]
        if ordered:
            kind = widest if widest in fitting else (fitting or ordered)[0]
            return (XSD.decimal, XSD.decimal) if kind == OWL.real else (kind, kind)
        if len(spelt) < len(points) or widest is None:
            wrong = points[terms.index(None)]
            raise wrong.error(f"expected a number, a date or a time, but found {shown(wrong.text())}.")
        others = [kind for kind in self.datatypes if kind == XSD.string or not has_lexical_space(kind)]
        others = [kind for kind in others if kind not in (RDF.langString, AS_IRI)]
        if (self.datatypes and not others) or not self.demands.takes_literals:
            origin = f" The constraint: {self.demands.origin}" if self.demands.origin else ""
            raise points[0].error(f"{self.property_name} takes no numbers or dates.{origin}")
        return (others or [widest])[0], widest

    def point(self, written: Written, kind: Term, is_end: bool = False) -> Term:
        term = _as(written.text("a number or a date"), kind, is_end)
        if term is None or position(term) is None:
            form = f", written like {_FORMS[kind]}" if kind in _FORMS else ""
            short = self.names.prefixes.shorten(kind)
            raise written.error(f"{self.property_name} takes {short}{form}, and {shown(written.text())} is none.")
        return term

    def distance(self, written: Written, kind: Term | None) -> Term:
        """How far apart two values of a datatype are: a number between numbers, and a duration between dates."""
        term = inferred(written.text("a number or a duration"))
        wanted = DURATIONS if kind in MOMENTS | DURATIONS else NUMBERS if kind in NUMBERS else DURATIONS | NUMBERS
        if term is None or datatype(term) not in wanted or (position(term) or 0) < 0:
            what = "a number" if wanted == NUMBERS else "a duration, such as P3D or PT10M,"
            raise written.error(f"expected {what} that is not negative, but found {shown(written.text())}.")
        return term


def _name(value: Term) -> str:
    return local_name(value) if is_iri(value) else text(value)
