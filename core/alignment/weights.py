"""The weight of each feature of a pair, in log-odds: 0 is an even chance, 2 is about 0.9 and -2 about 0.1.

`evals/matching.py --fit` fits such a table. Identifiers, instances, codes and overlapping definitions are too rare in
the public tasks to be fitted, so their weights stand where they are used.
"""

from collections.abc import Mapping

# The value of each feature that a pair has.
Features = dict[str, float]
Weights = Mapping[str, float]

WEIGHTS: Weights = {
    "same name": 3.65,
    "same name: one word": 0.47,
    "same name: property": -3.46,
    "same name: described property": -1.68,
    "same name: other wording": -1.15,
    "same name: exact synonym": -0.89,
    "same name: loose synonym": 0.0,
    "same name: broad or narrow synonym": -3.73,
    "same name: shortened label": -0.25,
    "same name: other language": 0.0,
    "same name: ontologies overlap": -0.06,
    "similar names": 1.41,
    "similar names: overlap": 0.81,
    "similar names: same words": 0.17,
    "similar names: property": -0.5,
    "similar names: synonym": -1.71,
    "similar names: ontologies overlap": 2.23,
    "words differ": -1.5,
    "words differ: opposed": -1.21,
    "words differ: numbers": -2.0,
    "word added: number": -2.0,
    "word added: head": -1.45,
    "word added: modifier": -0.93,
    "word added: property": -0.5,
    "word added: common": 0.81,
    "word added: to one word": 0.28,
    "word added: tells siblings apart": -0.28,
    "no word in common": -0.5,
    "word read as: learnt": -0.29,
    "word read as: stem": -0.43,
    "word read as: prefix": -0.79,
    "word read as: same start": -1.19,
    "word read as: typo": 0.16,
    "word read as: initials": -0.22,
    "definitions agree": 0.0,
    "definitions clash": -0.76,
    "parents match": 1.94,
    "ancestors match": 1.03,
    "parents unrelated": -0.16,
    "branches differ": -0.88,
    "children match": 1.01,
    "descendants match": 0.71,
    "children: numbers differ": -0.5,
    "children differ": -0.49,
    "properties match": 0.4,
    "ends match": 2.62,
    "ends compatible": 0.0,
    "ends differ in breadth": -0.5,
    "ends differ": -5.55,
    "ends unmatched": -1.5,
    "meaning": 0.81,
    "meaning: likeness": 0.95,
    "meaning: each other's nearest": 0.19,
    "meaning: property": -2.52,
    "meaning: spelling": 4.27,
    "meaning: long name": -2.41,
    "meaning: shape": 5.03,
    "meaning: ontologies overlap": 0.38,
    "meaning: depths differ": -1.15,
    "meaning: descendants differ": -1.12,
    "meaning: both have descendants": 0.85,
    "meaning: both have properties": 1.47,
    "meaning: ancestors alike": 0.19,
    "meaning: descendants alike": 1.27,
    "meaning: domains alike": 0.19,
    "meaning: properties alike": 0.51,
}


def weigh(features: Features, weights: Weights) -> float:
    return sum([weights[name] * value for name, value in features.items()])
