"""Two small ontologies whose integration has a tie, a conflict, an edge and a placement to decide."""

from browser_steps import MARKUP

_HEAD = """
@prefix {0}: <http://example.org/{0}#> . @prefix : <http://example.org/{0}#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""
PLAIN = ("anchor", "bucket", "candle", "drum", "extremities", "funnel", "glove", "harp")
_PLAIN = "".join(f':{name} a owl:Class ; rdfs:label "{name}" .\n' for name in PLAIN)
_SOURCE = f"""
:Mammal a owl:Class ; owl:disjointWith :Tool . :Tool a owl:Class .
:Bat a owl:Class ; rdfs:subClassOf :Mammal ; rdfs:comment "It flies at night. {MARKUP}" .
:FruitBat a owl:Class ; rdfs:subClassOf :Bat .
:Crane a owl:Class ; rdfs:label "crane" .
:Lid a owl:Class . :JarLid a owl:Class ; rdfs:subClassOf :Lid . :PotLid a owl:Class ; rdfs:subClassOf :Lid .
:BoxLid a owl:Class ; rdfs:subClassOf :Lid . :PanLid a owl:Class .
:ClawHammer a owl:Class ; rdfs:subClassOf :Tool .
:markup a owl:Class ; rdfs:label "{MARKUP}" .
"""
_TARGET = f"""
:Tool a owl:Class . :Bat a owl:Class ; rdfs:subClassOf :Tool . :Mammal a owl:Class .
:Bird a owl:Class ; owl:disjointWith :Machine . :Machine a owl:Class .
:C_0001 a owl:Class ; rdfs:label "crane" ; rdfs:subClassOf :Bird .
:C_0002 a owl:Class ; rdfs:label "crane" ; rdfs:subClassOf :Machine .
:markup a owl:Class ; rdfs:label "{MARKUP}" .
"""
REQUEST = {
    side: {"name": f"{prefix}.ttl", "content": _HEAD.format(prefix) + _PLAIN + turtle}
    for side, prefix, turtle in (("source", "zoo", _SOURCE), ("target", "shed", _TARGET))
}


def change(subject, other, decision, relation="equivalent", comment="", task="match", was=None):
    """What the page sends for one row."""
    ends = {
        "subject_id": f"http://example.org/zoo#{subject}",
        "object_id": f"http://example.org/{'zoo' if task == 'edge' else 'shed'}#{other}",
    }
    now = {"decision": decision, "relation": decision and relation, "comment": comment}
    return {"task": task, **ends, "was": was or dict.fromkeys(now, ""), "now": now}
