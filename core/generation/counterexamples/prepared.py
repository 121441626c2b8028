"""A schema with all that is needed to build, check, confirm and name small graphs for it."""

from collections.abc import Iterable
from functools import cached_property

from ...rdf.graph import Graph
from ...rdf.prefixes import Prefixes
from ...rdf.terms import Triple
from ...rdf.write import serialise
from ...shapes.schema import Schema
from ..scope import DEFAULT_BASE
from .checks import Checker
from .confirmation import Confirmer
from .constraints import ConstraintIndex
from .naming import ConstraintNames
from .seed_graphs import Seeds


class PreparedSchema:
    """The solver and pySHACL are set up when they are first used."""

    def __init__(self, schema: Schema, seed: int, prefixes: Prefixes | None = None) -> None:
        self.schema, self.seed = schema, seed
        self.index = ConstraintIndex(schema.validator.shapes)
        # Derived shapes spell out the class tree and the individuals.
        self.background = schema.graph if schema.published else Graph()
        self.checker = Checker(self.index, self.background)
        taken = (prefixes or schema.prefixes).namespaces
        self.prefixes = Prefixes({"data" if "ex" in taken else "ex": DEFAULT_BASE} | taken)

    @cached_property
    def seeds(self) -> Seeds:
        return Seeds(self.index, self.schema, self.background, self.seed)

    @cached_property
    def confirmer(self) -> Confirmer:
        return Confirmer(self.index.shapes, self.index.targets)

    @cached_property
    def names(self) -> ConstraintNames:
        return ConstraintNames(self.index.shapes, self.schema.shapes, self.prefixes)

    def turtle(self, triples: Iterable[Triple]) -> str:
        return serialise(triples, "turtle", self.prefixes.namespaces, self.schema.typed_strings)


def with_comments(lines: Iterable[str], turtle: str) -> str:
    return "".join(f"# {' '.join(line.splitlines())}\n" for line in lines) + f"\n{turtle}"
