from recipe_inputs import SHOP

SHAPES = [{"name": "shapes.ttl", "content": SHOP}]


def test_a_recipe_comes_as_text_or_a_mapping_and_reads_no_file(server, tmp_path):
    def invoke(recipe):
        return server.post("/generate/invoke", json={"input": {"shapes": SHAPES, "recipe": recipe}})

    (tmp_path / "toys.csv").write_text("name\nSecret\n")
    first = invoke("format: 1\nclasses: {Product: {rows: [{name: Kite}]}}")
    assert first.status_code == 200, first.text
    as_text = first.json()["output"]["data"]
    as_mapping = invoke({"format": 1, "classes": {"Product": {"rows": [{"name": "Kite"}]}}}).json()["output"]["data"]
    assert as_text == as_mapping
    assert '"Kite"' in as_text
    refused = invoke({"format": 1, "classes": {"Product": {"rows": str(tmp_path / "toys.csv")}}})
    assert (refused.status_code, "only a recipe in a local file" in refused.text) == (422, True)
