"""The part of making shapes usable that concerns SHACL-SPARQL (SHACL 5 and 6)."""

import re
from collections.abc import Iterator, Sequence

import rdflib
from pyshacl.errors import ValidationFailure
from pyshacl.helper.sparql_query_helper import SPARQLQueryHelper, invalid_parameter_names

from ..rdf.graph import Graph
from ..rdf.prefixes import Prefixes
from ..rdf.terms import Term, is_iri, is_literal, language, literal, local_name, text
from ..rdf.vocabulary import OWL, RDF, SH, XSD
from .bridge import rdflib_alone
from .queries import QueryError, prepare
from .syntax import TRUE, replace

_ROLES = {SH.validator: SH.ask, SH.nodeValidator: SH.select, SH.propertyValidator: SH.select}
_FORMS = {SH.select: "SelectQuery", SH.ask: "AskQuery"}
_KINDS = {SH.select: SH.SPARQLSelectValidator, SH.ask: SH.SPARQLAskValidator}
_DECLARING_LINE = re.compile(r"^[^#\n]*?\bPREFIX\b.*", re.IGNORECASE | re.MULTILINE)
_DECLARATION = re.compile(r"\bPREFIX\s*([\w.-]*):\s*<([^<>]*)>", re.IGNORECASE)
# Strings, IRIs and comments are matched only so that a colon in them is passed over.
_USED = re.compile(
    r"""("{3}|'{3}|"|')(?:\\.|[^\\])*?\1|<[^<>\s]*>|#[^\n]*|[?$]\w+|_:|(?P<prefix>(?:[^\W\d_][\w.-]*)?):[\w:%-]*"""
)
# pySHACL looks for these keywords in the raw text, and so also refuses dcat:accessService and "plus or minus 1".
_LOOKS_FORBIDDEN = re.compile(r"(?<![$?])(servic|minu|value)((?<=c)e|(?<=[ue])s)(?=[\s<{])", re.IGNORECASE)
_ALWAYS_PASSES = "_:repair-always-passes"


class QueryRepair:
    """Changes the graph that it is given."""

    def __init__(self, graph: Graph, prefixes: Prefixes) -> None:
        self.weakened: dict[Term, None] = {}
        self._graph, self._prefixes = graph, prefixes
        # A prefix that sh:prefixes does not give is taken from any declaration, from the file, or from those that
        # rdflib binds in every graph and so lends to pySHACL.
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
                    self._repair_query(constraint, SH.select, has_path=bool(graph.objects(shape, SH.path)))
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
                    self._repair_query(validator, form, has_path=role != SH.nodeValidator, parameters=names)
                except QueryError as error:
                    faults.append(f"{self._prefixes.shorten(role)} has a query that {error}")
                    self.weakened.update(dict.fromkeys(users))
                else:
                    working.append(validator)
                    replace(graph, validator, RDF.type, _KINDS[form])
            replace(graph, component, role, *working[:1])
        yield from ((component, fault) for fault in faults)
        if not any(graph.objects(component, role) for role in _ROLES):
            replace(graph, component, RDF.type)
            return
        for shape in users if not graph.objects(component, SH.validator) else ():
            kind = "property" if graph.objects(shape, SH.path) else "node"
            if not graph.objects(component, SH[f"{kind}Validator"]):
                # The specification ignores the constraint, and pySHACL raises unless it finds something to run.
                graph.update([(component, SH.validator, _ALWAYS_PASSES), (_ALWAYS_PASSES, SH.ask, literal("ASK {}"))])
                yield shape, f"{self._prefixes.shorten(component)} has no validator for a {kind} shape"

    def _parameters(self, component: Term) -> tuple[list[str], list[Term]]:
        """The variable names of all parameters and the predicates of the required ones; none if one is ill-formed."""
        graph, names, required = self._graph, [], []
        for parameter in graph.objects(component, SH.parameter):
            path = graph.value(parameter, SH.path)
            if not (path and is_iri(path) and re.search("[#/]", path)) or local_name(path) in invalid_parameter_names:
                return [], []
            names.append(local_name(path))
            optional = {TRUE, literal("1", XSD.boolean)} & {*graph.objects(parameter, SH.optional)}
            replace(graph, parameter, SH.optional, *([TRUE] if optional else []))
            replace(graph, parameter, SH.order)
            if not optional:
                required.append(path)
        return names, required

    def _repair_query(self, node: Term, form: Term, *, has_path: bool, parameters: Sequence[str] | None = None) -> None:
        graph = self._graph
        written = list(graph.objects(node, form))
        if len(written) != 1 or not is_literal(written[0]):
            raise QueryError(f"is not given as one {self._prefixes.shorten(form)} string")
        query = self._with_prefixes(node, text(written[0]).strip())
        if SPARQLQueryHelper.bind_sg_regex.search(query):
            raise QueryError("uses $shapesGraph, which is not supported")
        if not has_path and SPARQLQueryHelper.bind_path_regex.search(query):
            raise QueryError("uses $PATH in a shape with no path")
        with rdflib_alone():
            prepared = prepare(SPARQLQueryHelper.bind_path_regex.sub(r"\1<urn:path>", query))
        if prepared.algebra.name != _FORMS[form]:
            raise QueryError(f"is not of the form {local_name(form).upper()}")
        if _refusal(query, parameters):
            # SPARQL reads \u escapes before anything else, so this changes no meaning.
            query = _LOOKS_FORBIDDEN.sub(lambda word: f"{word[1]}\\u{ord(word[2]):04X}", query)
            if refusal := _refusal(query, parameters):
                raise QueryError(f"breaks SHACL's rules on pre-bound variables ({refusal})")
        replace(graph, node, form, literal(query))
        replace(graph, node, SH.prefixes)
        messages = filter(is_literal, graph.objects(node, SH.message))
        replace(graph, node, SH.message, *(literal(text(message), language=language(message)) for message in messages))

    def _with_prefixes(self, node: Term, query: str) -> str:
        owners = list(self._graph.objects(node, SH.prefixes))
        for owner in owners:
            owners += [imported for imported in self._graph.objects(owner, OWL.imports) if imported not in owners]
        namespaces = self._namespaces | self._declared(owners[::-1])
        inline = dict(_DECLARATION.findall("\n".join(_DECLARING_LINE.findall(query))))
        namespaces |= inline
        # rdflib forgets a prefix when a second one is declared for its namespace, so all uses take the first.
        first: dict[str, str] = {}

        def respell(token: re.Match[str]) -> str:
            prefix = token["prefix"]
            if prefix not in namespaces:
                return token[0]
            return first.setdefault(namespaces[prefix], prefix) + token[0].removeprefix(prefix)

        query = _USED.sub(respell, query)
        return "".join(f"PREFIX {name}: <{address}>\n" for address, name in first.items() if name not in inline) + query

    def _declared(self, owners: Sequence[Term]) -> dict[str, str]:
        graph = self._graph
        return {
            text(prefix): text(namespace)
            for owner in owners
            for declaration in graph.objects(owner, SH.declare)
            for prefix in graph.objects(declaration, SH.prefix)
            for namespace in graph.objects(declaration, SH.namespace)
        }


def _refusal(query: str, parameters: Sequence[str] | None) -> str:
    """Why pySHACL would not run the query. Only a component's validator has parameters, and $value with them."""
    try:
        SPARQLQueryHelper(None, None, query).check_invalid_sparql(query, valuenode=parameters, extravars=parameters)
    except ValidationFailure as failure:
        return failure.message.partition("\n")[0].rstrip(".")
    return ""
