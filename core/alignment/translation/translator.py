"""Rewrites quads a piece at a time, and counts what became of each term."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cache
from itertools import product

from ...rdf.document import Dataset, Quad
from ...rdf.terms import Term, text
from ...rdf.vocabulary import is_built_in
from .direction import namespace_of
from .replacements import NO_MAPPING, Place, Replacements, place_of_object
from .report import KeptTerm, ReplacedTerm, Role, TranslationReport

_ROLES: dict[Place, Role] = {"class": "class", "link": "property", "attribute": "property"}
_MEMBERS = ("skos concept", "owl named individual")
# Of the terms with no mapping, so many are counted by name for each place.
_MOST_NAMED = 10_000


class Translator:
    """With `keep_original`, a triple that is rewritten is also written as it was."""

    def __init__(self, replacements: Replacements, keep_original: bool = False) -> None:
        self._replacements, self._keep_original = replacements, keep_original
        self._replace, self._place = cache(replacements.of), cache(place_of_object)
        self._destinations = {row.object for rows in replacements.rows.values() for row in rows}
        self._origins = set(map(namespace_of, replacements.rows))
        self._origin_starts = tuple(f"<{namespace}" for namespace in self._origins)
        self._arrived = set(map(namespace_of, self._destinations)) - self._origins
        self._uses: Counter[tuple[Term, Place]] = Counter()
        self._named: Counter[Place] = Counter()
        self._unnamed: Counter[Place] = Counter()
        self.read = self._changed = self._written = 0

    def translate(self, piece: Dataset) -> Dataset:
        uses: list[tuple[Term, Place]] = []
        quads = tuple(dict.fromkeys(self._rewritten(piece.quads, uses)))
        self._count(Counter(uses))
        self.read, self._written = self.read + len(piece.quads), self._written + len(quads)
        return replace(piece, quads=quads)

    def _rewritten(self, quads: tuple[Quad, ...], uses: list[tuple[Term, Place]]) -> Iterator[Quad]:
        mapped, use, place_after = self._replacements.rows, uses.append, self._place

        def terms(term: Term, place: Place) -> tuple[Term, ...]:
            return self._replace(term, place).terms if term in mapped else (term,)

        for quad in quads:
            s, p, o, graph = quad
            use((p, verb := "attribute" if o[0] == '"' else "link"))
            place = place_after(p)
            if o[0] == "<" and (place == "class" or o.startswith(self._origin_starts)):
                use((o, place))
            if s not in mapped and p not in mapped and o not in mapped:
                yield quad
                continue
            if s in mapped:
                use((s, "subject"))
            subjects, objects = terms(s, "subject"), terms(o, place)
            # What is said of two terms would be lost in a triple that links one of them to itself.
            if s != o and not set(subjects).isdisjoint(objects):
                subjects, objects = (s,), (o,)
            new = [(*triple, graph) for triple in product(subjects, terms(p, verb), objects)]
            if new != [quad]:
                self._changed += 1
                if self._keep_original:
                    yield quad
            yield from new  # pyright: ignore[reportReturnType]

    def _count(self, uses: Counter[tuple[Term, Place]]) -> None:
        for (term, place), count in uses.items():
            if (term, place) in self._uses or term in self._replacements.rows:
                self._uses[term, place] += count
            elif self._named[place] < _MOST_NAMED:
                self._uses[term, place], self._named[place] = count, self._named[place] + 1
            elif place in _ROLES:
                self._unnamed[place] += count

    def report(self, prefixes: Mapping[str, str]) -> TranslationReport:
        replaced: Counter[tuple[Term, Role, tuple[Term, ...], str]] = Counter()
        kept: Counter[tuple[Term, Role, str]] = Counter()
        listed = self._namespaces_of_values()
        for (term, place), count in self._uses.items():
            role, (terms, how) = _ROLES.get(place, "value"), self._replacements.of(term, place)
            if terms != (term,):
                replaced[term, role, terms, how] += count
            elif self._is_missed(term) and (how != NO_MAPPING or role != "value" or namespace_of(term) in listed):
                kept[term, role, how] += count
        unnamed = f"{self._unnamed.total():,} more uses of classes and properties with no mapping are not listed."
        return TranslationReport(
            into=sorted({namespace_of(term) for _, _, terms, _ in replaced for term in terms}),
            read=self.read,
            changed=self._changed,
            written=self._written,
            replaced=[
                ReplacedTerm(text(term), role, count, [*map(text, terms)], how)
                for (term, role, terms, how), count in replaced.most_common()
            ],
            untranslated=[KeptTerm(text(term), role, count, why) for (term, role, why), count in kept.most_common()],
            notes=[unnamed] if self._unnamed else [],
            prefixes=dict(prefixes),
        )

    def _is_missed(self, term: Term) -> bool:
        """Whether a term that stayed is neither of the destination's vocabulary nor of RDF and OWL themselves."""
        return not (term in self._destinations or is_built_in(term) or namespace_of(term) in self._arrived)

    def _namespaces_of_values(self) -> set[str]:
        """Those in which a value is expected to have a mapping. In any other, it is the data's own individual."""
        rows = self._replacements.rows
        found = {term for term, place in self._uses if place == "value" and term in rows}
        found.update(term for term, own in rows.items() if own[0].subject_type in _MEMBERS)
        return set(map(namespace_of, found))
