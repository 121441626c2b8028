import rdflib

from owlsmith.graphs import generate


def test_only_opaque_iris_get_their_label_as_a_comment(inline):
    ontology = r""":X_0001 a owl:Class ; rdfs:label "assay\n. <urn:a> <urn:b> <urn:c> ." .
    :E21_Person a owl:Class ; rdfs:label "Person" ."""
    data = generate.invoke({"ontologies": [inline(ontology)]})["data"]
    lines = [line for line in data.splitlines() if "  # " in line]
    assert lines and all("X_0001" in line and line.endswith("# assay . <urn:a> <urn:b> <urn:c> .") for line in lines)
    assert (rdflib.URIRef("urn:a"), None, None) not in rdflib.Graph().parse(data=data, format="turtle")
