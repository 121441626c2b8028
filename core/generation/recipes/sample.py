"""Learn a recipe from a sample of real data, and say where the shapes make it differ from the sample."""

from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from ...errors import InputError
from ...rdf.graph import Graph
from ...rdf.paths import Step
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, is_blank, is_iri, is_literal, language, text
from ...rdf.traversal import grouped
from ...rdf.vocabulary import OWL, RDF, RDFS, is_built_in
from ...shapes.model import Shape
from ...shapes.schema import Schema
from ..solver.clash import Unsatisfiable
from ..solver.value_options import options
from .constraints import GroupConstraints, PropertyDemands, Types, may_be
from .document import Written
from .drafts import RecipeDraft, Trial, finished
from .model import ClassRecipe, GroupKey, LinkTargets, PropertyRecipe, Recipe
from .names import RecipeNames
from .observed import ObservedGroup, fan_out, group_keys, observe, share
from .sample_links import GroupProperty, fold_inverses, owned_links, zipf_exponent
from .sample_relations import with_relations
from .sample_values import Owned, Rarity, as_numbers, learn_values
from .text_formats import RARE
from .typed_values import ValueReader
from .writer import Remarks

_OF_DATA = (OWL.NamedIndividual, OWL.Thing, RDFS.Resource, RDF.Statement, RDF.Bag, RDF.Seq, RDF.Alt)
_HEADER = (
    "Learned from a sample of {nodes:,} nodes. With --triples, the counts are proportions. A property that is "
    "given no source of values gets made-up ones.",
    f"No text or IRI that fewer than {RARE} of its nodes have is here. That is not differential privacy: read this "
    "file before you share it.",
)


def learn_recipe(
    sample: Graph, prefixes: Mapping[str, str], schema: Schema, name: str = "the sample", trial: Trial | None = None
) -> RecipeDraft:
    return _Learner(sample, prefixes, schema, name).draft(trial)


def _is_data(node: Term, sample: Graph, schema: Schema) -> bool:
    """Not so a class, an axiom, a cell of a list, or one of the input's own individuals."""
    about = sample.about(node)
    types = about.get(RDF.type, ())
    is_term = bool(types) and all(is_built_in(cls) and cls not in _OF_DATA for cls in types)
    is_term |= RDF.first in about or RDFS.subClassOf in about
    return not is_term and not (is_iri(node) and RDF.type in schema.graph.about(node))


class _Learner:
    def __init__(self, sample: Graph, prefixes: Mapping[str, str], schema: Schema, name: str) -> None:
        self.schema, self.constraints = schema, GroupConstraints(schema)
        own = schema.prefixes.namespaces
        self.prefixes = Prefixes(own | {key: space for key, space in prefixes.items() if key not in own})
        self.names, self.short = RecipeNames(schema, self.prefixes), self.prefixes.shorten
        nodes = [node for node in sample.all_subjects() if _is_data(node, sample, schema)]
        self.groups = observe(sample, nodes, schema.contract.taxonomy)
        if not self.groups:
            raise InputError("has no instances to learn from. Give the ontology before --sample, and data after.", name)
        self.classes = {cls for group in self.groups.values() for cls in group.types}
        self.nodes, self.triples = len(nodes), len(sample)
        self.rarity = Rarity(sample, schema.graph)
        self.remarks = Remarks([line.format(nodes=len(nodes)) for line in _HEADER])
        self.differences: list[str] = []
        tags = Counter(filter(None, (language(value) for _, _, value in sample)))
        self.languages = tuple(
            sorted((tag for tag in tags if 5 * tags[tag] >= max(tags.values())), key=lambda tag: (-tags[tag], tag))
        )
        self.has_translations = False
        for key in list(self.groups):
            self._settle_types(key)
        self.keys = group_keys(self.groups)

    def differs(self, key: GroupKey, predicate: Term | None, how: str, origin: str) -> None:
        name = self.short(key) if key.startswith("<") else key
        said = f"{how} ({origin})" if origin else how
        self.differences.append(f"{f'{self.short(predicate)} of ' if predicate else ''}{name}: {said}")
        before = self.remarks.beside.get((key, predicate))
        self.remarks.beside[key, predicate] = f"{before}; {how}" if before else f"Unlike the sample: {how}"

    def _clash(self, types: Types) -> str | None:
        try:
            shapes = self.constraints.facts(types).shapes
        except Unsatisfiable as clash:
            return "; ".join(clash.axioms[:2])
        return next((f"{shape.origin} lists all members" for shape in shapes if shape.among is not None), None)

    def _settle_types(self, key: GroupKey) -> None:
        group, kept = self.groups[key], ()
        for cls in group.types:
            if origin := self._clash((*kept, cls)):
                self.differs(key, None, f"no node is made a {self.short(cls)}", origin)
            else:
                kept = (*kept, cls)
        if kept[:1] == group.types[:1]:
            group.types = kept
        else:
            del self.groups[key]

    def _widen(self, key: GroupKey, shape: Shape, origin: str, links: int) -> None:
        """Give a group the classes that a link needs, unless leaving the links out stays closer to the sample."""
        group = self.groups[key]
        has = self.constraints.facts(group.types).classes
        ways = [] if may_be(has, shape) else [[c for c in need.classes if c not in has] for need in options([shape])]
        for added in sorted(filter(None, ways), key=lambda way: not self.classes.isdisjoint(way)):
            is_cheap = self.classes.isdisjoint(added) or len(group.nodes) / self.nodes <= links / self.triples
            if is_cheap and not self._clash((*group.types, *added)):
                group.types = (*(cls for cls in group.types if cls != RDFS.Resource), *added)
                self.differs(key, None, f"each is also a {' and a '.join(map(self.short, added))}", origin)
                return

    def demands(self, key: GroupKey, predicate: Term) -> PropertyDemands:
        return self.constraints.of(self.groups[key].types, Step(predicate))

    def draft(self, trial: Trial | None) -> RecipeDraft:
        for key, group in self.groups.items():
            for predicate, by_node in group.values.items():
                values = [value for some in by_node.values() for value in some]
                for shape in self.demands(key, predicate).on_subjects:
                    self._widen(key, shape, shape.origin, len(values))
                for target, links in Counter(self.keys[value] for value in values if value in self.keys).items():
                    for shape, origin in self.demands(key, predicate).on_values:
                        self._widen(target, shape, origin, links)
        self._note_missing()
        for key, group in self.groups.items():
            group.values = {p: kept for p, by_node in group.values.items() if (kept := self._allowed(key, p, by_node))}
        inverses = fold_inverses(self.groups, self.keys)
        links = {
            (key, p): targets
            for key, group in self.groups.items()
            for p, by_node in group.values.items()
            for values in [[value for some in by_node.values() for value in some]]
            if 2 * len(targets := [value for value in values if value in self.keys]) > len(values)
        }
        owned = owned_links(self.groups, links)
        parts = {self.keys[target] for link in owned for target in links[link]}
        classes = {}
        for key, group in self.groups.items():
            rules = {
                p: PropertyRecipe(
                    **self._amount(key, p, is_folded=p in inverses.values())
                    | (self._link((key, p), links, owned, inverses) if (key, p) in links else self._values(key, p))
                )
                for p in group.values
            }
            classes[key] = ClassRecipe(
                cls=group.types[0],
                also=group.types[1:],
                count=None if key in parts else len(group.nodes),
                closed=True,
                blank=all(map(is_blank, group.nodes)),
                properties=with_relations(rules, group),
            )
        languages = self.languages if self.has_translations else ()
        recipe = Recipe(prefixes=self.prefixes.namespaces, languages=languages, classes=classes)
        return finished(recipe, self.schema, self.remarks, self.differences, trial)

    def _note_missing(self) -> None:
        """One line for each required property, however many groups lack it."""
        links = ((p, by_node) for group in self.groups.values() for p, by_node in group.values.items())
        incoming = {(self.keys.get(v), p) for p, by_node in links for values in by_node.values() for v in values}
        lacking = grouped(
            (predicate, key)
            for key, group in self.groups.items()
            for predicate in self.constraints.predicates(group.types)
            if self.demands(key, predicate).least[0]
            and not any(
                (key, step.predicate) in incoming if step.inverse else step.predicate in group.values
                for step in self.schema.contract.roles.implying(Step(predicate))
            )
        )
        for predicate, (key, *others) in lacking.items():
            more = f", and so do {len(others)} more classes" if others else ""
            how = f"each gets {self.short(predicate)}, which none has{more}"
            self.differs(key, None, how, self.demands(key, predicate).least[1])

    def _allowed(self, key: GroupKey, predicate: Term, by_node: dict[Term, list[Term]]) -> dict[Term, list[Term]]:
        """The values less the links that the shapes rule out. Empty if they rule the property out."""
        demands, has = self.demands(key, predicate), self.constraints.facts(self.groups[key].types).classes
        origins = [shape.origin for shape in demands.on_subjects if not may_be(has, shape)]
        if origins := origins or ([demands.most[1]] if demands.most and not demands.most[0] else []):
            self.differs(key, None, f"{self.short(predicate)} is left out", origins[0])
            return {}
        targets = sorted({self.keys[value] for values in by_node.values() for value in values if value in self.keys})
        refused = set()
        for target in targets:
            if origin := demands.against_target(self.constraints.facts(self.groups[target].types).classes):
                refused.add(target)
                self.differs(key, predicate, f"does not lead to {self.short(self.groups[target].types[0])}", origin)
        kept = {
            node: [value for value in values if self.keys.get(value) not in refused] for node, values in by_node.items()
        }
        return {node: values for node, values in kept.items() if values}

    def _amount(self, key: GroupKey, predicate: Term, is_folded: bool) -> dict[str, Any]:
        group, demands = self.groups[key], self.demands(key, predicate)
        sizes = [len(values) for values in group.values[predicate].values()]
        least, origin = demands.least
        if least and not is_folded and len(self.schema.contract.roles.implying(Step(predicate))) == 1:
            sizes += [0] * (len(group.nodes) - len(sizes))
            if short := sum(size < least for size in sizes):
                self.differs(key, predicate, f"each gets at least {least}, which {short:,} lack", origin)
                sizes = [max(size, least) for size in sizes]
        if demands.most and (long := sum(size > demands.most[0] for size in sizes)):
            self.differs(
                key, predicate, f"each gets at most {demands.most[0]}, and {long:,} have more", demands.most[1]
            )
            sizes = [min(size, demands.most[0]) for size in sizes]
        return {"count": None if set(sizes) == {1} else fan_out(sizes), "presence": share(len(sizes), len(group.nodes))}

    def _link(
        self,
        link: GroupProperty,
        links: Mapping[GroupProperty, list[Term]],
        owned: set[GroupProperty],
        inverses: Mapping[GroupProperty, Term],
    ) -> dict[str, Any]:
        to = Counter(self.keys[target] for target in links[link])
        usual = to.most_common(1)[0][0]
        degrees = Counter(target for target in links[link] if self.keys[target] == usual).values()
        skew = None if link in owned else zipf_exponent(degrees, len(self.groups[usual].nodes))
        return {
            "source": LinkTargets(to=dict(to.most_common()), owned=link in owned, skew=skew, inverse=inverses.get(link))
        }

    def _values(self, key: GroupKey, predicate: Term) -> dict[str, Any]:
        demands = self.demands(key, predicate)
        own = self._plain_values(self.groups[key], predicate)
        # A small group borrows its numbers and dates from the others that have the property.
        others = (pair for group in self.groups.values() for pair in self._plain_values(group, predicate))
        values = list(others) if len(self.groups[key].values[predicate]) < RARE and own and as_numbers(own) else own
        fitted = {value: self._fitted(value, demands) for value in {value for _, value in values}}
        if changed := [value for _, value in own if fitted[value] != value]:
            origin = demands.against(changed[0]) or ""
            verb = "are written in another form" if all(fitted[value] for value in changed) else "are not imitated"
            self.differs(key, predicate, f"{len(changed):,} of {len(own):,} values {verb}", origin)
        kept = [(node, term) for node, value in values if (term := fitted[value])]
        found = learn_values(kept, self.rarity, predicate) if kept else {}
        return found | self._translations(kept, demands) if found.get("language") and not found.get("source") else found

    def _translations(self, values: list[Owned], demands: PropertyDemands) -> dict[str, Any]:
        """A made-up text is in each of the sample's languages if its own are. Else they are all in the usual one."""
        tags = grouped((node, language(value)) for node, value in values).values()
        is_unique = sum(len(set(some)) for some in tags) >= 0.9 * len(values)
        if is_unique and len(self.languages) > 1 and len(values) >= 0.8 * len(self.languages) * len(tags):
            self.has_translations = True
            return {"datatype": RDF.langString, "language": None, "count": None}
        return {"count": None} if any(prop.unique_language for prop in demands.constraints) else {}

    def _plain_values(self, group: ObservedGroup, predicate: Term) -> list[Owned]:
        pairs = ((node, value) for node, values in group.values.get(predicate, {}).items() for value in values)
        return [(node, value) for node, value in pairs if value not in self.keys and not is_blank(value)]

    def _fitted(self, value: Term, demands: PropertyDemands) -> Term | None:
        """The value, or the same text in a form that the shapes allow: a date for a string, or an IRI for its text."""
        if demands.against(value) is None:
            return value
        texts = [text(value), text(value)[:10]] if is_literal(value) and "dateTime" in value[-20:] else [text(value)]
        for one in texts:
            with suppress(InputError):
                return ValueReader(self.names, demands).value(Written(one, ""))
        return None
