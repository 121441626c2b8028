import csv
import io
from dataclasses import replace

import pytest
import yaml

from owlsmith.core.alignment.decisions import read_rows
from owlsmith.core.alignment.outputs import REVIEW, SSSOM, TABLES, Sides
from owlsmith.core.alignment.rulings import Ruling
from owlsmith.core.alignment.table_additions import with_additions
from owlsmith.core.rdf.document import Loaded
from owlsmith.core.rdf.parse import parse

S, T = "http://s.example/", "http://t.example/"
CLASSES = "@prefix {0}: <{1}> . @prefix owl: <http://www.w3.org/2002/07/owl#> . {0}:A a owl:Class . {0}:B a owl:Class ."
SIDES = Sides(tuple(Loaded((parse(CLASSES.format(*side), "o.ttl"),)) for side in (("s", S), ("t", T))))
SURE = Ruling("match", f"<{S}A>", "equivalent", f"<{T}A>", True, "evidence", 0.9, ("same label", "parents match"))
CLOSE = Ruling("match", f"<{S}B>", "equivalent", f"<{T}B>", True, "evidence", 0.6, ("alike",), doubt="a close call")
EDGE = Ruling("edge", f"<{S}B>", "subClassOf", f"<{S}A>", True, "evidence", 0.8, ("its head",))
FIRST = SIDES.files([SURE, CLOSE, EDGE])


def rerun(earlier, rulings=(SURE, CLOSE, EDGE)):
    """Also holds that a further run changes nothing."""
    fresh = SIDES.files(rulings)
    files = with_additions(fresh, [*earlier.items()], lambda: SIDES.terms)
    tables = [(name, files[name]) for name in (SSSOM, *TABLES)]
    assert with_additions(fresh, tables, lambda: SIDES.terms) == files
    assert with_additions(files, [*earlier.items()], lambda: SIDES.terms) == files
    return files


def rows(text):
    return list(csv.DictReader((line for line in text.splitlines() if line[0] != "#"), delimiter="\t"))


def metadata(text):
    return yaml.safe_load("\n".join(line[1:] for line in text.splitlines() if line[0] == "#"))


def with_column(text, title, cell):
    """Filled in for the first row."""
    lines = text.splitlines()
    at = next(at for at, line in enumerate(lines) if line.startswith("subject"))
    lines[at : at + 2] = f"{lines[at]}\t{title}", f"{lines[at + 1]}\t{cell}"
    return "\n".join(lines) + "\n"


def saved(text, separator, quoting):
    """As a spreadsheet writes back what it opened: padded to one width."""
    cells, file = list(csv.reader(text.splitlines(), delimiter="\t")), io.StringIO()
    width = max(map(len, cells)) + 1
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(row + [""] * (width - len(row)) for row in cells)
    return file.getvalue()


def test_tables_that_nobody_edited_leave_no_trace():
    changed = [Ruling(*("match", f"<{S}A>", "equivalent", f"<{T}A>"), True, "api", 0.7, ("another reason",))]

    assert rerun({name: FIRST[name] for name in (SSSOM, *TABLES)}, changed) == SIDES.files(changed)


@pytest.mark.parametrize("separator", "\t;,")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
@pytest.mark.parametrize("name", [REVIEW, "edges.tsv", SSSOM])
def test_a_column_and_comment_lines_stay_however_the_table_was_saved(name, separator, quoting):
    edited = f"# Zoë, May; final\n{with_column(FIRST[name], 'Checked By', '-1')}# ends here\n"

    text = rerun({name: saved(edited, separator, quoting)})[name]

    assert text.startswith("# Zoë, May; final\n")
    assert text.splitlines()[-1].rstrip() == "# ends here"
    assert rows(text)[0] == rows(FIRST[name])[0] | {"Checked By": "-1"}


def test_columns_with_no_name_or_the_same_name_stay_apart():
    edited = with_column(FIRST[REVIEW], "comment\t\tnote\tnote", "one\ttwo\tthree\tfour")

    assert rerun({REVIEW: edited})[REVIEW] == edited


@pytest.mark.parametrize("name", ["edges.tsv", SSSOM])
def test_what_was_added_to_a_row_that_is_gone_moves_to_review(name):
    files = rerun({name: with_column(FIRST[name], "ticket", "T-7")}, [CLOSE])

    assert "T-7" not in files[name]
    moved = rows(files[REVIEW])[-1]
    statement = (f"{S}A", "equivalent", f"{T}A") if name == SSSOM else (f"{S}B", "subClassOf", f"{S}A")
    assert (moved["subject_id"], moved["relation"], moved["object_id"]) == statement
    assert (moved["ticket"], moved["now"], moved["decision"]) == ("T-7", "left out", "")


def test_old_evidence_is_not_taken_for_a_comment_when_a_match_is_withdrawn():
    withdrawn = replace(SURE, holds=False, doubt="it conflicts", evidence=(*SURE.evidence, "removed"))

    files = rerun({SSSOM: with_column(FIRST[SSSOM], "ticket", "T-7")}, [withdrawn, CLOSE])

    assert [(row["ticket"], row["comment"]) for row in rows(files[REVIEW])] == [("T-7", ""), ("", "")]


def test_a_table_of_ones_own_adds_to_the_review_in_any_spelling():
    mine = "Subject ID,Object ID,Decision,Reason,Comment\nt:b,s:b,unsure,too vague,ask Al\ns:A,t:A,,fine,\n"

    found = rows(rerun({"folder/mine.csv": mine})[REVIEW])

    assert [(r["subject_id"], r["now"], r["decision"], r["reason"], r["your_Reason"], r["comment"]) for r in found] == [
        (f"{S}B", "matched", "unsure", "a close call", "too vague", "ask Al"),
        (f"{S}A", "matched", "", "", "fine", ""),
    ]


def test_sssom_keeps_its_metadata_prefixes_notes_and_other_mappings():
    edited = (
        with_column(FIRST[SSSOM], "author_id", "orcid:0000-1")
        .replace("#curie_map:\n", "#curie_map:\n#    orcid: https://orcid.org/\n#    spare: https://spare.example/\n")
        .replace(
            "https://w3id.org/sssom/license/unspecified", "https://example.org/cc0\n#creator_id:\n#  - orcid:0000-2"
        )
        .replace("#mapping_tool", "#extra:\n#  page: https://example.org/page\n#mapping_tool")
        .replace("parents match", "parents match. Seen by Al")
        .replace("evidence: alike", "not sure")
    ) + "s:B\t\tskos:broadMatch\tt:A\n"

    text = rerun({SSSOM: edited})[SSSOM]

    found = metadata(text)
    assert (found["license"], found["creator_id"]) == ("https://example.org/cc0", ["orcid:0000-2"])
    assert found["extra"] == {"page": "https://example.org/page"}
    assert found["curie_map"].keys() - metadata(FIRST[SSSOM])["curie_map"].keys() == {"orcid", "spare"}
    assert [(row["predicate_id"], row["comment"], row["author_id"]) for row in rows(text)] == [
        ("skos:exactMatch", "evidence: same label; parents match | note: Seen by Al", "orcid:0000-1"),
        ("skos:exactMatch", "evidence: alike | note: not sure", ""),
        ("skos:broadMatch", "", ""),
    ]


def test_another_tools_set_lends_its_columns_but_not_its_licence_or_its_other_rows():
    theirs = (
        f"# curie_map:\n#   a: {S}\n#   b: {T}\n#   s: https://staff.example/\n# license: https://example.org/closed\n"
        "subject_id\tpredicate_id\tobject_id\tauthor_id\na:A\tskos:exactMatch\tb:A\ts:al\nx:A\tskos:exactMatch\tb:B\ts:bo\n"
    )

    files = rerun({"theirs.tsv": theirs})

    assert [row["author_id"] for row in rows(files[SSSOM])] == ["s2:al", ""]
    assert metadata(files[SSSOM])["curie_map"]["s2"] == "https://staff.example/"
    assert "closed" not in files[SSSOM]
    assert files[REVIEW] == FIRST[REVIEW]


def test_a_row_that_is_commented_out_decides_nothing_and_stays():
    edited = FIRST[SSSOM].replace("\ns:B", "\n#s:B")

    assert len(read_rows(edited, "f")) == 1
    assert "\n#s:B" in rerun({SSSOM: edited}, [SURE])[SSSOM]
