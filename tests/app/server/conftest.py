import pytest
from cast import cast
from live_server import live_server
from scripted_model import Fail, Hang, ScriptedModel

OTHERS = {"silent": Hang(), "broken": Fail(401, "no such key")}


@pytest.fixture(scope="session")
def model():
    """Scripted: `silent` never replies, `broken` refuses, and any other does the least that is right."""
    with ScriptedModel(lambda request: OTHERS.get(request.model) or cast()(request)) as scripted:
        yield scripted


@pytest.fixture(scope="session")
def server(tmp_path_factory, model):
    limits = {"OWLSMITH_SERVE__MAX_RUNNING": "2", "OWLSMITH_ALLOWED_MODELS": "ollama:*", "OWLSMITH_MAX_CALLS": "3"}
    with live_server(tmp_path_factory.mktemp("served"), **model.env(), **limits) as client:
        yield client


@pytest.fixture
def zoo(inline):
    turtle = """
    :Animal a owl:Class . :Bird a owl:Class ; rdfs:subClassOf :Animal . :Owl a owl:Class ; rdfs:subClassOf :Bird .
    :Keeper a owl:Class . :Vet a owl:Class . :phone a owl:DatatypeProperty ; rdfs:label "phone" .
    :sam1 a :Keeper ; rdfs:label "Sam Reed" ; :phone "111" . :sam2 a :Vet ; rdfs:label "Sam Reed" ; :phone "222" .
    """
    return inline(turtle, "zoo.ttl")
