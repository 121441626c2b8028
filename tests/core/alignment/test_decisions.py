import csv
import io

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from owlsmith.core.alignment.decisions import Decision, Terms, read_rows
from owlsmith.core.alignment.entities import Entity, EntitySet
from owlsmith.core.alignment.rulings import Ruling
from owlsmith.core.alignment.sssom import write_sssom
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.prefixes import Prefixes
from owlsmith.core.text.tables import write_table

quick = settings(derandomize=True, max_examples=100, deadline=None)
A, B, X = "<http://s.example/A>", "<http://s.example/B>", "<http://t.example/X>"
HEADER = "subject_id\trelation\tobject_id\tdecision\n"
SSSOM = "# curie_map:\n#   s: http://s.example/\n#   t: 'http://t.example/'\nsubject_id\tpredicate_id\tobject_id\tpredicate_modifier\n"


def ontology(*terms):
    return EntitySet("o", {term: Entity(term, "class", "label") for term in terms})


def read(content, source=(A, B), target=(X,)):
    return Terms(ontology(*source), ontology(*target), Prefixes()).decisions(read_rows(content, "f"), "f")


def saved(text, separator, quoting=csv.QUOTE_MINIMAL):
    """As a spreadsheet writes back what it opened: padded to one width."""
    rows, file = list(csv.reader(text.splitlines(), delimiter="\t")), io.StringIO()
    width = max(map(len, rows))
    csv.writer(file, delimiter=separator, quoting=quoting).writerows(row + [""] * (width - len(row)) for row in rows)
    return file.getvalue()


@quick
@given(
    st.sampled_from("\t;,"),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([str, str.upper, str.lower, str.title]),
    st.sampled_from(["", "Révision, 2026\n\n", "sep=;\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_table_means_the_same_however_it_was_saved(separator, encoding, case, title, quoting):
    a, b, x = (term[1:-1] for term in (A, B, X))
    rows = f"{a}\tequivalent\t{x}\taccept \n\n\t\t\t\n{a}\tsubClassOf\t{b}\treject\n{b}\t\t{x}\t\n"

    found, notes = read((title + saved(case(HEADER + rows), separator, quoting)).encode(encoding))

    assert (found, notes) == ([Decision(A, "equivalent", X, True), Decision(A, "subClassOf", B, False)], [])


@pytest.mark.parametrize("separator", "\t;,")
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_sssom_accepts_rejects_and_passes_over(separator, quoting):
    rows = "t:X\tskos:exactMatch\ts:A\t\ns:B\towl:equivalentClass\tt:X\tNot\n"
    rows += "t:X\tskos:broadMatch\ts:B\t\ns:A\tskos:closeMatch\tt:X\t\ns:A\trdfs:seeAlso\tt:X\t\n"
    rows += "s:B\tskos:exactMatch\tz:Z\t\n"

    found, notes = read(saved(SSSOM + rows, separator, quoting))

    assert [d[:4] for d in found] == [
        (A, "equivalent", X, True),
        (B, "equivalent", X, False),
        (B, "narrowMatch", X, True),
    ]
    assert "passed over" in notes[0]


IRIS = st.builds(
    "<{}{}>".format,
    st.sampled_from(["http://a.example/", "http://a.example/x#", "urn:x:", "http://purl.obolibrary.org/obo/MA_"]),
    st.text("aB1_-./%é", min_size=1, max_size=5),
)


@quick
@given(IRIS, IRIS, st.sampled_from("\t;,"), st.sampled_from([{}, {"skos": "http://a.example/", "on": "urn:x:"}]))
def test_written_sssom_reads_back_even_through_a_spreadsheet(one, other, separator, prefixes):
    match = Ruling("match", one, "equivalent", other, True, "evidence", 0.9, ("a, b; c",))
    written = write_sssom([match], ontology(one), ontology(other), prefixes)

    assert [row.decision[:4] for row in read_rows(saved(written, separator), "f")] == [(one, "equivalent", other, True)]


@quick
@given(st.lists(st.text('=+-@\t\n\r",; a', max_size=6), min_size=2, max_size=4), st.sampled_from("\t;,"))
def test_no_cell_becomes_a_formula_or_another_cell(cells, separator):
    line = write_table(["x"], [cells]).split("\n")[1]

    assert len(next(csv.reader([line], delimiter="\t"))) == len(cells)
    split = next(csv.reader([line.replace("\t", separator)], delimiter=separator))
    assert len(split) == len(cells)
    assert not any(cell.startswith(("=", "+", "-", "@")) for cell in split)


def test_a_signed_number_stays_a_number():
    assert write_table(["x"], [["-1", "+0.5", "-1+A1"]]) == "x\n-1\t+0.5\t'-1+A1\n"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("a\tb\n1\t2\n", "has no header"),
        (f"{HEADER}{A}\t\t{X}\tyes\ngeprüft\n".encode("cp1252"), r"f, line 3: is not UTF-8 text \(byte 0xFC\)"),
        (b"\xd0\xcf\x11\xe0\xa1", "is a workbook"),
        (b"PK\x03\x04", "is a workbook"),
        (f"{HEADER}{A}\t\t{X}\tmaybe so\n", r"f.*2.*'maybe so' is neither accept nor reject"),
        (f"{HEADER}{A}\tlikes\t{X}\tyes\n", "the relation 'likes'"),
        (f"{HEADER}{A}\t\t{X}\tyes\n{X}\t\t{A}\tno\n", "both accepted and rejected"),
        (f"{HEADER}{A}\t\t{B}\tyes\n", "links a term of the source to a term of the target"),
        (f'{HEADER}"{A}\t\t{X}\tyes\n', "Put quotes around a cell"),
        (f"{SSSOM}q:A\tskos:exactMatch\tt:X\n", "Check its curie_map"),
    ],
)
def test_a_faulty_table_is_refused_with_its_cause(content, message):
    with pytest.raises(InputError, match=message):
        read(content)
