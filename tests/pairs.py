"""Two made-up ontologies that leave the evidence in doubt, and scripted models that are asked about them."""

import json
import random

HEADER = """@prefix : <http://example.org/{side}#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
"""


class Pair:
    """Each family has a head and two members with the same name on both sides, and six that differ in one word.

    Half of those six are counterparts, and nothing in the files tells which half.
    """

    def __init__(self, families):
        draw = random.Random(0)

        def word():
            return "".join(draw.choice("bdfgklmnprtvz") + draw.choice("aiou") for _ in range(4)) + "k"

        self.terms, self.same = {"source": [], "target": []}, set()
        for _ in range(families):
            head = word()
            alike = [(head, head, None, True)] + [(name := f"{word()} {head}", name, head, True) for _ in range(2)]
            for member in range(6):
                stem = f"{word()} {word()} {head}"
                alike.append((f"{word()} {stem}", f"{word()} {stem}", head, member % 2 == 0))
            for one, other, parent, same in alike:
                self.terms["source"].append((one, parent))
                self.terms["target"].append((other, parent))
                self.same |= {(one, other)} if same else set()
        self.parents = dict(self.terms["source"] + self.terms["target"])

    def scatter(self):
        """Put every other member under the next family's head, and hide where each family's last two belong."""
        heads = [name for name, parent in self.terms["source"] if not parent]
        for side, terms in self.terms.items():
            for at, (name, parent) in enumerate(terms):
                self.parents[name] = parent and heads[(at // 9 + at % 9 % 2) % len(heads)]
                terms[at] = (name, None if side == "source" and at % 9 > 6 else self.parents[name])
        return [name for at, (name, _) in enumerate(self.terms["source"]) if at % 9 > 6]

    def turtle(self, side):
        return HEADER.format(side=side) + "".join(
            f':{name.replace(" ", "_")} a owl:Class ; rdfs:label "{name}" {f"; rdfs:subClassOf :{up}" * bool(up)}.\n'
            for name, up in self.terms[side]
        )

    @property
    def request(self):
        files = {side: {"name": f"{side}.ttl", "content": self.turtle(side)} for side in self.terms}
        return files | {"tasks": ["match"]}

    def truth(self, question):
        if "source" in question:
            one = question["source"]["name"]
            for other in question["candidates"]:
                if (one, other) in self.same or one == other:
                    return other, "exact"
                if is_probe(question) and (self.parents.get(one) == other or self.parents.get(other) == one):
                    return other, "broader" if self.parents.get(one) == other else "narrower"
            return "", "none"
        head = self.parents.get(question["class"]["name"])
        if "candidate" in question:
            return "subClassOf" if question["candidate"]["name"] == head else "none"
        return next((code for code, option in question["candidates"].items() if option["name"] == head), "none")

    def mistakes(self, result):
        return len(self.same ^ {(match["subject_label"], match["object_label"]) for match in result["matches"]})


def is_probe(question):
    """Every other question is about a member of a family, and shows its parent."""
    return "parents" not in question["source"]


def questions_in(request):
    return [json.loads(line) for line in request.text.split("\n") if line.startswith('{"id": ')]


def answering(answer, confidence=lambda _: 0.9):
    """A script that gives `answer(question)` to each question, and leaves out those for which that is None.

    The answer about a term is the chosen name and the relation.
    """

    def entry(question):
        given = answer(question)
        said = dict(zip(("term", "relation"), given, strict=True)) if isinstance(given, tuple) else {"answer": given}
        return given and {"id": question["id"], **said, "confidence": confidence(question)}

    def script(request):
        return {"answers": [*filter(None, map(entry, questions_in(request)))]}

    return script
