"""Prefixes for the namespaces that the input uses without declaring one."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping

from rdflib import Graph as RdflibGraph

from ..text.stop_words import word_set
from .graph import Graph
from .prefixes import Prefixes
from .terms import Term, text
from .vocabulary import Namespace

_VANN = Namespace("http://purl.org/vocab/vann/")
_GENERIC_WORDS = word_set(
    "http https www org com net eu ns core ontology ontologies onto vocab voc terms def owl rdf ttl id"
)


def with_prefixes_for(terms: Iterable[Term], declared: Mapping[str, str], graph: Graph) -> dict[str, str]:
    """The declared prefixes, and one for each other namespace: its preferred or customary one, or a word in it."""
    known, named = Prefixes(declared), dict(declared)
    bare = (re.sub(r"[^#/]*$", "", text(term)) for term in terms if known.split(term) is None)
    usual = {str(namespace): prefix for prefix, namespace in RdflibGraph().namespaces()}
    for owner, prefix in graph.pairs(_VANN.preferredNamespacePrefix):
        usual[text(graph.value(owner, _VANN.preferredNamespaceUri) or owner)] = text(prefix)
    for namespace, _ in sorted(Counter(bare).items(), key=lambda entry: (-entry[1], entry[0])):
        address = re.sub(r"/[0-9a-f]{16}/", "/", namespace.lower())  # without the digest of a local folder
        words = [word for word in re.findall(r"[a-z]{2}[a-z0-9-]*(?<!-)", address) if word not in _GENERIC_WORDS]
        free = [
            name for name in (usual.get(namespace), *words[::-1]) if name and name not in {**known.namespaces, **named}
        ]
        if free and namespace not in named.values() and re.fullmatch(r"[A-Za-z][\w-]*", free[0], re.ASCII):
            named[free[0]] = namespace
    return named
