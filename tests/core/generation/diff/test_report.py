from markdown_it import MarkdownIt

from owlsmith.core.generation.diff import report
from owlsmith.core.generation.diff.report import as_markdown, as_text

SHAPE = ":S sh:targetClass :C ; sh:property {} ."


def test_what_an_input_says_stays_text(compared):
    hostile = r'"``` </details><img src=x> @all [a](http://e.org) **b**\n# Title\u001B[2J"'
    old = SHAPE.format(f"[ sh:path :p ; sh:in (1 {hostile}) ]")
    found = compared(
        old, SHAPE.format("[ sh:path :p ; sh:in (1) ]") + f":T sh:targetClass :D . :D rdfs:label {hostile} ."
    )
    blocks = MarkdownIt().parse(as_markdown(found))
    tokens = [token for block in blocks for token in (block, *(block.children or ())) if token.type != "inline"]
    assert {token.type for token in tokens if "@all" in token.content} == {"code_inline", "fence"}
    assert "\x1b" not in as_text(found, with_witnesses=True)


def test_the_same_change_to_many_properties_is_said_once(compared):
    paths = [f"[ sh:path :p{number} ; {{}} ]" for number in range(3)]
    old, new = (SHAPE.format(", ".join(path.format(body) for path in paths)) for body in ("", "sh:minCount 1"))
    assert "- Each of these 3 is now required: `:p0`, `:p1` and `:p2`.\n" in as_markdown(compared(old, new))


def test_the_same_change_to_many_classes_is_said_once(compared):
    old, new = (
        " ".join(f"[] sh:targetClass :{c} ; sh:nodeKind sh:{k} ." for c in "AB") for k in ("BlankNodeOrIRI", "IRI")
    )
    assert "**`:A` and `:B`**\n\n- An instance must now be an IRI" in as_markdown(compared(old, new))


def test_witnesses_give_way_to_the_size_of_a_comment_and_changes_do_not(compared, monkeypatch):
    found = compared(SHAPE.format("[ sh:path :p ]"), SHAPE.format("[ sh:path :p ; sh:maxCount 1 ; sh:class :D ]"))
    monkeypatch.setattr(report, "LONGEST_COMMENT", len(as_markdown(found)) - 1)
    markdown = as_markdown(found)
    assert len(markdown) <= report.LONGEST_COMMENT
    assert (markdown.count("\n- `:p` m"), markdown.count("```turtle")) == (2, 1)


def test_a_missing_import_is_in_the_first_line(inline, monkeypatch):
    from owlsmith.adapters.diff import diff

    monkeypatch.setenv("OWLSMITH_OFFLINE", "true")
    file = inline(":A a owl:Class . <urn:o> a owl:Ontology ; owl:imports <urn:missing> .")
    assert report.verdict(diff(file, file)) == "Not fully checked. No change to what is valid."
