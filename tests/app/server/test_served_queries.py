from query_examples import AS_ONTOLOGY, QUERIES, files


def test_inline_queries_are_answered_and_a_folder_of_the_server_is_not_read(server, tmp_path):
    request = {**AS_ONTOLOGY, "queries": files({"join": QUERIES["join"]}), "save_answers": True}
    output = server.post("/generate/invoke", json={"input": request}).json()["output"]
    assert output["answers"]["join"]["results"]["bindings"]
    (tmp_path / "join.rq").write_text(QUERIES["join"])
    refused = server.post("/generate/invoke", json={"input": request | {"queries": [str(tmp_path)]}})
    assert refused.status_code >= 400 and "local files may not be read" in refused.text
