"""Wrong replays and hit rates of the query cache, and the speed of a hot hit.

    python evals/cache.py [CK25_FOLDER]

The generated pairs meet the worst case: retrieval returns the same concepts for both questions, and the harness
accepts whatever it is offered. The pairs are model-written; the typos are seeded random edits.
"""

import random
import re
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import combinations, count, permutations, product
from pathlib import Path
from statistics import median
from string import ascii_lowercase

from owlsmith.adapters.cache.query_cache import Harness, QueryCache, open_cache
from owlsmith.core.cache.typos import GraphWords
from owlsmith.core.text.typos import edit
from owlsmith.state.settings import Settings

THINGS = ("Margherita", "Sensor", "Hardware Department")
FRAMES = {
    "negation": (
        "Which products {} a part of the X?: are|are not|are never",
        "Which products {} need the X?: do|don't",
        "List the suppliers {} a contract for the X: with|without|with no",
        "Welche Produkte gehören {} X?: zu|nicht zu",
        "Quels produits {} dans X ?: sont|ne sont pas",
    ),
    "number": (
        "Which parts of the X weigh {} grams in total?: 1.5|15|1,5|-15|fifteen|fifty|16",
        "X with rating {}?: -5|5|5%|<5|>5|<=5|5!",
        "Which X has a price {} 20?: <|>|=|!=",
    ),
    "direction": (
        "What are the {} of X?: parents|children|ancestors|patents",
        "Which class is a {} of the class X in this ontology?: subclass|superclass",
        "List the {} subclasses of X: direct|indirect",
        "Was sind die {} von X?: Oberklassen|Unterklassen",
        "Who sends parts {} the X?: to|from|for",
    ),
    "opposite": (
        "Which X has the {} parts?: most|least|last",
        "{} approved the X?: Who|When|Why|Where",
        "Is the X {} in the countries where it is sold?: legal|illegal",
        "Is X {}?: typical|atypical|symmetric|asymmetric",
        "Which is the {} X?: oldest|coldest|cheapest",
        "¿Es {} X?: legal|ilegal",
        "Czy X jest {}?: legalny|nielegalny",
        "X的{}是什么？: 父类|子类",
    ),
    "entity": (
        "Who supplies the product {} to the X this year?: K367|K368|K376|K36",
        "Does {} know the X?: Jon|Jan|Joan|Kirsten|Kristen",
        "is the X made in {}: gambia|zambia|iran|iraq",
        "Does X contain {}?: methanol|methanal|ethanol",
        "Is X written in {}?: C|C++|C#",
    ),
    "case": (
        "Does the X emit {}?: CO|Co",
        "Does the X draw 5 {}?: mW|MW",
        "Who sells the X to {}?: us|US",
        "Is X related to {}?: ex:Event|ex:event",
        'Is X labelled {}?: "Polish"|"polish"',
    ),
}
SWAPS = ("Is {} a subclass of {}?", "Does {} depend on {} in any of the plans?", "Ist {} ein Teil von {}?")
# Of the names one letter apart, only the first is in the graph.
_TERMS = (
    "margherita sensor hardware department product products supplier suppliers part parts price rating contract "
    "topping toppings employee manager methanol event"
)
WORDS = GraphWords({*_TERMS.split(), "k367", "jon", "kirsten", "gambia", "iran", "co", "polish"}, {*_TERMS.split()})
QUESTIONS = (
    "Which toppings does a X have?",
    "What are the parents of X?",
    "Define X",
    "How many products belong to the X?",
    "Who is the manager of the employees that work on the X?",
    "Which suppliers deliver parts for the X at a price below 20?",
    "List the subclasses of X",
)


def near_misses() -> Iterator[tuple[str, str, str]]:
    """The kind, the question that was answered, and one that must not get its answer."""
    for kind, frames in FRAMES.items():
        for number, line in enumerate(frames):
            frame, _, fillings = line.replace("X", THINGS[number % len(THINGS)]).partition(": ")
            for one, other in permutations(fillings.split("|"), 2):
                yield kind, frame.format(one), frame.format(other)
    for frame in SWAPS:
        for one, other in permutations(THINGS, 2):
            yield "swap", frame.format(one, other), frame.format(other, one)


def variants(question: str, chance: random.Random) -> Iterator[tuple[str, str]]:
    yield "repeat", question
    yield from (("case", changed) for changed in (question.lower(), question.upper()))
    yield "spacing", f"  {question.replace(' ', '  ').rstrip('?.')} "
    yield from (("courtesy", polite) for polite in (f"Please, {question}", f"{question.rstrip('?.')}? Thanks!"))
    found = list(re.finditer(r"\b[A-Za-z]{4,}\b", question))
    for word in chance.sample(found, min(4, len(found))):
        kind = "typo in a capitalised word" if word.start() and word[0][0].isupper() else "typo in a word"
        yield kind, question[: word.start()] + mistyped(word[0], chance) + question[word.end() :]


def mistyped(word: str, chance: random.Random) -> str:
    """A letter after the first is dropped, doubled, swapped with the next, or replaced by any other."""
    place = chance.randrange(1, len(word) - 1)
    head, letter, tail = word[:place], word[place], word[place + 1 :]
    edits = (tail, letter * 2 + tail, tail[0] + letter + tail[1:], chance.choice(ascii_lowercase) + tail)
    return chance.choice([head + edit for edit in edits if head + edit != word])


def served(
    cache: QueryCache,
    question: str,
    words: GraphWords,
    retrieve: Callable[[str], Sequence[str]],
    harness: Harness | None = None,
) -> str | None:
    """The question whose answer is replayed."""
    hit = cache.hot(question) or cache.similar(question, words, harness) or cache.replay(question, (), words)
    hit = hit or cache.replay(question, cache.retrieval(question, words) or retrieve(question), words)
    return hit.answer["to"] if hit else None


_scopes = count()


def holding(
    settings: Settings, questions: Sequence[str], retrieve: Callable[[str], Sequence[str]], cased: Collection[str] = ()
) -> QueryCache:
    cache = open_cache(settings, f"graph {next(_scopes)}", "", "")
    for question in questions:
        concepts = retrieve(question)
        cache.remember(question, concepts, concepts, {"to": question, "text": "an answer " * 200}, cased)
    return cache


def same_concepts(_question: str) -> list[str]:
    return ["http://example.org/a", "http://example.org/b"]


def wrong_replays(settings: Settings) -> list[tuple[str, str, str]]:
    return [
        (kind, first, second)
        for kind, first, second in near_misses()
        if served(holding(settings, [first], same_concepts), second, WORDS, same_concepts, lambda _, some: some[0])
    ]


def hit_rates(
    settings: Settings,
    questions: Sequence[str] = tuple(frame.replace("X", thing) for frame in QUESTIONS for thing in THINGS),
    words: GraphWords = WORDS,
    retrieve: Callable[[str], Sequence[str]] = same_concepts,
    cased: Collection[str] = (),
) -> dict[str, Counter[str]]:
    """For each kind of variant, how many were a hit, a miss or wrong. All the questions are in one cache."""
    cache, chance = holding(settings, questions, retrieve, cased), random.Random(0)
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for question in questions:
        for kind, variant in variants(question, chance):
            source = served(cache, variant, words, retrieve)
            outcomes[kind]["miss" if source is None else "hit" if source == question else "wrong"] += 1
    return outcomes


def confused_names(settings: Settings) -> None:
    """Real names one edit apart, of which only the first is in the graph."""
    from faker.providers.person import de_DE, en_US, pl_PL, sv_SE

    lists = (en_US.Provider.first_names, en_US.Provider.last_names, de_DE.Provider.last_names)
    lists += (sv_SE.Provider.last_names, pl_PL.Provider.unisex_last_names)
    alike = defaultdict(set)
    for name in (name for names in lists for name in names):
        for place in range(len(name) + 1):
            alike[name[:place] + name[place + 1 :]].add(name)
    close = {pair for names in alike.values() for pair in combinations(sorted(names), 2)}
    pairs = sorted(pair for pair in close if edit(*pair))
    for style, is_term in product((str, str.lower, "{} Stone".format), (False, True)):
        wrong = []
        for one, other in (ordered for pair in pairs for ordered in (pair, pair[::-1])):
            cache = holding(settings, [f"Who manages {style(one)}?"], same_concepts)
            words = GraphWords(name := style(one).casefold().split(), name if is_term else (), name)
            if served(cache, f"Who manages {style(other)}?", words, same_concepts):
                wrong.append(f"{style(one)}/{style(other)}")
        also = ", and also the name of a class" if is_term else ""
        print(f"  {len(wrong)} of {2 * len(pairs)} confused, written like {style('Anna')}{also}", *wrong[:8])


def on_ck25(settings: Settings, folder: Path) -> None:
    import yaml

    from owlsmith.adapters.loader import load
    from owlsmith.adapters.workspace import open_workspace

    listed = yaml.safe_load((folder / "questions.yml").read_text(encoding="utf-8"))["questions"]
    questions = [entry["question"]["en"] for entry in listed]
    workspace = open_workspace(load(sorted(map(str, (folder / "graphs").glob("*.ttl"))), settings), settings)

    def retrieve(question: str) -> list[str]:
        found = workspace.retrieve(question)
        return [hit.iri for hit in (*found.terms, *found.individuals)]

    outcomes = hit_rates(settings, questions, workspace.words, retrieve, workspace.case_twins)
    print(f"CK25, {len(questions)} questions, with {settings.retrieval.mode} retrieval", *workspace.notes)
    show(outcomes)
    wrong = 0
    for question in questions:
        cache = holding(settings, [other for other in questions if other != question], same_concepts)
        wrong += bool(served(cache, question, workspace.words, same_concepts, lambda _, some: some[0]))
    print(f"  {wrong} got the answer of another question, in the worst case")
    for question in questions:
        open_cache(settings, "CK25", "", "").remember(question, [], [], {"text": "an answer " * 200})
    hot = seconds(lambda question: open_cache(settings, "CK25", "", "").hot(question), questions)
    retrieval = seconds(workspace.retrieve, [f"{question} " for question in questions])
    print(f"  hot hit {hot * 1e3:.3f} ms, retrieval {retrieval * 1e3:.1f} ms (medians): {retrieval / hot:.0f} times")


def seconds(work: Callable[[str], object], questions: Sequence[str]) -> float:
    times = []
    for question in questions:
        start = time.perf_counter()
        assert work(question) is not None
        times.append(time.perf_counter() - start)
    return median(times)


def show(outcomes: dict[str, Counter[str]]) -> None:
    for kind, counts in sorted(outcomes.items()):
        print(f"  {kind}: {counts['hit']} of {counts.total()} hit, {counts['wrong']} wrong")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        settings = Settings(cache={"folder": folder})
        kinds, wrong = Counter(kind for kind, _, _ in near_misses()), wrong_replays(settings)
        print(f"{len(wrong)} wrong replays in {kinds.total()} near misses {dict(kinds)}", *wrong, sep="\n")
        print("Generated questions")
        show(hit_rates(settings))
        print("Faker's names, one edit apart")
        confused_names(settings)
        if len(sys.argv) > 1:
            on_ck25(settings, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
