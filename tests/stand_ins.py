"""Simulations of the outside services, written from their documentation. Each knows some numbered hearts."""

import json
from urllib.parse import parse_qsl, urlsplit

KEY = "k3y-0123456789"
HTML = {"Content-Type": "text/html"}


class StandIn:
    """The pages of a loopback site. ``faults`` are answers to give first, and ``asked`` the parameters it got."""

    def __init__(self, service, hearts=3):
        self.service, self.hearts, self.faults, self.asked = service, hearts, [], []

    def get(self, path, default):
        return self.answer

    def answer(self, request):
        address = urlsplit(request.path)
        params = json.loads(request.body) if request.body else dict(parse_qsl(address.query, keep_blank_values=True))
        self.asked.append(params)
        if self.faults:
            return self.faults.pop(0)
        method, path, field, reply = SERVICES[self.service]
        if (request.command, address.path) != (method, path):
            return 404, HTML, "<p>Not Found</p>"
        hits = range(self.hearts if "heart" in params.get(field, "").lower() else 0)
        body = reply(params, request.headers, hits)
        return body if isinstance(body, tuple) else (200, {"Content-Type": "application/json"}, json.dumps(body))


def label(n):
    return f"heart {n}" if n else "heart"


def page(hits, number, size):
    return hits[(int(number) - 1) * int(size) : int(number) * int(size)]


def ols4(params, headers, hits):
    fields = params.get("fieldList", "iri,label,description,ontology_name,type").split(",")
    docs = [
        {
            "iri": f"http://e/{n}",
            "label": label(n),
            "description": ["A pump."],
            "synonym": ["cor", "chest"],
            "exact_synonyms": ["cor"],
            "related_synonyms": ["chest"],
            "ontology_name": ontology,
            "type": "class",
        }
        for n in hits
        for ontology in ("defining", "importing")
    ]
    shown = docs[int(params.get("start", 0)) :][: int(params.get("rows", 10))]
    return {"response": {"numFound": len(docs), "docs": [{k: doc[k] for k in fields if k in doc} for doc in shown]}}


def bioportal(params, headers, hits):
    if headers["authorization"] != f"apikey token={KEY}":
        return 401, {}, json.dumps({"errors": [f"You must provide a valid API Key: {headers['authorization']}"]})
    number, size = int(params.get("page", 1)), min(int(params.get("pagesize", 50)), 5000)
    collection = [
        {"@id": f"http://e/{n}", "prefLabel": label(n), "synonym": ["cor"], "definition": ["A pump."]}
        | {"matchType": "prefLabel", "links": {"ontology": "http://e/ontologies/O", "ui": f"http://e/ui/{n}"}}
        for n in page(hits, number, size)
    ]
    return {"totalCount": len(hits), "nextPage": number + 1 if number * size < len(hits) else None} | {
        "collection": collection
    }


def lov(params, headers, hits):
    def result(n):
        name = label(n).replace(" ", "_")
        if n % 2:
            return {"uri": f"http://e/{name}", "prefixedName": f"e:{name}", "vocabulary": {"prefix": "e"}}
        return {"uri": [f"http://e/{name}"], "prefixedName": [f"e:{name}"], "vocabulary.prefix": ["e"]}

    shown = page(hits, params.get("page", 1), params.get("page_size", 10))
    return {"total_results": len(hits), "results": [result(n) | {"type": "class", "score": 1} for n in shown]}


def github(params, headers, hits):
    if headers["authorization"] != f"Bearer {KEY}":
        return 401, {}, json.dumps({"message": "Bad credentials"})
    hits = hits if params["q"].endswith(" extension:owl") else ()
    matches = {"text_matches": [{"fragment": "A pump."}]} if "text-match" in headers["accept"] else {}
    items = [
        {"name": f"{n}.owl", "path": f"src/{n}.owl", "html_url": f"http://e/{n}", "repository": {"full_name": "o/r"}}
        | matches
        for n in page(hits, params.get("page", 1), min(int(params.get("per_page", 30)), 100))
    ]
    return {"total_count": len(hits), "incomplete_results": False, "items": items}


def wikidata(params, headers, hits):
    if params["action"] != "wbsearchentities" or "language" not in params or int(params.get("limit", 7)) > 50:
        return {"error": {"code": "badvalue", "info": "A parameter is missing or out of range."}}
    start, size = int(params.get("continue", 0)), int(params.get("limit", 7))
    search = [
        {"id": f"Q{n}", "label": label(n), "match": {"type": "label", "text": label(n)}}
        | ({} if n else {"description": "A pump.", "aliases": ["cor"]})
        for n in hits[start:][:size]
    ]
    return {"success": 1, "search": search} | ({"search-continue": start + size} if start + size < len(hits) else {})


def dbpedia(params, headers, hits):
    if params.get("format") not in ("JSON", "JSON_RAW"):
        return 200, {}, "<ArrayOfResults/>"
    docs = [{"resource": [f"http://e/{n}"], "label": [label(n)], "comment": ["A <B>pump</B>."]} for n in hits]
    return {"docs": docs[: int(params["maxResults"])]}


def mediawiki(params, headers, hits):
    if not headers["user-agent"].startswith("owlsmith/"):
        return 403, HTML, "Please set a user-agent."
    if params.get("siprop") == "statistics":
        return {"query": {"statistics": {"pages": 1000, "articles": 2}}}
    # Half of the pages on hearts are also on valves.
    hits = hits[::2] if "valve" in params["srsearch"] else hits
    start, size = int(params.get("sroffset", 0)), min(int(params.get("srlimit", 10)), 500)
    snippet = 'A <span class="searchmatch">pump</span>&#46;'
    search = [{"title": label(n), "pageid": n, "snippet": snippet} for n in hits[start:][:size]]
    onward = {"continue": {"sroffset": start + size, "continue": "-||"}} if start + size < len(hits) else {}
    return {"query": {"searchinfo": {"totalhits": len(hits)}, "search": search}} | onward


def tavily(params, headers, hits):
    if headers["authorization"] != f"Bearer {KEY}":
        return 401, {}, json.dumps({"detail": {"error": "Unauthorized: missing or invalid API key."}})
    if params["max_results"] > 20 or headers["content-type"] != "application/json":
        return 400, {}, json.dumps({"detail": {"error": "Bad request."}})
    results = [{"title": label(n), "url": f"http://e/{n}", "content": "A pump.", "score": 0.9} for n in hits]
    return {"results": results[: params["max_results"]]}


def google(params, headers, hits):
    if KEY not in (params.get("key"), headers["x-goog-api-key"]) or "cx" not in params:
        return 403, {}, json.dumps({"error": {"code": 403, "message": "The caller is not registered."}})
    start, size = int(params.get("start", 1)), int(params.get("num", 10))
    if not 1 <= size <= 10 or start < 1 or start + size - 1 > 100:
        return 400, {}, json.dumps({"error": {"code": 400, "message": "Request contains an invalid argument."}})
    hits = hits[::2] if "valve" in params["q"] else hits
    items = [{"title": label(n), "link": f"http://e/{n}", "snippet": "A pump."} for n in hits[start - 1 :][:size]]
    return {"searchInformation": {"totalResults": str(len(hits))}} | ({"items": items} if items else {})


SERVICES = {
    "ols4": ("GET", "/base/api/search", "q", ols4),
    "bioportal": ("GET", "/base/search", "q", bioportal),
    "lov": ("GET", "/base/term/search", "q", lov),
    "github": ("GET", "/base/search/code", "q", github),
    "wikidata": ("GET", "/base", "search", wikidata),
    "dbpedia": ("GET", "/base/api/search", "query", dbpedia),
    "wikipedia": ("GET", "/base", "srsearch", mediawiki),
    "tavily": ("POST", "/base/search", "query", tavily),
    "mediawiki": ("GET", "/base", "srsearch", mediawiki),
    "google-cse": ("GET", "/base", "q", google),
}
