"""Small ontologies for the tests of extraction and placement. A class's IRI is made from its label."""

from hypothesis import strategies as st

from owlsmith.core.alignment.entities import Entity, EntitySet, Name


def iri(label, side="a"):
    return f"<http://{side}.example/{label.replace(' ', '_')}>"


def hierarchy(lines, side="a", *, disjoint=(), kind="class", parts=True, definitions=None):
    """Each line is a label, "child < parent" or "part @ whole"."""
    edges = {}
    for line in lines:
        sign = "@" if "@" in line else "<"
        lower, *upper = (label.strip() for label in line.split(sign))
        for label in (lower, *upper):
            edges.setdefault(label, {"<": [], "@": []})
        edges[lower][sign] += [iri(label, side) for label in upper]
    entities = [
        Entity(
            iri(label, side),
            kind,
            label,
            (Name(label),),
            (definitions[label],) if label in (definitions or ()) else (),
            parents=tuple(ends["<"]),
            wholes=tuple(ends["@"]),
        )
        for label, ends in edges.items()
    ]
    groups = tuple(tuple(iri(label, side) for label in group) for group in disjoint)
    return EntitySet(side, {e.iri: e for e in entities}, iri("part of", side) if parts else None, groups)


@st.composite
def hierarchies(draw, side="a"):
    """Names from a few words, so that rules fire often, with any edges, cycles included."""
    names = st.lists(st.sampled_from(["red", "door", "frame", "lock", "of"]), min_size=1, max_size=3).map(" ".join)
    labels = draw(st.lists(names, min_size=2, max_size=14, unique=True))
    pairs = st.lists(st.sampled_from(labels), min_size=2, max_size=2, unique=True)
    edges = draw(st.lists(st.tuples(pairs, st.sampled_from("<<@")), max_size=12))
    lines = dict.fromkeys(f"{lower} {sign} {upper}" for (lower, upper), sign in edges)
    return hierarchy([*labels, *lines], side, disjoint=draw(st.lists(pairs, max_size=3)))


def edges_of(ontology):
    return {
        (entity.iri, relation, end)
        for entity in ontology.entities.values()
        for relation, ends in (("subClassOf", entity.parents), ("part_of", entity.wholes))
        for end in ends
    }


def entailed(edges):
    """The closure, by brute force."""
    closure = set(edges)
    while more := {(a, r if r == s else "part_of", d) for a, r, b in closure for c, s, d in edges if b == c} - closure:
        closure |= more
    return closure


def contradictions(edges, disjoint):
    under = {(a, b) for a, relation, b in entailed(edges) if relation == "subClassOf"}
    under |= {(term, term) for group in disjoint for term in group}
    return {(a, one, other) for a, _ in under for one, other in disjoint if {(a, one), (a, other)} <= under}
