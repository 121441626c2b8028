import pytest
from recipe_inputs import SHOP, read, t, typed

from owlsmith.core.errors import InputError

CLEAN = "name,listPrice,launched\nCafé,1234.5,2024-01-31\nTea,,2024-02-01\n"


def rows_of(content):
    content = content if isinstance(content, bytes) else content.encode()
    return read("classes: {Product: {rows: a.csv}}", open_table=lambda name: (name, content)).classes[t("Product")]


def test_a_table_without_a_count_is_made_once():
    group = rows_of(CLEAN)
    assert (group.count, group.fixed) == (2, True)
    assert [row[t("listPrice")] for row in group.rows] == [(typed("1234.5", "decimal"),), ()]


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.replace("1234.5", "1.2345E+03") + "Total,1234.5,\n",
        CLEAN.replace(",", "\t").encode("utf-16"),
        "sep=;\nProducts 2024;;\n\nName;List price;LAUNCHED;\nCafé;1.234,5;31.01.2024;\n;;;\nTea;;01.02.2024;\n",
        'name,list_price,:launched\nCafé,"1,234.5",1/31/2024\nTea,,2/1/2024\n',
        "name;listPrice;launched\nCafé;1\u00a0234,5;31/01/2024 00:00\nTea;;2024/2/1\n",
    ],
)
def test_a_table_reads_as_spreadsheets_save_it(content):
    assert rows_of(content).rows == rows_of(CLEAN).rows


def test_a_column_takes_its_datatype_from_the_ontology_where_the_shapes_name_none():
    table, turtle = b"name;approved\nTea;31.01.2019", f"{SHOP} :approved rdfs:range xsd:date ."
    recipe = read("classes: {Product: {rows: a.csv}}", turtle, open_table=lambda name: (name, table))
    assert recipe.classes[t("Product")].rows[0][t("approved")] == (typed("2019-01-31", "date"),)


def test_rows_may_be_in_the_recipe():
    rows = "[{name: Café, listPrice: 1234.5, launched: 2024-01-31}, {name: Tea, launched: 2024-02-01}]"
    assert read(f"classes: {{Product: {{rows: {rows}}}}}").classes[t("Product")].rows == rows_of(CLEAN).rows


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("name,listPirce\nA,1", "a.csv, line 1: .*Did you mean :listPrice"),
        ("name,listPrice\nA,cheap", "a.csv, line 2: .*takes xsd:decimal"),
        ('name,listPrice\nA,"1,234"', "line 2: .*Write 1234 or 1.234"),
        ("name,launched\nA,01/02/2024", "line 2: .*the day or the month"),
        ("name,listPrice\n,1", "a.csv, line 2: :name is empty, and is required"),
        ("name,Name\nA,B", "two columns"),
        ("name\n", "has 0 rows"),
        ("1,2\n3,4", "no header with columns that name properties"),
        (b"PK\x03\x04", "is a workbook"),
    ],
)
def test_a_wrong_table_is_refused_with_its_line_and_cause(content, message):
    with pytest.raises(InputError, match=message):
        rows_of(content)


def test_a_recipe_that_is_no_local_file_reads_none():
    with pytest.raises(InputError, match="line 2: only a recipe in a local file"):
        read("classes: {Product: {rows: a.csv}}")
