import html
import re
from itertools import combinations, pairwise
from random import Random

import pytest
from lxml import etree

from owlsmith.core.errors import InputError
from owlsmith.core.generation.diagrams.diagram import MOST_BOXES, ValueRow, columns, diagram_of, wrapped
from owlsmith.core.generation.diagrams.geometry import Dimensions, place
from owlsmith.core.generation.diagrams.mermaid import mermaid
from owlsmith.core.generation.diagrams.svg import svg_file
from owlsmith.core.ontology import Ontology
from owlsmith.core.rdf.parse import parse
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.rdf.terms import literal

HEADER = "@prefix : <http://example.org/ns#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . "
SVG = "{http://www.w3.org/2000/svg}"


def drawn(data, ontology=":x :y :z .", focus=None):
    document, given = parse(HEADER + data, "data.ttl"), parse(HEADER + ontology, "input.ttl")
    return diagram_of(document.graph, Ontology(given.graph), Prefixes(document.prefixes), "Title", focus)


def test_values_are_rows_and_links_between_one_pair_share_an_arrow():
    diagram = drawn(
        ':a a :A ; :name "Ada"@en ; :page <http://example.com/> ; :likes :a, :b ; :knows :b . :b a :B ; :n 4 .',
        focus="<http://example.org/ns#a>",
    )
    first, second = diagram.boxes
    assert (first.classes, first.name, first.kind, second.kind) == ((":A",), ":a", "focus", "node")
    assert first.rows == (
        ValueRow(":name", '"Ada"@en'),
        ValueRow(":page", "http://example.com/"),
        ValueRow(":likes", "(itself)"),
    )
    assert diagram.arrows == ((0, 1, (":likes", ":knows")),)


def test_a_listed_member_is_a_value_and_a_code_is_shown_by_its_label():
    ontology = ':red a :Colour . :P12 rdfs:label "has colour" . :Q5 rdfs:label "car" .'
    (box,) = drawn(":a a :Q5 ; :P12 :red . :red a :Colour .", ontology).boxes
    assert (box.classes, box.rows) == (("car",), (ValueRow("has colour", ":red"),))


@pytest.mark.parametrize(
    "said",
    [
        "</text><script>x()",
        "]]> &amp; <!--",
        'a" onload="x',
        "**b** `c` $$d$$",
        '"] --> n9["',
        "#35; %%{init}%%",
        "漢字 😀",
    ],
)
def test_any_text_stays_text(said):
    diagram = drawn(f":a a :C1 ; :p {literal(said)} ; :p1 :b . :b a :B .", f":C1 rdfs:label {literal(said)} .")
    root = etree.fromstring(svg_file(diagram).encode())
    tags = {element.tag.removeprefix(SVG) for element in root.iter()}
    assert tags <= {"svg", "title", "style", "rect", "g", "path", "polygon", "text"}
    assert f'"{said}"' in [element.text for element in root.iter(f"{SVG}text")]
    content = re.fullmatch(r'    n0\["([^"]*)"\]', mermaid(diagram).splitlines()[1])[1]
    encoded = re.sub(r"</?[bi]>|<w?br>", "", content)
    assert not re.search(r"[<>&*`$%\[\]{}]|#(?!\d+;)", encoded)
    assert f'"{said}"' in html.unescape(re.sub(r"#(\d+;)", r"&#\1", encoded))


def test_mermaid_sees_no_keyword_or_icon_in_a_label():
    written = mermaid(drawn(':a :p "direction LR style classDef fa:fa-user www.example.org http://x $$" .'))
    assert not re.search(r"direction|style|classDef|fa:fa-|www\.|://", written)
    assert "#58;<wbr>fa-" in written and "#36;<wbr>#36;" in written


def test_control_characters_do_not_reach_the_xml():
    root = etree.fromstring(svg_file(drawn(r':a :p "one\u0001\u202etwo\nthree" .')).encode())
    assert '"one two three"' in [element.text for element in root.iter(f"{SVG}text")]


@pytest.mark.parametrize("said", ["x" * 500, "漢" * 90, "a b " * 50, "ex:useSensitivePersonalInformation"])
def test_a_long_text_is_wrapped_within_its_width(said):
    lines = wrapped(said, 20, 3)
    assert 1 < len(lines) <= 3 and max(map(columns, lines)) <= 21


def test_too_many_nodes_are_refused():
    with pytest.raises(InputError, match=f"{MOST_BOXES + 1} nodes and 0 links are too many to draw"):
        svg_file(drawn(" ".join(f":n{number} a :A ." for number in range(MOST_BOXES + 1))))


def rectangle(centre, size):
    return centre.x - size.width / 2, centre.y - size.height / 2, centre.x + size.width / 2, centre.y + size.height / 2


def overlap(a, b):
    return min(a[2], b[2]) - max(a[0], b[0]) > -1e-6 and min(a[3], b[3]) - max(a[1], b[1]) > -1e-6


def points_along(line):
    for (*_, a), (b, c, d) in pairwise([(line.start,), *line.curves]):
        for t in (0.1, 0.3, 0.5, 0.7, 0.9):
            weights = ((1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3)
            yield tuple(sum(w * point[axis] for w, point in zip(weights, (a, b, c, d), strict=True)) for axis in (0, 1))


@pytest.mark.parametrize("seed", range(25))
def test_nothing_overlaps_and_every_arrow_joins_its_boxes(seed):
    rng = Random(seed)
    boxes = [Dimensions(rng.randint(40, 380), rng.randint(29, 200)) for _ in range(rng.randint(2, 11))]
    links = list(dict.fromkeys(tuple(rng.sample(range(len(boxes)), 2)) for _ in range(rng.randint(0, 2 * len(boxes)))))
    labels = [Dimensions(rng.randint(20, 220), rng.choice((19, 36))) for _ in links]
    placed = place(boxes, links, labels)
    of_boxes = [rectangle(placed.boxes[at], size) for at, size in enumerate(boxes)]
    of_labels = [rectangle(placed.lines[at].label, size) for at, size in enumerate(labels)]
    everything = of_boxes + of_labels
    assert not any(overlap(a, b) for a, b in combinations(everything, 2))
    assert all(min(r) >= 0 and r[2] <= placed.size.width and r[3] <= placed.size.height for r in everything)
    for at, (start, end) in enumerate(links):
        line = placed.lines[at]
        assert overlap(line.start * 2, of_boxes[start]) and overlap(line.tip * 2, of_boxes[end])
        others = [other for other in everything if other is not of_labels[at]]
        assert not any(overlap(point * 2, other) for point in points_along(line) for other in others)
