"""The prefilter for bulk data. Here the Rust engine finds its own targets, so no Python runs for a node that passes.

It is trusted with the same constraints as in `Prefilter`.
"""

import re
from collections.abc import Collection, Sequence
from importlib import import_module
from itertools import chain

from ..rdf.graph import Graph, to_lines
from ..rdf.terms import Term, Triple
from ..rdf.traversal import reachable
from ..rdf.vocabulary import RDF, RDFS, SH, XSD
from .data_view import Background
from .engine import Engine, ValidationRun
from .prefilter import Prefilter, has_ill_formed
from .results import Check
from .targets import Targets

_DAY = r"[12][0-9]{3}-(?:(?:0[1-9]|1[0-2])-(?:0[1-9]|1[0-9]|2[0-8])|(?:0[13-9]|1[0-2])-(?:29|30))"
_FORMS = {
    XSD.integer: r"[0-9]{1,15}",
    XSD.nonNegativeInteger: r"[0-9]{1,15}",
    XSD.decimal: r"[0-9]{1,12}\.[0-9]{1,6}",
    XSD.date: _DAY,
    XSD.dateTime: rf"{_DAY}T(?:[01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]Z?",
    XSD.anyURI: r"https://[a-z0-9./-]+",
}
# Literals so ordinary that they need not be parsed to know that they are well formed.
_ORDINARY = re.compile("|".join(rf'"{form}"\^\^{re.escape(kind)}' for kind, form in _FORMS.items()))


class BulkPrefilter(Prefilter):
    def __init__(self, engine: Engine, targets: Targets, background: Background) -> None:
        super().__init__(engine, targets.shapes)
        self._background = background
        self._descends = bool(self._given.subjects(SH.inversePath, RDFS.subClassOf))
        # The shapes of which our engine has to check a part on every node.
        self.unfinished = {
            shape
            for shape in targets.shapes
            if (share := self._shares.get(shape)) is None or share.kept_back or not share.has_own
        }
        aimed = Graph(self._given)
        # A result of a property shape within another would name the value as its focus, and not the targeted node.
        nests = any(SH.path in aimed.about(shape) for shape, _ in aimed.pairs(SH.property))
        for cls, member in self._classes.items():
            for user in list(aimed.subjects(SH.node, member)):
                aimed.discard(user, SH.node, member)
                aimed.add(user, SH["class"], cls)
        for shape, share in self._shares.items():
            for triple in self._given.triples(share.link):
                aimed.discard(*triple)
            part = self._given.value(share.link, SH.node) or shape
            if nests:
                aimed.add(share.link, SH.node, part)
            aimed.update((share.link if nests else part, kind, target) for _, kind, target in targets.declared(shape))
        self._compiled = import_module("shacl").Shapes.from_turtle(to_lines(aimed)) if self._shares else None

    def reported(self, triples: Sequence[Triple], lines: str) -> Collection[Term] | None:
        """The nodes that fail in the Rust engine, or None if it cannot judge this data or name them all."""
        typing = RDF.type
        values = {o for _, p, o in triples if p != typing}
        typed = [value for value in values if value[0] == '"' and not _ORDINARY.fullmatch(value)]
        if self._compiled is None or has_ill_formed(typed):
            return None
        types, tree = self._background.types, self._background.tree
        lent = [triple for node in sorted(values.intersection(types.all_subjects())) for triple in types.triples(node)]
        # That engine is slow on a large class tree, so it gets the part above the classes that are used.
        used = {o for _, p, o in chain(triples, lent) if p == typing}
        classes = [cls for cls in tree.all_subjects() if self._descends or cls in used or cls in values]
        for cls in reachable(classes, lambda below: tree.objects(below, RDFS.subClassOf)):
            lent += tree.triples(cls)
        try:
            report = self._compiled.validate_text(lines + to_lines(lent), "ntriples")
        except ValueError:
            return None
        nodes = dict.fromkeys(result.focus_node for result in report.results)
        return nodes if all(node[0] == "<" and "\\" not in node for node in nodes) else None

    def fails_rest(self, run: ValidationRun, check: Check) -> bool:
        return check.shape in self.unfinished and self._fails_rest(run, check)

    def _membership(self, cls: Term) -> Term:
        """A stand-in, until sh:class is put back."""
        return self._classes.setdefault(cls, f"<urn:owlsmith:screen:class{len(self._classes)}>")
