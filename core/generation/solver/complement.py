"""The exact opposite of a shape, as the cases in which a node fails it."""

from dataclasses import replace
from functools import lru_cache

from ...rdf.terms import Term
from ...shapes.model import ANY_KIND, Property, Qualified, Shape


@lru_cache(maxsize=4096)
def exactly(value: Term, by_value: bool = False) -> Shape:
    return Shape(among=(value,), by_value=by_value)


def other_than(shape: Shape) -> Shape:
    """Always the same object for one shape, since requirements are told apart by identity."""
    if shape.negation is None:
        shape.negation = Shape(none_of=(shape,))
    return shape.negation


def is_atomic(shape: Shape) -> bool:
    """Whether it tests only the term, or only membership of one class."""
    bare = replace(shape, classes=())
    one_test = not shape.classes or (len(shape.classes) == 1 and not tests_term(shape))
    return bare.is_about_the_term and one_test and not shape.incomplete


@lru_cache(maxsize=4096)
def complement(shape: Shape) -> Shape | None:
    """What holds of every node that fails a shape. None if it can fail in a way that shapes do not say."""
    if shape.incomplete or shape.approximate or shape.closed is not None or shape.loops or shape.keys:
        return None
    if any(p.equals or p.disjoint or p.less or p.unique_language or p.unique_members for p in shape.properties):
        return None
    term = replace(shape, classes=(), all_of=(), any_of=(), none_of=(), properties=())
    cases = [other_than(term)] if tests_term(shape) else []
    cases += [other_than(Shape(classes=(cls,))) for cls in shape.classes]
    cases += [*map(other_than, shape.all_of), *shape.none_of, *(Shape(none_of=group) for group in shape.any_of)]
    cases += [Shape(properties=(case,)) for prop in shape.properties for case in _failures(prop)]
    return Shape(any_of=(tuple(cases),))


def _failures(prop: Property) -> list[Property]:
    counted = [Qualified(exactly(value), 0, 0) for value in prop.has_values]
    counted += [Qualified(q.shape, 0, q.least - 1) for q in prop.qualified if q.least]
    counted += [Qualified(q.shape, q.most + 1) for q in prop.qualified if q.most is not None]
    counted += [Qualified(other_than(prop.each), 1)] if prop.each else []
    cases = [Property(prop.path, prop.origin, qualified=(qualified,)) for qualified in counted]
    cases += [Property(prop.path, prop.origin, most=prop.least - 1)] if prop.least else []
    return cases + ([] if prop.most is None else [Property(prop.path, prop.origin, least=prop.most + 1)])


def tests_term(shape: Shape) -> bool:
    listed = any(values is not None for values in (shape.among, shape.datatypes, shape.languages, shape.max_length))
    return listed or shape.kinds != ANY_KIND or bool(shape.lows or shape.highs or shape.min_length or shape.patterns)
