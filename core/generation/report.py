"""Build a run's report from its data: coverage, what was left out, and gaps in the vocabulary."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import asdict
from typing import Any

from ..ontology.declarations import declared_classes, declared_properties
from ..rdf.graph import Graph
from ..rdf.paths import Step, steps_in
from ..rdf.terms import Term, Triple, is_iri, is_literal, text
from ..rdf.traversal import grouped
from ..rdf.vocabulary import RDF, SH
from ..shapes.model import reachable
from ..text.english import counted
from .draft import DECLINED
from .given.checks import given_notes
from .given.misplaced import misplaced_data
from .inheritance import with_ancestors
from .job import Job
from .solver.connectivity import connected_groups
from .unused_properties import placeholder_properties, unused_properties

_MOST_NAMED = 8


def instances(job: Job, data: Graph) -> dict[Term, set[Term]]:
    """The nodes of each class. The input's individuals count where the data points at them."""
    ancestors = job.schema.contract.taxonomy.ancestors
    used = {o for _, p, o in data if p != RDF.type and not is_literal(o)}
    typing = [*data.pairs(RDF.type), *((i, cls) for i in used for cls in job.schema.graph.objects(i, RDF.type))]
    members: dict[Term, set[Term]] = defaultdict(set)
    for node, cls in typing:
        for kind in ancestors(cls):
            members[kind].add(node)
    return members


def unmet_counts(job: Job, data: Graph) -> dict[Term, str]:
    members, short = instances(job, data), job.prefixes.shorten
    made = {cls: sum(not job.layout.working.is_given(node) for node in members[cls]) for cls in job.scope.counts}
    return {
        cls: f"{short(cls)} has {made[cls]} instances, not the {number} asked for"
        + (f": {job.layout.failures[cls].problem}" if cls in job.layout.failures else "")
        for cls, number in job.scope.counts.items()
        if made[cls] != number
    }


def value_triples(job: Job, data: Graph) -> set[Triple]:
    """The literals, addresses and choices, as against the types and the links between new nodes."""
    own = {node for node in data.all_subjects() if not job.layout.working.is_given(node)}
    return {(s, p, o) for s, p, o in data if s in own and p != RDF.type and o not in own}.difference(job.given)


def overruled(job: Job, data: Graph, authored: Collection[Triple]) -> Iterator[str]:
    """A note on the model's links and values in whose place the data has the solver's."""
    lost = sorted((s, p, o) for s, p, o in authored if p != RDF.type and (s, p, o) not in data)
    replaced = [
        t for t in lost if data.objects(*t[:2]) and all((*t[:2], o) not in authored for o in data.objects(*t[:2]))
    ]
    if replaced:
        shown = "; ".join(" ".join(map(job.prefixes.shorten, triple))[:120] for triple in replaced[:3])
        yield (
            f"The solver replaced {counted(len(replaced), 'link or value', 'links or values')} of the model's, to keep "
            f"the data valid and consistent: {shown}{'; ...' if replaced[3:] else '.'}"
        )


def summarise(job: Job, data: Graph, withdrawn: Mapping[Term, str]) -> dict[str, Any]:
    """`withdrawn` says, for each class or shape that lost nodes in repair, what was wrong with them."""
    scope, schema, short = job.scope, job.schema, job.prefixes.shorten
    members = instances(job, data)
    used = used_properties(job, data.all_predicates())
    uncovered = [cls for cls in scope.classes if not members[cls]]
    unused = [p for p in scope.properties if p not in used]
    nodes = [node for node in data.all_subjects() if not job.layout.working.is_given(node)]
    sizes = _component_sizes(job, data, nodes)
    return {
        "triples": len(data),
        "nodes": len(nodes),
        "components": len(sizes),
        "largest_component": max(sizes, default=0),
        "classes": coverage(scope.classes, {cls for cls in scope.classes if members[cls]}),
        "properties": coverage(scope.properties, used),
        "left_out": list(_left_out(job, uncovered, unused, withdrawn)),
        "unused_properties": unused_properties(job, unused),
        "placeholders": list(placeholder_properties(job, used)),
        "skipped_shapes": schema.skipped_shapes,
        "notes": [
            *schema.notes,
            *_added_members(job, data),
            *_beyond_the_shapes(job),
            *given_notes(job),
            *misplaced_data(schema),
        ],
        "ignored_axioms": schema.contract.ignored,
        "missing_imports": [asdict(missing) for missing in schema.inputs.missing],
        "underspecified": {gap: [*map(short, terms)] for gap, terms in _gaps(job).items()},
    }


def _added_members(job: Job, data: Graph) -> Iterator[str]:
    lists, working = job.hints.code_lists, job.layout.working
    extended = dict.fromkeys(whole for whole, _ in lists.additions(data, job.hints.terms))
    named = sorted(whole for whole in extended if whole not in working.nodes or working.nodes[whole].role != "new")
    if absent := [job.prefixes.shorten(whole) for whole in named if not lists.members(whole)]:
        yield (
            f"The shapes require members of {', '.join(absent)}, and the input lists none, so the data has made-up "
            "stand-ins. Give each code list as an ontology file to use its real members."
        )
    if asked := [job.prefixes.shorten(whole) for whole in named if lists.members(whole)]:
        yield f"The instances that were asked for are new members of {', '.join(asked)}."


def _beyond_the_shapes(job: Job) -> Iterator[str]:
    """Published shapes decide what there is to cover, which may be less than the ontology has."""
    if job.schema.contract.from_owl or not job.schema.inputs.ontologies.roots:
        return
    own, wanted = job.schema.own, {*job.scope.classes, *job.scope.properties}
    above = with_ancestors(job.hints.taxonomy, job.scope.classes)
    terms = {*declared_classes(own), *declared_properties(own)}.difference(wanted, above)
    if names := sorted(job.prefixes.shorten(t) for t in terms if is_iri(t) and not job.hints.ontology.is_retired(t)):
        more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
        yield (
            f"The shapes do not cover {', '.join(names[:_MOST_NAMED])}{more}, so these terms of the ontology are "
            "not counted. Leave out --shapes for data that uses them."
        )


def used_properties(job: Job, written: Iterable[Term]) -> set[Term]:
    """The predicates that are written, and those that they imply."""
    return {held.predicate for p in written for held in job.schema.contract.roles.implied(Step(p))}


def coverage(wanted: Collection[Term], present: Collection[Term]) -> dict[str, Any]:
    missing = [text(term) for term in wanted if term not in present]
    return {"covered": len(wanted) - len(missing), "total": len(wanted), "missing": missing}


def _component_sizes(job: Job, data: Graph, nodes: Collection[Term]) -> list[int]:
    """How many new nodes each connected part has. Pointing at the same individual of the input connects two."""
    given = (o for _, p, o in data if p != RDF.type and job.layout.working.is_given(o))
    known, new = {*nodes, *given}, set(nodes)
    links = [(s, o) for s, p, o in data if p != RDF.type and s in known and o in known]
    near = grouped([*links, *((o, s) for s, o in links)])
    return [len(new.intersection(group)) for group in connected_groups(nodes, lambda node: near.get(node, ()))]


def _left_out(job: Job, uncovered: list[Term], unused: list[Term], withdrawn: Mapping[Term, str]) -> Iterator[dict]:
    failures, contract = job.layout.failures, job.schema.contract

    def entry(kind: str, term: Term, otherwise: str) -> dict[str, Any]:
        clash = failures.get(term)
        reason = clash.reason if clash else otherwise
        name = job.prefixes.shorten(term)
        return {
            "kind": kind,
            "term": text(term),
            "name": name,
            "reason": reason,
            "axioms": clash.axioms if clash else [],
        }

    for cls in uncovered:
        above = contract.taxonomy.ancestors(cls)
        if any(job.scope.counts.get(kind) == 0 for kind in above):
            continue
        problem = next((withdrawn[kind] for kind in contract.taxonomy.descendants(cls) if kind in withdrawn), None)
        if not (job.plan.covers_all or problem or cls in failures or job.layout.working.pools.get(cls)):
            continue  # the story does not need it
        listed = f"is a code list, and no link of this {job.scope.richness} graph leads to one of its members"
        failed = "was left out by the model" if problem == DECLINED else f"could not be repaired: {problem}"
        yield entry("class", cls, failed if problem else listed)
    yield from (entry("node", node, "") for node in contract.by_node if node in failures)
    for name, shape in contract.by_query.items():
        if name in failures:
            yield entry("shape", name, "") | {"name": shape.origin}
    targeted = [step.predicate for step in contract.by_step if not contract.from_owl]
    for predicate in dict.fromkeys((*unused, *(p for p in targeted if not job.layout.working.uses.get(p)))):
        is_tried = job.scope.richness == "rich" and job.plan.covers_all and not job.layout.working.uses.get(predicate)
        if predicate in failures or (is_tried and predicate in unused):
            yield entry("property", predicate, "was not used: no node that it applies to could have it")


def _gaps(job: Job) -> dict[str, list[Term]]:
    """Where the input says too little for the data to be anything but a guess."""
    graph, hints, scope, contract = job.schema.graph, job.hints, job.scope, job.schema.contract
    shapes = reachable(contract.targeted())
    props = [prop for shape in shapes for prop in shape.properties]
    typed, linked = set(), set()
    for prop in props:
        values = reachable(filter(None, (prop.each, *(q.shape for q in prop.qualified))))
        if prop.has_values or any(v.classes or v.datatypes or v.among or v.patterns or v.properties for v in values):
            typed |= {step.predicate for step in steps_in(prop.path)}
        linked |= {cls for value in values for cls in (*value.classes, *value.usual_classes)}
    inverse_domains = (
        shape
        for step, found in contract.by_step.items()
        for shape in found
        if step.inverse or any(s.inverse for s in contract.roles.implied(step))
    )
    linked |= {cls for shape in reachable(inverse_domains) for cls in shape.classes}
    linked |= {cls for p in scope.properties for cls in hints.expected(p, "range")}

    def has_range(predicate: Term) -> bool:
        ontology = hints.ontology
        return any(
            step.predicate in typed or (ontology.domains if step.inverse else ontology.ranges)(step.predicate)
            for step in contract.roles.implied(Step(predicate))
        )

    named = {o for s, o in graph.pairs(SH.path) if SH.name in graph.about(s)}
    described = [term for term in (*scope.classes, *scope.properties) if graph.about(term)]
    return {
        "no_range": [p for p in scope.properties if not has_range(p)],
        "no_label": [term for term in described if term not in named and not hints.ontology.label(term)],
        "nothing_links_to": [
            cls
            for cls in scope.classes
            if linked.isdisjoint({**contract.taxonomy.ancestors(cls), **contract.taxonomy.descendants(cls)})
        ],
    }
