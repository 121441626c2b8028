"""Write a contract derived from OWL as SHACL that needs no ontology beside it.

Subclasses, subproperties, inverses and the ontology's individuals are spelled out in targets, paths
and class tests, since a plain SHACL engine knows none of them.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from ...ontology.declarations import declared_classes
from ...rdf.graph import Graph
from ...rdf.paths import SELF, Path, Repeat, Step, spell, steps_in
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Term, iri, is_iri, literal, local_name
from ...rdf.vocabulary import RDF, SH, XSD
from ..contract import Contract, Implication
from ..model import ANY_KIND, Key, Property, Qualified, Shape, conjuncts, reachable
from ..reader import NODE_KINDS
from ..syntax import SHAPES_NAMESPACE
from .datatypes import in_wider_types, other_spellings

Body = list[tuple[Term, Term]]
_REPEATABLE = frozenset(SH[name] for name in ("class", "node", "or", "not", "property", "disjoint", "sparql"))
_UNIQUE_KEY = (SH.description, literal("have a key that no other instance has"))
_KIND_NAMES = {kinds: name for name, kinds in NODE_KINDS.items()}


def to_shacl(contract: Contract, ontology: Graph, prefixes: Prefixes) -> Graph:
    writer = _Writer(contract, ontology)
    for cls, shapes in contract.by_class.items():
        writer.targeted(local_name(cls), writer.instances_of([cls]), shapes)
    for step, shapes in contract.by_step.items():
        writer.targeted(
            f"{local_name(step.predicate)}-{'object' if step.inverse else 'subject'}", writer.users_of(step), shapes
        )
    writer.targeted("Thing", [(SH.targetSubjectsOf, RDF.type)], contract.everywhere)
    # Even a class with no axioms has instances that count as checked.
    classes = sorted(declared_classes(ontology))
    writer.node([*writer.instances_of(classes), (SH.nodeKind, SH.BlankNodeOrIRI)], "instance")
    for rule in contract.rules:
        writer.rule(rule)
    writer.disjointness(prefixes)
    return writer.graph


class _Writer:
    def __init__(self, contract: Contract, ontology: Graph) -> None:
        self.contract, self.ontology = contract, ontology
        self.graph = Graph()
        self.names: Counter[str] = Counter()
        self.shared: dict[Term, Term] = {}
        self.blanks = 0

    def node(self, body: Body, name: str | None = None) -> Term:
        if name is None:
            self.blanks += 1
            node = f"_:shape{self.blanks}"
        else:
            name = re.sub(r"[^A-Za-z0-9_-]", "_", name)
            self.names[name] += 1
            node = iri(SHAPES_NAMESPACE + name + (f".{self.names[name]}" if self.names[name] > 1 else ""))
            body = [(RDF.type, SH.NodeShape), *body]
        self.graph.update((node, p, o) for p, o in body)
        return node

    def items(self, members: Iterable[Term]) -> Term:
        head = RDF.nil
        for member in reversed(list(members)):
            head = self.node([(RDF.first, member), (RDF.rest, head)])
        return head

    def either(self, bodies: Sequence[Body]) -> Body:
        return bodies[0] if len(bodies) == 1 else [(SH["or"], self.items([self.node(body) for body in bodies]))]

    def below(self, classes: Iterable[Term]) -> list[Term]:
        return list({sub: None for cls in classes for sub in self.contract.taxonomy.descendants(cls)})

    def instances_of(self, classes: Iterable[Term]) -> Body:
        return [(SH.targetClass, cls) for cls in self.below(classes)]

    def users_of(self, step: Step) -> Body:
        implying = self.contract.roles.implying(step)
        return [(SH.targetObjectsOf if s.inverse else SH.targetSubjectsOf, s.predicate) for s in implying]

    def targeted(self, name: str, targets: Body, axioms: Sequence[Shape]) -> None:
        """Each result names its axiom: property shapes share a node shape, and other axioms get their own."""
        properties: Body = []
        others: list[Body] = []
        for axiom in axioms:
            message = (SH.message, literal(axiom.origin))
            body = self.body(axiom)
            for p, o in body:
                if p in (SH.property, SH.sparql):
                    self.graph.add(o, *message)
                    properties.append((p, o))
            if rest := [(p, o) for p, o in body if p not in (SH.property, SH.sparql)]:
                others.append([*rest, message])
        for body in filter(None, (properties, *others)):
            self.node(targets + body, name)

    def rule(self, rule: Implication) -> None:
        """A general axiom is checked where its condition is one that data can show."""
        parts = reachable([rule.condition])
        properties = [prop for part in parts for prop in part.properties]
        bounded = any(p.each or p.most is not None or any(q.most is not None for q in p.qualified) for p in properties)
        if rule.consequence and not bounded and not any(part.none_of for part in parts):
            classes = [cls for part in conjuncts([rule.condition]) for cls in part.classes]
            targets = self.instances_of(classes[:1]) or [(SH.targetSubjectsOf, RDF.type)]
            implication = Shape(rule.origin, any_of=((Shape(none_of=(rule.condition,)), rule.consequence),))
            self.targeted("axiom", targets, [implication])

    def disjointness(self, prefixes: Prefixes) -> None:
        excluded: dict[Term, list[Term]] = defaultdict(list)
        for group in self.contract.disjoint:
            if len(group.classes) == 2:
                excluded[group.classes[0]].append(group.classes[1])
            else:
                tests = self.items([self.node(self.class_test(cls)) for cls in group.classes])
                self.node(
                    [*self.instances_of(group.classes), (SH.xone, tests), (SH.message, literal(group.origin))],
                    "disjoint",
                )
        for cls, others in excluded.items():
            message = f"{prefixes.shorten(cls)} DisjointWith {', '.join(map(prefixes.shorten, others))}"
            banned = self.node([(SH["in"], self.items(self.below(others)))])
            types = self.node([(SH.path, RDF.type), (SH["not"], banned), (SH.message, literal(message))])
            self.node([*self.instances_of([cls]), (SH.property, types)], f"{local_name(cls)}-disjoint")

    def class_test(self, cls: Term) -> Body:
        if cls not in self.shared:
            below = self.below([cls])
            individuals = sorted({i for sub in below for i in self.ontology.subjects(RDF.type, sub) if is_iri(i)})
            options: list[Body] = [[(SH["class"], cls)]]
            if len(below) > 1:
                subclass = self.node([(SH["in"], self.items(below[1:]))])
                options.append(
                    [(SH.path, RDF.type), (SH.qualifiedValueShape, subclass), (SH.qualifiedMinCount, _integer(1))]
                )
            if individuals:
                options.append([(SH["in"], self.items(individuals))])
            if len(options) == 1:
                return options[0]
            self.shared[cls] = self.node(self.either(options), f"instance-of-{local_name(cls)}")
        return [(SH.node, self.shared[cls])]

    def datatype_test(self, datatypes: Sequence[Term]) -> Body:
        options: list[Body] = [[(SH.datatype, datatype)] for datatype in datatypes]
        if wider := in_wider_types(datatypes[0]):
            options.append(self.body(wider))
        if len(options) == 1:
            return options[0]
        key = " ".join(datatypes)
        if key not in self.shared:
            meaning = (SH.description, literal(f"be a value of {Prefixes().shorten(datatypes[0])}"))
            self.shared[key] = self.node([*self.either(options), meaning], f"{local_name(datatypes[0])}-value")
        return [(SH.node, self.shared[key])]

    def value_test(self, values: Sequence[Term]) -> Body:
        """OWL compares literals by value, and sh:in by spelling."""
        listed, others = other_spellings(values)
        return self.either([[(SH["in"], self.items(dict.fromkeys([*values, *listed])))], *map(self.body, others)])

    def facets(self, shape: Shape) -> Body:
        body = [(SH.minInclusive if low.inclusive else SH.minExclusive, low.value) for low in shape.lows]
        body += [(SH.maxInclusive if high.inclusive else SH.maxExclusive, high.value) for high in shape.highs]
        body += [(SH.minLength, _integer(shape.min_length))] if shape.min_length else []
        body += [(SH.maxLength, _integer(shape.max_length))] if shape.max_length is not None else []
        body += [(SH.pattern, literal(pattern)) for pattern, _ in shape.patterns]
        return body + ([(SH.languageIn, self.items(map(literal, shape.languages)))] if shape.languages else [])

    def body(self, shape: Shape) -> Body:
        parts: list[Body] = [[pair] for pair in self.facets(shape)]
        parts += [[(SH.nodeKind, _KIND_NAMES[shape.kinds])]] if shape.kinds != ANY_KIND else []
        parts += [self.class_test(cls) for cls in shape.classes]
        parts += [self.datatype_test(shape.datatypes)] if shape.datatypes else []
        parts += [self.value_test(shape.among)] if shape.among is not None else []
        parts += [self.body(part) for part in shape.all_of]
        parts += [self.either([self.body(option) for option in group]) for group in shape.any_of]
        parts += [[(SH["not"], self.node(self.body(part)))] for part in shape.none_of]
        parts += [self.property(prop) for prop in shape.properties]
        parts += [[(SH["not"], self.node(self.never_itself(step)))] for step in shape.loops]
        parts += [
            [(SH.sparql, self.node([(SH.select, literal(self.key_query(key))), _UNIQUE_KEY]))] for key in shape.keys
        ]
        body: Body = []
        for part in parts:
            taken = {p for p, _ in body} - _REPEATABLE
            body += part if taken.isdisjoint(p for p, _ in part) else [(SH.node, self.node(part))]
        return body

    def never_itself(self, step: Step) -> Body:
        return [(SH.disjoint, implying.predicate) for implying in self.contract.roles.implying(step)]

    def property(self, prop: Property) -> Body:
        if prop.path == SELF:
            return [pair for step in prop.disjoint for pair in self.never_itself(step)]
        if prop.disjoint:
            return self.disjoint_values(prop)
        plain: Body = [(SH.minCount, _integer(prop.least))] if prop.least else []
        plain += [(SH.maxCount, _integer(prop.most))] if prop.most is not None else []
        by_value = [value for value in prop.has_values if any(other_spellings([value]))]
        plain += [(SH.hasValue, value) for value in prop.has_values if value not in by_value]
        if prop.each and (each := self.body(prop.each)):
            nested = any(p in (SH.property, SH.sparql, SH.disjoint) for p, _ in each)
            plain += [(SH.node, self.node(each))] if nested else each
        bodies = [plain] if plain else []
        for shape, least, most in (*prop.qualified, *(Qualified(Shape(among=(v,)), 1) for v in by_value)):
            counts = [(SH.qualifiedMinCount, _integer(least))] if least else []
            counts += [(SH.qualifiedMaxCount, _integer(most))] if most is not None else []
            bodies += [[(SH.qualifiedValueShape, self.node(self.body(shape))), *counts]] if counts else []
        return [(SH.property, self.node([(SH.path, self.path(prop.path)), *body])) for body in bodies]

    def disjoint_values(self, prop: Property) -> Body:
        """sh:disjoint takes a predicate, so an inverse step has to be on the side of the path."""
        implying = self.contract.roles.implying
        left = [s for step in steps_in(prop.path) for s in implying(step)]
        right = [s for step in prop.disjoint for s in implying(step)]
        shapes: Body = []
        for steps, others in ((left, right), ([s for s in right if s.inverse], left)):
            predicates = [(SH.disjoint, other.predicate) for other in others if not other.inverse]
            if steps and predicates:
                shapes.append((SH.property, self.node([(SH.path, self.any_step(steps)), *predicates])))
        return shapes

    def any_step(self, steps: Sequence[Step]) -> Term:
        nodes = [self.node([(SH.inversePath, s.predicate)]) if s.inverse else s.predicate for s in steps]
        return nodes[0] if len(nodes) == 1 else self.node([(SH.alternativePath, self.items(nodes))])

    def path(self, path: Path) -> Term:
        node = self.any_step([s for step in steps_in(path) for s in self.contract.roles.implying(step)])
        return self.node([(SH.oneOrMorePath, node)]) if isinstance(path, Repeat) else node

    def key_query(self, key: Key) -> str:
        paths = ["|".join(map(spell, self.contract.roles.implying(step))) for step in key.steps]
        shared = "".join(f"  $this {path} ?key{i} . ?other {path} ?key{i} .\n" for i, path in enumerate(paths))
        classes = ", ".join(self.below([key.owner]))
        other = f"  ?other a ?class .\n  FILTER (?other != $this && ?class IN ({classes}))\n"
        return f"SELECT DISTINCT $this WHERE {{\n{shared}{other}}}"


def _integer(number: int) -> Term:
    return literal(str(number), XSD.integer)
