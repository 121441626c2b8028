"""The syntax rules for SHACL rules and their node expressions (SHACL Advanced Features, 6 and 8)."""

from ..rdf.graph import Graph
from ..rdf.terms import Term, is_blank
from ..rdf.vocabulary import SH
from .parameters import IllFormedError, check_path
from .syntax import TRIPLE_PARTS, list_members

_MOST_PARTS = 200
_FORMS = (SH.union, SH.intersection, SH.path, SH.filterShape)


def check_triple_rule(graph: Graph, rule: Term) -> None:
    """Raise IllFormedError, with words that follow "the rule", unless all of its expressions can be evaluated."""
    if any(len(graph.objects(rule, part)) != 1 for part in TRIPLE_PARTS):
        raise IllFormedError("needs either an sh:construct, or one sh:subject, sh:predicate and sh:object")
    waiting = [expression for part in TRIPLE_PARTS for expression in graph.objects(rule, part)]
    for expression in filter(is_blank, waiting):
        if len(waiting) > _MOST_PARTS:
            raise IllFormedError(f"has an expression that contains itself, or has over {_MOST_PARTS} parts")
        about = graph.about(expression)
        forms = [form for form in _FORMS if form in about]
        if len(forms) != 1 or any(key in SH and key not in (*forms, SH.nodes) for key in about):
            raise IllFormedError("has an expression that is no path, filter, union or intersection")
        for value in about[forms[0]]:
            if forms[0] == SH.path:
                try:
                    check_path(graph, value)
                except IllFormedError as error:
                    raise IllFormedError(f"has an sh:path that {error}") from error
            elif forms[0] != SH.filterShape:
                if not (members := list_members(graph, value)):
                    raise IllFormedError("has a union or an intersection with no list")
                waiting += members
        waiting += about.get(SH.nodes, ())
