"""Checks the queries of a shapes graph (constraints, components, targets and rules), and declares their prefixes."""

from collections.abc import Iterator, Sequence

import rdflib
from rdflib.plugins.sparql.sparql import Query

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_iri, is_literal, language, literal, local_name, text
from ..rdf.traversal import reachable
from ..rdf.vocabulary import OWL, RDF, SH
from ..sparql.algebra import QueryError, check_pre_binding, prepare
from ..sparql.query_text import has_variable, with_prefixes, with_variable_replaced
from ..sparql.rdflib_bridge import rdflib_alone
from .parameters import IllFormedError
from .syntax import TRUE, parameters_of, replace, target_query

_ROLES = {SH.validator: SH.ask, SH.nodeValidator: SH.select, SH.propertyValidator: SH.select}
_FORMS = {SH.select: "SelectQuery", SH.ask: "AskQuery", SH.construct: "ConstructQuery"}
_RESERVED = {"this", "shapesGraph", "currentShape", "path", "PATH", "value"}
_KINDS = {SH.select: SH.SPARQLSelectValidator, SH.ask: SH.SPARQLAskValidator}


class QueryRepair:
    """Rewrites the usable queries of a shapes graph in place, and says why the others cannot be run."""

    def __init__(self, graph: Graph, prefixes: Prefixes) -> None:
        self.weakened: dict[Term, None] = {}
        self._graph, self._prefixes = graph, prefixes
        # A prefix that sh:prefixes does not give is taken from any declaration, from the file, or from those that
        # rdflib binds in every graph and on which authors who test with pySHACL come to rely.
        self._namespaces = {prefix: str(namespace) for prefix, namespace in rdflib.Graph().namespaces()}
        self._namespaces |= prefixes.namespaces | self._declared([owner for owner, _ in graph.pairs(SH.declare)])

    def unusable_constraints(self, shapes: Sequence[Term]) -> list[tuple[Term, Term, str]]:
        """Repair the values of sh:sparql, and return the shape, constraint and reason of those beyond repair."""
        graph, unusable = self._graph, []
        for shape in shapes:
            for constraint in list(graph.objects(shape, SH.sparql)):
                if (constraint, SH.deactivated, TRUE) in graph:
                    graph.discard(shape, SH.sparql, constraint)
                    continue
                replace(graph, constraint, SH.deactivated)
                try:
                    self._repair_query(constraint, SH.select, (), has_path=bool(graph.objects(shape, SH.path)))
                except QueryError as error:
                    unusable.append((shape, constraint, f"has a query that {error}"))
        return unusable

    def repair_component(self, component: Term, shapes: Sequence[Term]) -> Iterator[tuple[Term, str]]:
        """Yields the component, or a shape that uses it, with each reason why it is not applied."""
        graph = self._graph
        names, required = self._parameters(component)
        users = [shape for shape in shapes if required and all(graph.objects(shape, key) for key in required)]
        faults = []
        if not required:
            faults.append("the constraint component needs parameters with a legal name each, not all optional")
        elif not any(graph.objects(component, role) for role in _ROLES):
            faults.append("the constraint component has no validator")
        for role, form in _ROLES.items():
            working = []
            for validator in graph.objects(component, role) if required else ():
                try:
                    given = [*names, "value"] if form == SH.ask else names
                    self._repair_query(validator, form, given, has_path=role != SH.nodeValidator)
                except QueryError as error:
                    faults.append(f"{self._prefixes.shorten(role)} has a query that {error}")
                    self.weakened.update(dict.fromkeys(users))
                else:
                    working.append(validator)
                    replace(graph, validator, RDF.type, _KINDS[form])
            replace(graph, component, role, *working[:1])
        # A library of components, such as DASH, has many that these shapes do not use.
        yield from ((component, fault) for fault in faults if users or not required)
        if not any(graph.objects(component, role) for role in _ROLES):
            replace(graph, component, RDF.type)
            self.weakened.update(dict.fromkeys(users))
            return
        for shape in users if not graph.objects(component, SH.validator) else ():
            kind = "property" if graph.objects(shape, SH.path) else "node"
            if not graph.objects(component, SH[f"{kind}Validator"]):
                self.weakened[shape] = None
                yield shape, f"{self._prefixes.shorten(component)} has no validator for a {kind} shape"

    def repair_target(self, target: Term) -> None:
        """Raises IllFormedError for a value of sh:target that cannot be run."""
        graph = self._graph
        if (holder := target_query(graph, target)) is None:
            raise IllFormedError("has no sh:select, and no type that has one")
        for key, is_required in parameters_of(graph, holder).items():
            if len(graph.objects(target, key)) not in ((1,) if is_required else (0, 1)):
                raise IllFormedError(f"needs one value for {self._prefixes.shorten(key)}")
        try:
            if rdflib.Variable("this") not in self._repair_query(holder, SH.select).algebra.PV:
                raise QueryError("does not return ?this")
        except QueryError as error:
            raise IllFormedError(f"has a query that {error}") from error

    def repair_rule(self, rule: Term) -> None:
        """Raises IllFormedError for a SPARQL rule that cannot be run."""
        try:
            self._repair_query(rule, SH.construct)
        except QueryError as error:
            raise IllFormedError(f"has a query that {error}") from error

    def _parameters(self, component: Term) -> tuple[list[str], list[Term]]:
        """The variable names of all parameters and the predicates of the required ones; none if one is ill-formed."""
        parameters = parameters_of(self._graph, component)
        names = [local_name(path) for path in parameters if is_iri(path) and local_name(path) not in _RESERVED]
        if len(names) != len(self._graph.objects(component, SH.parameter)):
            return [], []
        return names, [path for path, is_required in parameters.items() if is_required]

    def _repair_query(
        self, node: Term, form: Term, pre_bound: Sequence[str] | None = None, *, has_path: bool = False
    ) -> Query:
        """``pre_bound`` names what a constraint is given besides $this. Targets and rules may use MINUS and VALUES."""
        graph = self._graph
        written = list(graph.objects(node, form))
        if len(written) != 1 or not is_literal(written[0]):
            raise QueryError(f"is not given as one {self._prefixes.shorten(form)} string")
        query = self._with_prefixes(node, text(written[0]).strip())
        if has_variable(query, "shapesGraph"):
            raise QueryError("uses $shapesGraph, which is not supported")
        if not has_path and has_variable(query, "PATH"):
            raise QueryError("uses $PATH in a shape with no path")
        with rdflib_alone():
            prepared = prepare(runnable := with_variable_replaced(query, "PATH", "<urn:path>"))
            if prepared.algebra.name != _FORMS[form]:
                raise QueryError(f"is not of the form {local_name(form).upper()}")
            if pre_bound is not None:
                check_pre_binding(runnable, ["this", "currentShape", *pre_bound])
        replace(graph, node, form, literal(query))
        replace(graph, node, SH.prefixes)
        messages = filter(is_literal, graph.objects(node, SH.message))
        replace(graph, node, SH.message, *(literal(text(message), language=language(message)) for message in messages))
        return prepared

    def _with_prefixes(self, node: Term, query: str) -> str:
        graph = self._graph
        owners = reachable(graph.objects(node, SH.prefixes), lambda owner: graph.objects(owner, OWL.imports))
        return with_prefixes(query, self._namespaces | self._declared(owners[::-1]))

    def _declared(self, owners: Sequence[Term]) -> dict[str, str]:
        graph = self._graph
        return {
            text(prefix): text(namespace)
            for owner in owners
            for declaration in graph.objects(owner, SH.declare)
            for prefix in graph.objects(declaration, SH.prefix)
            for namespace in graph.objects(declaration, SH.namespace)
        }
