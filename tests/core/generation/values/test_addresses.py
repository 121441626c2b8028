import re

MEDIA = "https://www.iana.org/assignments/media-types/"


def generated(owlsmith, inline, tmp_path, turtle: str, *options: str) -> str:
    (tmp_path / "input.ttl").write_text(inline(turtle)["content"])
    run = owlsmith("generate", *options, "input.ttl", "--offline", "-o", "data.ttl")
    assert run.returncode == 0, run.stderr
    return (tmp_path / "data.ttl").read_text()


def test_codes_take_their_addresses_until_the_list_is_used_up(owlsmith, inline, tmp_path):
    data = generated(owlsmith, inline, tmp_path, ":MediaType a owl:Class .", "--count", "MediaType=9")
    assert re.search(rf'<{MEDIA}text/csv> a \S+ ;\s+rdfs:label "text/csv"', data)
    assert len(re.findall(r" a \S*MediaType", data)) == 9
    assert "media-type-9 " in data


def test_an_address_must_fit_the_shapes(owlsmith, inline, tmp_path):
    shapes = ':S a sh:NodeShape ; sh:targetClass :MediaType ; sh:pattern "json$|/data/" .'
    data = generated(owlsmith, inline, tmp_path, shapes, "--shapes")
    assert f"<{MEDIA}application/json>" in data
    assert f"<{MEDIA}text/csv>" not in data


def test_a_class_with_properties_of_its_own_is_not_a_code(owlsmith, inline, tmp_path):
    ontology = ":Frequency a owl:Class . :headway a owl:DatatypeProperty ; rdfs:domain :Frequency ."
    assert "ex:frequency-1 a" in generated(owlsmith, inline, tmp_path, ontology)
