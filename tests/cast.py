"""A scripted supervisor, worker and reviewer that do the least that is right. A test replaces the part it is about."""

import re
from itertools import count

from scripted_model import Call

PARTS = {
    "You plan": "plan",
    "You supervise": "delegate",
    "You write the values": "fill",
    "You edit part": "work",
    "Several workers": "finalise",
    "You review": "review",
    "Summarise": "compact",
}
EMPTY_PLAN = {"story": "A day like any other.", "language": "en", "cast": [], "things": [], "links": [], "counts": []}
SHAPES = """
:Garage a owl:Class, sh:NodeShape; rdfs:comment "A place to park."; sh:property
    [ sh:path :capacity; sh:minCount 1; sh:maxCount 1; sh:datatype xsd:integer; sh:minInclusive 1 ],
    [ sh:path :kind; sh:minCount 1; sh:maxCount 1; sh:in ( :Open :Covered ) ] .
:Stay a owl:Class, sh:NodeShape; sh:property
    [ sh:path :garage; sh:minCount 1; sh:maxCount 1; sh:class :Garage ],
    [ sh:path :after; sh:maxCount 1; sh:class :Stay ],
    [ sh:path :startDate; sh:minCount 1; sh:maxCount 1; sh:datatype xsd:date ],
    [ sh:path :endDate; sh:minCount 1; sh:maxCount 1; sh:datatype xsd:date ] .
"""
PLAN = EMPTY_PLAN | {
    "cast": ["Quay Street opened in 2019"],
    "things": [
        {"id": "quay", "class": ":Garage", "label": "Quay Street", "note": "By the harbour"},
        {"id": "one", "class": "Stay", "label": "First stay", "note": ""},
        {"id": "two", "class": ":Stay", "label": "Second stay", "note": ""},
    ],
    "links": [{"subject": "two", "property": ":after", "object": "one"}],
    "counts": [{"class": ":Stay", "count": 4}],
}
DONE = Call("worker_progress", {"status": "DONE", "summary": "All conforms."})
ACCEPT = Call("output_feedback", {"state": "ACCEPTED", "feedback": "Good."})
THREAD = {"configurable": {"thread_id": "t"}}
TOOLS_MODE = {"worker": {"mode": "tools"}, "workers": 1}
_SERIAL = count(1)


def part_of(request):
    return next(part for opening, part in PARTS.items() if request.messages[0]["content"].startswith(opening))


def section(request, name):
    found = re.search(rf"<{name}>\n(.*?)\n</{name}>", request.messages[1]["content"], re.DOTALL)
    return found[1] if found else ""


def turn(request):
    return sum(message["role"] == "assistant" for message in request.messages)


def delegate(request):
    shapes = [line.split(" (")[0] for line in section(request, "waiting_shapes").splitlines()]
    workers = int(re.search(r"to (\d+)", section(request, "workers"))[1])
    shares = [(n + 1, shapes[n::workers]) for n in range(workers)]
    return [Call("delegate_tasks", {"worker": n, "shapes": share, "instructions": ""}) for n, share in shares if share]


def value(hint):
    """Something that fits a field's hint."""
    if found := re.search(r"formatted like (.*)|one of (.*?)(?: \||, or another|$)", hint):
        return found[1] or found[2]
    if hint.startswith("text"):
        return f"Scripted wording number {next(_SERIAL)}"
    return True if hint.startswith("boolean") else 7


def values(hint, number):
    if found := re.search(r"one of (.*?)(?:, or another|$)", hint):
        return found[1].split(" | ")[:number]
    return [value(hint) for _ in range(number)]


def fill(request):
    answers, node = {}, {}
    for line in section(request, "nodes").splitlines():
        if not line.startswith(" "):
            node = answers[re.match(r"[^ ,]+", line)[0]] = {}
        elif found := re.match(r"  fill (\S+) \((.*?)\)(?: - not accepted.*)?$", line):
            several = re.search(r"\b(\d+) different values|\d+ to (\d+)(?:,|$)", found[2])
            node[found[1]] = values(found[2], int(several[1] or several[2])) if several else value(found[2])
    return answers


DEFAULTS = {
    "plan": lambda _: EMPTY_PLAN,
    "delegate": delegate,
    "fill": fill,
    "work": lambda _: Call("worker_progress", {"status": "DONE", "summary": "Nothing to change."}),
    "finalise": lambda _: "done",
    "review": lambda _: Call("output_feedback", {"state": "ACCEPTED", "feedback": "Good."}),
    "compact": lambda _: "I read things.",
}


def cast(**parts):
    """Each part is an answer, or a function from the request to one."""

    def answer(request):
        part = (DEFAULTS | parts)[part_of(request)]
        return part(request) if callable(part) else part

    return answer


def by_turn(*answers):
    """The answers of one conversation, in order."""
    return lambda request: answers[min(turn(request), len(answers) - 1)]
