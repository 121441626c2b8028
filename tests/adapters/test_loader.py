import gzip
import json
import re
import threading

import pytest

from owlsmith.adapters import loader
from owlsmith.adapters.loader import load
from owlsmith.core.errors import InputError
from owlsmith.core.rdf.vocabulary import OWL, RDF
from owlsmith.state.settings import Settings

EX = "http://example.org/"


def ontology(name, *imports):
    header = f"<{name}> a {OWL.Ontology}" + "".join(f" ; {OWL.imports} <{target}>" for target in imports)
    return f"{header} .\n<{name}#Thing> a {OWL.Class} ; <urn:p> [] .\n"


def names(documents):
    return [document.name.rpartition("/")[2] for document in documents]


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / "work" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def offline(tmp_path):
    return lambda *sources, **more: load(sources, Settings(home=tmp_path / "home", offline=True, **more))


@pytest.fixture
def online(tmp_path):
    policy = {"offline": False, "allowed_hosts": ["127.0.0.1"], "http_retries": 0}
    return lambda *sources, **more: load(sources, Settings(home=tmp_path / "home", **policy | more))


def test_paths_urls_and_inline_files_share_no_blank_node(write, site, online):
    path = write("a.ttl", ontology(f"{EX}a"))
    site.pages |= {"/old": (301, {"Location": "/b"}, ""), "/b": ontology("")}
    loaded = online(path, f"{site.url}/old", {"name": "c.ttl", "content": ontology(f"{EX}c")}, path.as_uri())
    assert names(loaded.roots) == ["a.ttl", "b", "c.ttl"]
    assert loaded.paths == (path,)
    assert (f"<{site.url}/b>", RDF.type, OWL.Ontology) in loaded.merged()
    assert [o for _, o in loaded.merged().pairs("<urn:p>")] == ["_:b0_1", "_:b1_1", "_:b2_1"]


def test_a_source_that_cannot_be_read_is_fatal(write, offline, tmp_path):
    path = write("a.ttl", ontology(f"{EX}a"))
    for source, settings, cause in [
        (tmp_path / "gone.ttl", {}, "no such file"),
        (tmp_path, {}, "is a folder"),
        (f"{EX}a", {}, "offline"),
        ({"name": "a.ttl"}, {}, "content"),
        (path, {"max_file_size": 10}, "limit of 10 bytes"),
        (path, {"allow_local_files": False}, "may not be read"),
    ]:
        with pytest.raises(InputError, match=cause):
            offline(source, **settings)


def test_imports_beside_the_file_resolve_through_cycles(write, offline):
    root = write("a.ttl", ontology(f"{EX}a", f"{EX}b#", str(OWL)))
    by_name = write("b.owl.gz", gzip.compress(ontology(f"{EX}b", f"{EX}v/2", f"{EX}a/").encode()))
    by_iri = write(
        "other.ttl", f"@prefix v: <{EX}v/> . <{EX}c> {OWL.versionIRI} v:2 .\n" + ontology(f"{EX}c", f"{EX}b")
    )
    write("unrelated.ttl", ontology(f"{EX}d", f"{EX}v/2"))
    write("broken.ttl", ontology(f"{EX}v/2") + "oops")
    loaded = offline(root)
    assert (loaded.paths, loaded.missing) == ((root, by_name, by_iri), ())
    assert load([root], Settings(offline=True), follow_imports=False).paths == (root,)


def test_a_file_that_was_given_is_not_imported_again(write, offline):
    loaded = offline(
        write("x/a.ttl", ontology(f"{EX}a", "https://example.org/b")), write("y/z.ttl", ontology(f"{EX}b"))
    )
    assert (loaded.imports, loaded.missing) == ((), ())


@pytest.mark.parametrize(
    ("content", "taken"),
    [
        (ontology("http://mine.example/core") + f"<{EX}core#A> a {OWL.Class} .", False),
        (f"<http://mine.example/A> a {OWL.Class} .", False),
        (f"<{EX}core#A> a {OWL.Class} .", True),
        (ontology(""), True),
    ],
)
def test_a_file_name_alone_does_not_make_an_import(write, offline, content, taken):
    write("core.ttl", content)
    loaded = offline(write("a.ttl", ontology(f"{EX}a", f"{EX}core")))
    assert (len(loaded.imports), len(loaded.missing)) == (taken, not taken)


def test_typing_an_import_as_an_ontology_does_not_load_it(write, offline):
    write("b.ttl", ontology(f"{EX}b"))
    assert names(offline(write("a.ttl", ontology(f"{EX}a", f"{EX}b") + f"<{EX}b> a {OWL.Ontology} .")).imports) == [
        "b.ttl"
    ]


def test_relative_imports_follow_the_folders_without_showing_them(write, offline, tmp_path):
    root = write("main/a.ttl", ontology("", "parts/b.ttl", "../shared/c.ttl", "stray.ttl"))
    write("main/parts/b.ttl", ontology("", "d.ttl"))
    for name in ("main/parts/d.ttl", "shared/c.ttl", "stray.ttl"):
        write(name, ontology(""))
    loaded = offline(root)
    assert names(loaded.imports) == ["b.ttl", "c.ttl", "d.ttl"]
    (missing,) = loaded.missing
    assert re.fullmatch("https://local.example/[0-9a-f]{16}/stray.ttl", missing.iri)
    assert tmp_path.name not in str(list(loaded.merged()))


def test_the_catalog_serves_the_imports_of_imports_too(write, site, online):
    site.pages["/d"] = ontology(f"{EX}d")
    write(
        "catalog-v001.xml",
        f"""<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
        <group xml:base="my%20lib/"><uri name="{EX}b" uri="one.ttl"/></group>
        <rewriteURI uriStartString="{EX}v/" rewritePrefix="vendor/"/>
        <uri name="{EX}d" uri="{site.url}/d"/><uri name="urn:e" uri="gone.ttl"/></catalog>""",
    )
    write("my lib/one.ttl", ontology(f"{EX}b", f"{EX}v/c.ttl", f"{EX}d", "urn:e"))
    write("vendor/c.ttl", ontology(f"{EX}c"))
    loaded = online(write("a.ttl", ontology(f"{EX}a", f"{EX}b")))
    assert names(loaded.imports) == ["one.ttl", "c.ttl", "d"]
    assert "gone.ttl: is named in the catalog" in loaded.missing[0].reason


def test_mirrors_serve_even_inline_files_but_only_from_within(write, site, online):
    folder = write("mirror/b.ttl", ontology(f"{EX}x/b")).parent
    write("secret.ttl", ontology(f"{EX}secret"))
    site.pages["/copy/c"] = ontology("")
    content = ontology(f"{EX}a", f"{EX}x/b", f"{EX}c", f"{EX}x/%2e%2e/secret.ttl")
    loaded = online({"content": content}, mirrors={EX: f"{site.url}/copy/", f"{EX}x/": str(folder)})
    assert names(loaded.imports) == ["b.ttl", "c"]
    assert (f"<{EX}c>", RDF.type, OWL.Ontology) in loaded.merged()
    assert site.paths == ["/copy/c"]


def test_dead_and_unreadable_imports_are_named_and_the_rest_is_loaded(write, site, new_site, online):
    dead = new_site()
    dead.stop()
    site.pages |= {"/page": "<!doctype html><title>Docs</title>", "/bad": "\n<a> <b> .", "/good": ontology("")}
    targets = [f"{site.url}/{name}" for name in ("gone", "page", "bad", "good")] + [dead.url, "http://[oops"]
    root = write("a.ttl", ontology(f"{EX}a", *targets))
    loaded = online(root)
    assert names(loaded.imports) == ["good"]
    assert {missing.imported_by for missing in loaded.missing} == {str(root)}
    for missing, cause in zip(loaded.missing, ["404", "HTML", "line 2", "connection failed", "usable"], strict=True):
        assert cause in missing.reason
    assert site.requests[0].headers["accept"].startswith("text/turtle")


def test_imports_are_fetched_together_and_kept_in_order(write, site, online):
    together = threading.Barrier(12, timeout=30)

    def page(request):
        together.wait()
        return ontology("")

    site.pages |= {f"/{number}": page for number in range(12)}
    loaded = online(write("a.ttl", ontology(f"{EX}a", *(site.url + path for path in site.pages))), http_timeout=30)
    assert names(loaded.imports) == [str(number) for number in range(12)]


def test_an_endless_chain_of_imports_ends(write, site, online, monkeypatch):
    monkeypatch.setattr(loader, "MAX_IMPORTS", 3)
    site.pages |= {f"/{number}": ontology("", str(number + 1)) for number in range(9)}
    loaded = online(write("a.ttl", ontology(f"{EX}a", f"{site.url}/0")))
    assert len(loaded.imports) == 3
    assert "at most 3 imports" in loaded.missing[0].reason


def test_the_cache_serves_while_fresh_and_when_nothing_better_can_be_had(write, site, online, offline, tmp_path):
    root = write("a.ttl", ontology(f"{EX}a", f"{site.url}/b"))

    def version(loaded):
        return next(iter(loaded.imports[0].graph))[0]

    site.pages["/b"] = ontology("urn:1")
    assert version(online(root)) == "<urn:1>"
    site.pages["/b"] = ontology("urn:2")
    assert (version(online(root)), len(site.requests)) == ("<urn:1>", 1)
    assert version(online(root, import_cache_days=0)) == "<urn:2>"
    for page in ((500, {}, ""), "<html><body>For sale"):
        site.pages["/b"] = page
        assert version(online(root, import_cache_days=0)) == "<urn:2>"
    assert version(offline(root, import_cache_days=0)) == "<urn:2>"
    (entry,) = (tmp_path / "home" / "imports").iterdir()
    entry.write_bytes(entry.read_bytes()[:-5])
    assert "offline" in offline(root).missing[0].reason


def test_web_and_inline_documents_reach_no_local_file(write, site, online, monkeypatch):
    secret = write("secret.ttl", ontology(f"{EX}secret"))
    monkeypatch.chdir(secret.parent)
    site.pages["/b"] = content = ontology(f"{EX}b", secret.as_uri(), f"{EX}secret", "https://local.example/secret.ttl")
    for source in ({"name": str(secret.parent / "b.ttl"), "content": content}, f"{site.url}/b"):
        loaded = online(source)
        assert (loaded.paths, len(loaded.missing)) == ((), 3)
    root = write("a.ttl", ontology(f"{EX}a", f"{site.url}/b"))
    assert online(root).paths == (root,)
    assert secret in online(write("b.ttl", content)).paths


def test_an_inline_document_reaches_no_private_address_even_through_the_cache(write, site, online):
    site.pages["/b"] = ontology("")
    content = ontology(f"{EX}a", f"{site.url}/b")
    assert len(online(write("a.ttl", content)).imports) == 1
    assert "private address" in online({"content": content}).missing[0].reason
    assert site.paths == ["/b"]


def test_a_public_document_reaches_no_private_address(site, online, public_once):
    site.pages["/a"] = ontology("", "inside")
    assert "private address" in online(f"{site.url}/a").missing[0].reason
    assert site.paths == ["/a"]


def test_json_ld_contexts_follow_the_same_policy(write, site, online, offline):
    context = json.dumps({"@context": {"name": "urn:name"}})
    link = '</context.json>; rel="alternate"; type="application/ld+json"'
    site.pages |= {"/": (200, {"Content-Type": "text/html", "Link": link}, "<html>"), "/context.json": context}
    remote = write("remote.jsonld", json.dumps({"@context": site.url, "name": "Ann"}))
    with pytest.raises(InputError, match=r"remote.jsonld: needs the JSON-LD context .* offline"):
        offline(remote)
    assert list(online(remote).merged()) == list(offline(remote).merged()) == [("_:b0_1", "<urn:name>", '"Ann"')]

    beside = write("context.jsonld", context)
    content = json.dumps({"@context": "context.jsonld", "name": "Ann"})
    assert len(offline(write("local.jsonld", content)).merged()) == 1
    with pytest.raises(InputError, match="needs the JSON-LD context"):
        offline({"name": str(beside.parent / "inline.jsonld"), "content": content})
