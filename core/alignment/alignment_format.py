"""The Alignment format, in which the OAEI exchanges matches, and scores against a reference."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple
from xml.sax.saxutils import escape, quoteattr

from ..rdf.read_xml import xml_root
from ..rdf.terms import Term, text
from ..rdf.vocabulary import RDF, XSD
from .entities import Pair
from .relations import MATCH_RELATIONS
from .rulings import Ruling

_NAMESPACE = "http://knowledgeweb.semanticweb.org/heterogeneity/alignment#"


class Reference(NamedTuple):
    pairs: list[Pair]
    undecided: list[Pair]  # these count neither way


def write_alignment(matches: Sequence[Ruling], ontologies: Sequence[str]) -> str:
    """`ontologies` are the IRIs of the source and the target, each empty if it has none."""
    heads = (
        f"  <onto{n}><Ontology{f' rdf:about={quoteattr(iri)}' if iri else ''}/></onto{n}>\n"
        for n, iri in enumerate(ontologies, 1)
    )
    cells = (
        "  <map>\n    <Cell>\n"
        f"      <entity1 rdf:resource={quoteattr(text(match.subject))}/>\n"
        f"      <entity2 rdf:resource={quoteattr(text(match.object))}/>\n"
        f"      <relation>{escape(MATCH_RELATIONS[match.relation].sign)}</relation>\n"
        f'      <measure rdf:datatype="{XSD}float">{match.confidence:g}</measure>\n'
        "    </Cell>\n  </map>\n"
        for match in matches
    )
    return (
        f'<?xml version="1.0" encoding="utf-8"?>\n<rdf:RDF xmlns="{_NAMESPACE}" xmlns:rdf="{RDF}">\n<Alignment>\n'
        f"  <xml>yes</xml>\n  <level>0</level>\n  <type>??</type>\n"
        f"{''.join((*heads, *cells))}</Alignment>\n</rdf:RDF>\n"
    )


def read_cells(content: bytes | str, name: str) -> Iterator[tuple[Term, str, Term, str]]:
    """Each cell's two terms with its sign between them, and its measure.

    The file is read as plain XML, since published alignments are often not valid RDF.
    """
    for cell in xml_root(content, name).iter("{*}Cell"):
        ends = [cell.find(f"{{*}}entity{n}") for n in (1, 2)]
        terms = [f"<{iri!s}>" for end in ends if end is not None for iri in end.attrib.values()[:1]]
        if len(terms) == 2:
            yield terms[0], (cell.findtext("{*}relation") or "=").strip(), terms[1], cell.findtext("{*}measure") or ""


def read_alignment(content: bytes | str, name: str) -> Reference:
    found: dict[str, list[Pair]] = {"=": [], "?": []}
    for one, sign, other, _ in read_cells(content, name):
        found.get(sign, []).append((one, other))
    return Reference(found["="], found["?"])


def score(found: Collection[Pair], reference: Reference) -> dict[str, float]:
    wanted, counted = set(reference.pairs), set(found) - set(reference.undecided)
    right = len(wanted & counted)
    return {
        "precision": round(right / max(len(counted), 1), 4),
        "recall": round(right / max(len(wanted), 1), 4),
        "f1": round(2 * right / max(len(counted) + len(wanted), 1), 4),
        "reference": len(wanted),
    }
