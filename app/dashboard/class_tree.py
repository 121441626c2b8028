"""The classes of a run's data as a tree with counts, and the instances of one as a table."""

from collections import Counter
from typing import Any

from ...core.rdf.literals import parse
from ...core.rdf.terms import Term, is_literal, text
from ...core.rdf.traversal import grouped, reachable
from ...core.rdf.vocabulary import RDF, RDFS, SKOS
from .neighbourhood import Neighbourhoods

PAGE_ROWS = 25
_MOST_COLUMNS, _MOST_IN_A_CELL = 30, 5
_LABELS = (RDFS.label, SKOS.prefLabel)


def class_tree(data: Neighbourhoods) -> dict[str, Any]:
    """Each class with its subclasses and its number of instances, which counts those of the subclasses once."""
    vocabulary = data.vocabulary
    classes = reachable(sorted({*vocabulary.classes, *data.members}), vocabulary.parents)
    classes.sort(key=lambda cls: vocabulary.name(cls).casefold())
    below = grouped((above, cls) for cls in classes for above in vocabulary.parents(cls))
    roots: list[Term] = []
    reached: set[Term] = set()
    # Classes that are only below each other have no top, so the first of them stands for one.
    for cls in sorted(classes, key=lambda cls: (bool(vocabulary.parents(cls)), len(vocabulary.ancestors(cls)))):
        if cls not in reached:
            roots.append(cls)
            reached.update(reachable([cls], lambda one: below.get(one, ())))
    said = Counter[Term]()
    for node, cls in data.graph.pairs(RDF.type):
        said[cls] += len(data.graph.about(node)) ** 2 * (cls in data.members)
    return {
        "first": max(said, key=said.__getitem__, default=None) if any(said.values()) else None,  # the fullest table
        "roots": roots,
        "classes": {cls: data.described_class(cls) | {"below": below.get(cls, [])} for cls in classes},
    }


def instance_table(data: Neighbourhoods, cls: Term, words: str, by: str, descending: bool, page: int) -> dict[str, Any]:
    """A page of the instances that hold the words, sorted by a property or else by name."""
    graph, members = data.graph, data.members.get(cls, [])
    used = Counter(predicate for node in members for predicate in graph.about(node))
    if all([*graph.objects(node, RDF.type)] == [cls] for node in members):
        del used[RDF.type]

    def is_only_the_name(predicate: Term) -> bool:
        values = ((node, value) for node in members for value in graph.objects(node, predicate))
        return predicate in _LABELS and all(text(value) == data.name(node) for node, value in values)

    columns = [predicate for predicate, _ in used.most_common() if not is_only_the_name(predicate)]
    columns, unshown = columns[:_MOST_COLUMNS], len(columns[_MOST_COLUMNS:])

    def holds_words(node: Term) -> bool:
        said = " ".join([data.name(node), node, *(data.value(o)["label"] for _, _, o in graph.triples(node))])
        return all(word in said.casefold() for word in words.casefold().split())

    def order(term: Term) -> tuple[str, Any]:
        value = parse(term) if is_literal(term) else None
        if value and value.space != "string":
            return value.space, value.point
        return "", data.natural(data.value(term)["label"])

    found = [*filter(holds_words, members)] if words.strip() else members
    keys = {node: min(map(order, graph.objects(node, by) if by else [node]), default=None) for node in found}
    found = sorted((node for node in found if keys[node]), key=lambda node: keys[node] or (), reverse=descending)
    found += (node for node, key in keys.items() if not key)
    page = min(page, max(len(found) - 1, 0) // PAGE_ROWS)

    def cell(node: Term, predicate: Term) -> dict[str, Any]:
        values = [*graph.objects(node, predicate)]
        return {"values": [*map(data.value, values[:_MOST_IN_A_CELL])], "more": max(len(values) - _MOST_IN_A_CELL, 0)}

    return {
        **data.described_class(cls),
        "definition": data.vocabulary.ontology.definition(cls),
        "found": len(found),
        "page": page,
        "size": PAGE_ROWS,
        "columns": [{"term": p, "label": data.vocabulary.name(p), "name": data.prefixes.shorten(p)} for p in columns],
        "more_columns": unshown,
        "rows": [
            {"node": data.node(node), "cells": [cell(node, predicate) for predicate in columns]}
            for node in found[page * PAGE_ROWS : (page + 1) * PAGE_ROWS]
        ],
    }
