"""The quick reader of N-Triples gives what the Turtle reader gives, or leaves the text to it."""

from random import Random

from owlsmith.core.errors import InputError
from owlsmith.core.rdf import read_ntriples
from owlsmith.core.rdf.parse import parse_quads
from owlsmith.core.rdf.vocabulary import XSD

NODES = ["<http://a/b>", "<urn:é>", "<http://a/../c#d>", "_:b1", "_:0a.b"]
ODD_NODES = [
    "<a b>",
    "<http://a/b c>",
    "<rel>",
    "<http://a/\\u00e9>",
    "<http://a/\u00a0>",
    "_:a.",
    "_:é",
    '"s"',
    "a",
    "<a:",
]
PIECES = [
    *"ab .#<'é😀\t\x7f\ufffe\x85",
    " .",
    "\\n",
    '\\"',
    "\\\\",
    "\\'",
    "\\u00e9",
    "\\u000a",
    "\\u0001",
    "\\U0001F600",
]
ODD_PIECES = ['"', "\\", "\n", " .\n", "\\ud800", "\\U00110000", "\\U00000041", "\\x"]
TAILS = ["", "", "@en", "@EN-gb", f"^^{XSD.int}", f"^^{XSD.string}"]
ODD_TAILS = ["@en_GB", "@en--ltr", "@", "^^<int>", "^^xsd:int", " <http://a/g>", ', "b"']
ENDS, ODD_ENDS = (
    [" .\n"] * 9 + [" .\n\n", " .\n# <a:b> <a:b> <a:b> .\n", " .\r\n"],
    [".\n", " . # c\n", " . ", "\n", " ;\n"],
)


def random_text(draw):
    def pick(usual, odd):
        return draw.choice(odd if draw.random() < 0.02 else usual)

    def line():
        value = f'"{"".join(pick(PIECES, ODD_PIECES) for _ in range(draw.randint(0, 3)))}"{pick(TAILS, ODD_TAILS)}'
        end = value if draw.random() < 0.7 else pick(NODES, ODD_NODES)
        return f"{pick(NODES, ODD_NODES)} {pick(NODES[:3], NODES + ODD_NODES)} {end}{pick(ENDS, ODD_ENDS)}"

    return "".join(line() for _ in range(draw.randint(1, 5))).removesuffix(draw.choice(["", "\n"]))


def outcome(text):
    try:
        return parse_quads(text, "data.nt")
    except InputError as error:
        return str(error)


def test_both_readers_agree(monkeypatch, seeds=range(3000)):
    monkeypatch.setattr(read_ntriples, "_BLOCK", 40)
    taken = 0
    for seed in seeds:
        text = random_text(Random(seed))
        # A leading space means nothing, and is more than the quick reader takes.
        assert outcome(text) == outcome(f" {text}"), seed
        taken += bool(read_ntriples.plain_lines(text, str))
    assert len(seeds) / 3 < taken < len(seeds) and not read_ntriples.plain_lines(" <a:b> <a:b> <a:b> .\n", str)
