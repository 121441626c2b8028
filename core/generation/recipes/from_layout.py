"""Describe a small run as a recipe: one to start from, or one that keeps what a model decided."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cmp_to_key
from typing import Any

from ...rdf.graph import Graph
from ...rdf.literals import compare
from ...rdf.paths import Step
from ...rdf.terms import Term, Triple, datatype, is_blank, is_literal, language, local_name, text
from ...rdf.vocabulary import RDF, RDFS, XSD
from ..agents.vocabulary_text import gist
from ..job import Job, Options
from ..solver.evidence import LinkReason, Strength
from ..values.datatype_choice import ORDERED
from ..values.kinds import kind_of
from .constraints import GroupConstraints, PropertyDemands
from .drafts import RecipeDraft, Trial, finished
from .model import (
    Between,
    ClassRecipe,
    CountRange,
    GroupKey,
    LinkTargets,
    NamedInstance,
    PropertyRecipe,
    Recipe,
    TextPattern,
)
from .observed import ObservedGroup, group_keys, observe, share, unused
from .writer import Remarks

_STARTING_SCALE = 5
_FEW_NODES = 400  # a larger layout is not scaled up
_MOST_SUGGESTED = 6
_STARTING_HEADER = (
    "A recipe to start from. It builds as it stands, with `owlsmith generate --recipe`.",
    "Change what you care about. Whatever you delete is decided as without a recipe. A property with {} is on every "
    "node, with a made-up value. It may have keys such as these:",
    "count: 1..5 | presence: 0.3 | when: '?status = \"shipped\"'",
    "to: {ex:Book: 3, ex:Film: 1} | owned: true | skew: 1.1",
    "values: {open: 2, shipped: 7} | between: [1, 6] | normal: [20, 4] | faker: name | pattern: '[A-Z]{2}-[0-9]{4}'",
    "after: ex:ordered, by: [P1D, P5D] | series: {start, every, per} | walk: {start, step, per}",
    "expression: '?quantity * ?unitPrice'",
)
_SAVED_HEADER = "What one run decided. `owlsmith generate --recipe` builds it again, with no model."
_SAVED_INSTANCES = (
    "The instances are that run's data. With --triples, or higher counts, the classes add more like them."
)
_IDENTIFYING = re.compile(r"@|://|\d{4}")


def starting_recipe(job: Job, trial: Trial) -> RecipeDraft:
    """The solver's own small scenario, with comments on what each property is and why a link is there."""
    described = _Description(job, job.graph(job.described), with_untyped=False)
    scale = _STARTING_SCALE if len(described.keys) <= _FEW_NODES else 1
    remarks, classes = Remarks([*_STARTING_HEADER]), {}
    for key, group in described.groups.items():
        classes[key] = described.group(key, names_targets=False).model_copy(update={"count": scale * len(group.nodes)})
        remarks.beside[key, None] = described.meaning(group.types[0])
        remarks.beside |= {(key, p): described.remark(group, p) for p in classes[key].properties}
        for predicate, rule, why in described.unused(key):
            remarks.suggested.setdefault(key, {})[predicate] = rule
            remarks.beside[key, predicate] = why
    # Where the shapes leave too little room, less is said: no links, then no counts, then no properties at all.
    unlinked = {(key, p) for key, group in classes.items() for p in group.properties if described.is_link(key, p)}
    unsaid = {(key, p) for key, group in classes.items() for p in group.properties}
    suggested, draft = remarks.suggested, None
    for off, has_counts, tries in ((set(), True, 2), (unlinked, True, 2), (unlinked, False, 0), (unsaid, False, 0)):
        groups, remarks.suggested = {}, {}
        for key, group in classes.items():
            kept = {p: rule for p, rule in group.properties.items() if (key, p) not in off}
            groups[key] = group.model_copy(update={"properties": kept, "count": group.count if has_counts else None})
            remarks.suggested[key] = {p: rule for p, rule in group.properties.items() if p not in kept}
            remarks.suggested[key] |= suggested.get(key, {})
        recipe = Recipe(prefixes=job.schema.prefixes.namespaces, classes=groups, others=not (has_counts and groups))
        if (draft := finished(recipe, job.schema, remarks, trial=trial, tries=tries)).builds:
            return replace(draft, notes=())  # nobody asked for what was left out
    assert draft
    return draft


def saved_recipe(job: Job, data: Graph, authored: Collection[Triple], locale: str, larger: Trial) -> RecipeDraft:
    """The run's data as named instances, and classes that make more. `authored` are the triples that a model wrote.

    `larger` tries the recipe at a larger size.
    """
    described, plan = _Description(job, data, with_untyped=True), job.plan
    by_model = {*authored, *described.labels_of_plan()}
    recipe = Recipe(
        prefixes=job.prefixes.namespaces,
        languages=tuple(filter(None, (plan.language, *plan.further_languages))),
        locale=None if locale == Options.locale else locale,
        story=plan.story,
        cast=tuple(plan.cast),
        classes={key: described.repeating(key, by_model) for key in described.groups},
        instances=tuple(described.instances()),
    )
    draft = finished(recipe, job.schema, Remarks([_SAVED_HEADER, _SAVED_INSTANCES]), trial=larger)
    if draft.builds:
        return draft
    warning = f"The saved recipe could not be made to build at a larger size. {draft.notes[-1]}"
    return replace(finished(recipe, job.schema, Remarks([_SAVED_HEADER, warning])), notes=(warning,), builds=False)


def _why(reason: LinkReason) -> str:
    """A domain and a range go without saying."""
    return "" if reason.strength == Strength.DECLARED else reason.why


def built_recipe(job: Job, locale: str) -> RecipeDraft:
    """The recipe that a bulk run built, with its tables, counts and a model's texts in it."""
    assert job.recipe, "a bulk run always has one"
    recipe = job.recipe.model_copy(update={"locale": None if locale == Options.locale else locale})
    return finished(recipe, job.schema, Remarks([_SAVED_HEADER]))


class _Description:
    def __init__(self, job: Job, data: Graph, with_untyped: bool) -> None:
        self.job, self.data, self.short = job, data, job.prefixes.shorten
        self.constraints = GroupConstraints(job.schema)
        new = (node for node, facts in job.layout.working.nodes.items() if facts.role == "new" and data.about(node))
        groups = observe(data, new, job.schema.contract.taxonomy)
        # What is asked of a node with no class depends on the link to it, so the solver makes any further one.
        self.untyped = {key for key, group in groups.items() if group.types == (RDFS.Resource,)}
        groups = {key: group for key, group in groups.items() if with_untyped or key not in self.untyped}
        self.groups = dict(sorted(groups.items(), key=lambda entry: (self.short(entry[1].types[0]), entry[0])))
        self.keys = group_keys(self.groups)
        self.uses = Counter(p for _, p, _ in data)

    def demands(self, group: ObservedGroup, predicate: Term) -> PropertyDemands:
        return self.constraints.of(group.types, Step(predicate))

    def group(self, key: GroupKey, names_targets: bool) -> ClassRecipe:
        """Without `names_targets`, where a required link leads is left to the solver."""
        group = self.groups[key]
        # Shares that are drawn apart could give a node none of the alternatives that its shapes ask for.
        choices = self.constraints.alternatives(group.types)
        said = [p for p, by_node in group.values.items() if p not in choices or len(by_node) == len(group.nodes)]
        return ClassRecipe(
            cls=group.types[0],
            also=group.types[1:],
            count=len(group.nodes),
            blank=all(map(is_blank, group.nodes)),
            properties={p: self._rule(group, p, names_targets) for p in said if not self._is_said_backwards(p)},
        )

    def _is_said_backwards(self, predicate: Term) -> bool:
        """Of a property and its inverse, only the one that the data uses more describes their links."""
        roles = self.job.schema.contract.roles
        inverses = {step.predicate for step in roles.implied(Step(predicate)) if step.inverse}
        inverses &= {step.predicate for step in roles.implying(Step(predicate)) if step.inverse}
        return any((self.uses[other], other) > (self.uses[predicate], predicate) for other in inverses)

    def _rule(self, group: ObservedGroup, predicate: Term, names_targets: bool) -> PropertyRecipe:
        by_node, demands = group.values[predicate], self.demands(group, predicate)
        sizes = [len(values) for values in by_node.values()]
        values = [value for some in by_node.values() for value in some]
        # Where the shapes ask for values of several kinds, one list of targets could not say which is which.
        is_plain = all(value in self.keys and self.keys[value] not in self.untyped for value in values)
        is_plain = (
            is_plain and len(demands.expected) <= len(demands.needs) + 1 and (names_targets or not demands.least[0])
        )
        targets = LinkTargets(to=dict(Counter(self.keys[value] for value in values))) if is_plain else None
        count = None if max(sizes) <= max(demands.least[0], 1) else (CountRange(min(sizes), max(sizes)),)
        tags = set(map(language, values))
        tag = tags.pop() if names_targets and len(tags) == 1 else None
        return PropertyRecipe(count=count, presence=share(len(sizes), len(group.nodes)), source=targets, language=tag)

    def is_link(self, key: GroupKey, predicate: Term) -> bool:
        return any(self.data.about(value) for values in self.groups[key].values[predicate].values() for value in values)

    def meaning(self, term: Term) -> str:
        ontology = self.job.hints.ontology
        label = "" if ontology.names_in_iri(term) else ontology.label(term)
        return ". ".join(filter(None, (label, gist(ontology.definition(term), 90))))

    def remark(self, group: ObservedGroup, predicate: Term) -> str:
        """What the shapes allow, and an example or the reason for a link."""
        demands, ontology = self.demands(group, predicate), self.job.hints.ontology
        example = next(iter(group.values[predicate].values()))[0]
        said = [] if ontology.names_in_iri(predicate) else [ontology.label(predicate)]
        said += ["required"] if demands.least[0] else []
        said += [f"at most {demands.most[0]}"] if demands.most else []
        if listed := [self.short(value) for need in demands.needs for value in need.among or ()]:
            said.append(f"one of {', '.join(listed[:8])}{', ...' if len(listed) > 8 else ''}")
        elif example in self.keys:
            reason = self.job.layout.evidence.of(group.types[0], Step(predicate), self._class_of(example))
            target = f"links to {self.short(self._class_of(example))}{'' if reason.supports else ', by a guess'}"
            said.append(target if demands.least[0] else _why(reason))
        elif is_literal(example):
            kind = "" if datatype(example) in (XSD.string, RDF.langString) else f"{self.short(datatype(example))} "
            said.append(f"{kind}such as {text(example)[:40]}")
        elif not is_blank(example):
            said.append(f"such as {self.short(example)}")
        return "; ".join(filter(None, said))

    def _class_of(self, node: Term) -> Term:
        return self.groups[self.keys[node]].types[0]

    def unused(self, key: GroupKey) -> Iterator[tuple[Term, PropertyRecipe, str]]:
        """The properties that a group may have besides, as lines to switch on."""
        group, hints = self.groups[key], self.job.hints
        has = self.constraints.facts(group.types).classes
        declared = (p for p in self.job.scope.properties if any(cls in has for cls in hints.expected(p, "domain")))
        others = (p for p in dict.fromkeys((*self.constraints.predicates(group.types), *declared)))
        others = [
            p
            for p in others
            if p not in group.values and not self._is_said_backwards(p) and (self.demands(group, p).most or (1,))[0]
        ]
        for predicate in others[:_MOST_SUGGESTED]:
            targets = self.job.layout.evidence.targets(group.types[0], Step(predicate))
            target = next((cls for cls in targets if cls in self.groups), None)
            rule = PropertyRecipe(presence=0.5, source=LinkTargets(to={target: 1}) if target else None)
            yield predicate, rule, (_why(targets[target]) if target else "") or self.meaning(predicate)

    def labels_of_plan(self) -> Iterator[Triple]:
        for node, thing in self.job.things.items():
            yield from (triple for triple in self.data.triples(node) if text(triple[2]) == thing.label)

    def repeating(self, key: GroupKey, by_model: Collection[Triple]) -> ClassRecipe:
        """A group whose further nodes have the model's values. Those of one node stay together, as a row."""
        group, found = self.groups[key], self.group(key, names_targets=True)
        if key in self.untyped:
            return ClassRecipe(cls=found.cls, blank=found.blank, closed=True)
        subject = self.job.describer.subject(group.nodes[0])
        is_person = kind_of(subject.classes).family == "person"
        kept = [p for p in group.values if self._repeats(group, p, by_model, is_person)]
        ordered = [p for p in kept if self._range(group, p)]
        # Two numbers or dates may have an order or a sum between them, which only their row keeps.
        ranges = {p: self._range(group, p) for p in ordered} if len(ordered) == 1 else {}
        columns = [p for p in kept if p not in ranges]
        ranges |= {p: self._codes(group, p) for p in group.values if p not in kept}
        rows = [{p: tuple(group.values[p].get(node, ())) for p in columns} for node in group.nodes] if columns else []
        properties = {
            p: rule.model_copy(update=ranges.get(p) or {}) for p, rule in found.properties.items() if p not in columns
        }
        return found.model_copy(update={"closed": True, "rows": tuple(rows), "properties": properties})

    def _repeats(self, group: ObservedGroup, predicate: Term, by_model: Collection[Triple], is_person: bool) -> bool:
        """People's names, codes and keys are made anew for each further node."""
        pairs = [(node, value) for node, values in group.values[predicate].items() for value in values]
        if any(value in self.keys or is_blank(value) for _, value in pairs):
            return False
        specs = (spec for node, _ in pairs for spec in self.job.layout.working.about(node).get(predicate, {}).values())
        made_up = [spec for spec in specs if spec]
        if any(spec.unique for spec in made_up):
            return False
        if not made_up:  # given IRIs and listed values, which were chosen to suit the node
            return bool(by_model)
        texts = [text(value) for _, value in pairs if not is_literal(value) or datatype(value) not in ORDERED]
        is_code = any(_IDENTIFYING.search(one) and " " not in one for one in texts)
        is_name = is_person and re.search("name|label", made_up[0].name or local_name(predicate), re.IGNORECASE)
        return not (is_code or is_name) and any((node, predicate, value) in by_model for node, value in pairs)

    def _codes(self, group: ObservedGroup, predicate: Term) -> dict[str, Any]:
        """A key's format. Left to the solver, further codes would count up from one that an instance has."""
        node, (value, *_) = next(iter(group.values[predicate].items()))
        specs = self.job.layout.working.about(node).get(predicate, {}).values()
        is_free = any(spec and spec.unique and not spec.patterns for spec in specs)
        if not (is_free and value[-1] == '"' and re.fullmatch(r"[A-Za-z -]*[0-9]{4,9}", text(value))):
            return {}
        return {"source": TextPattern(regex=re.sub(r"[0-9]+", lambda run: f"[0-9]{{{len(run[0])}}}", text(value)))}

    def _range(self, group: ObservedGroup, predicate: Term) -> dict[str, Any]:
        values = [value for some in group.values[predicate].values() for value in some]
        if not all(is_literal(v) and datatype(v) in ORDERED and compare(v, values[0]) is not None for v in values):
            return {}
        values.sort(key=cmp_to_key(lambda a, b: compare(a, b) or 0))
        is_listed = any(need.among for need in self.demands(group, predicate).needs)
        return {} if is_listed else {"source": Between(low=values[0], high=values[-1]), "datatype": datatype(values[0])}

    def instances(self) -> Iterator[NamedInstance]:
        final, things, ids = self.job.final_names(self.data), self.job.things, dict[Term, str]()
        taken = set(self.groups)
        for node in self.keys:
            ids[node] = unused(re.sub(r"^<|:", "", things[node].id if node in things else local_name(node)), taken)
            taken.add(ids[node])
        for node, key in self.keys.items():
            has = {p: by_node.get(node, []) for p, by_node in self.groups[key].values.items()}
            links = {p: targets for p, some in has.items() if (targets := [ids[v] for v in some if v in ids])}
            values = {p: [v for v in some if v not in ids and not is_blank(v)] for p, some in has.items()}
            yield NamedInstance(
                id=ids[node],
                group=key,
                iri=None if is_blank(node) else final.get(node, node),
                note=things[node].note if node in things else "",
                values={p: tuple(some) for p, some in values.items() if some or not has[p]},
                links={p: tuple(targets) for p, targets in links.items()},
            )
