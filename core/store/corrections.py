"""Works out the change that each kind of correction makes. The store then validates it like any other."""

from collections.abc import Collection, Iterable, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple, get_args

from ..errors import InputError
from ..rdf.graph import Graph
from ..rdf.terms import Term, Triple
from ..shapes.syntax import references, shape_name, shapes_in
from .adoption import without_shapes
from .change import Action, Applied, Change, Correction, differences
from .contents import Contents
from .facts import By, Fact, FactChecker, Refused, spelt
from .history import undone_revisions
from .write_validation import facts_behind

MAX_REASON = 2000


class Corrected(NamedTuple):
    """What a correction did."""

    revision: int | None  # its place in the history, or None if it changed nothing
    committed: int  # facts that were new, or came from a new source
    retracted: int  # facts: a quad counts once for each source
    inferred: int
    no_longer_inferred: int
    still_held: list[Triple]  # retracted, but another source asserts them or they still follow


def signed(contents: Contents, action: Action, source: Term, by: By, reason: str) -> Correction:
    """A correction, with its author checked as that of a fact is."""
    checker = FactChecker(contents.prefixes)
    if by not in get_args(By):
        raise Refused([f"The correction is by {by!r}, and must be by one of: {', '.join(get_args(By))}."])
    if not isinstance(reason, str) or len(reason) > MAX_REASON or reason != reason.encode(errors="replace").decode():
        raise Refused([f"The reason must be text of at most {MAX_REASON:,} characters."])
    return Correction(action, checker.source(source), by, reason)


def outcome(contents: Contents, applied: Applied) -> Corrected:
    change, (gained, lost) = applied.change, differences([applied])
    asserted, retracted = (
        {fact.triple for fact in change.facts},
        dict.fromkeys(fact.triple for fact in change.retracted),
    )
    return Corrected(
        contents.latest if change else None,
        len(change.facts),
        len(change.retracted),
        sum(triple not in asserted for triple in gained.triples),
        sum(triple not in retracted for triple in lost.triples),
        [triple for triple in retracted if triple not in asserted and triple in contents.closure],
    )


def assertions_of(
    contents: Contents, triples: Iterable[Triple], graph: Term | None, asserted_by: Term | None
) -> list[Fact]:
    """The facts that state the triples. Raises Refused for a triple that has none, which is most likely a slip."""
    found, problems, behind = [], [], []
    for triple in dict.fromkeys(triples):
        facts, shown = contents.asserted.of(triple), spelt(triple, contents.prefixes)
        if chosen := [fact for fact in facts if graph in (None, fact.graph) and asserted_by in (None, fact.source)]:
            found += chosen
        elif facts:
            short = contents.prefixes.shorten
            origins = (
                f"by {short(f.source or '')} in {short(f.graph) if f.graph else 'the default graph'}" for f in facts
            )
            problems.append(f"{shown} is asserted only {' and '.join(dict.fromkeys(origins))}.")
        elif triple in contents.closure and (reason := contents.reasoner.reason(triple)):
            premises = " and ".join(spelt(premise, contents.prefixes) for premise in reason.premises[:4])
            problems.append(f"Nobody asserts {shown}: it follows by {reason.rule} from {premises or 'nothing else'}.")
            behind += facts_behind(contents, triple)
        else:
            values = [spelt([o], contents.prefixes) for o in islice(contents.closure.objects(*triple[:2]), 3)]
            problems.append(f"The store does not hold {shown}." + (f" It has {', '.join(values)}." if values else ""))
    if problems:
        raise Refused(problems, behind)
    return found


def other_values(contents: Contents, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that give these subjects and predicates other objects. A fact in a named graph displaces only there."""
    stated = {fact.triple for fact in facts}
    return [
        old
        for s, p, graph in dict.fromkeys((fact.subject, fact.predicate, fact.graph) for fact in facts)
        for o in contents.closure.objects(s, p)
        if (s, p, o) not in stated
        for old in contents.asserted.of((s, p, o))
        if graph in (None, old.graph)
    ]


def no_longer_said(contents: Contents, source: Term, facts: Sequence[Fact]) -> list[Fact]:
    """The facts of a source that are not among those of its new version."""
    kept = set(facts)
    return [fact for fact in contents.asserted.standing(source) if fact not in kept]


def withdrawal(contents: Contents, shapes: Collection[Term], rules: Collection[str]) -> Change:
    adopted, known = contents.schema.shapes, {rule.id: rule for rule in contents.schema.rules}
    known |= {rule.tag: rule for rule in contents.schema.rules}
    problems = [f"There is no rule {name}." for name in rules if name not in known]
    problems += (f"No shape {spelt([s], contents.prefixes)} is adopted." for s in shapes if not adopted.about(s))
    if problems:
        raise Refused(problems)
    kept = without_shapes(adopted, list(shapes)) if shapes else adopted
    gone = [triple for triple in adopted if triple not in kept]
    _check_unused(contents, gone)
    return Change(withdrawn_shapes=gone, withdrawn_rules=[known[name] for name in rules])


def last_undoable(contents: Contents) -> int:
    """The latest write that has not been undone. Undoing again and again therefore walks back through the history."""
    undone = undone_revisions(contents)
    for revision in range(contents.latest, 0, -1):
        change = contents.excerpt(revision, 1).change
        is_undo = change.correction is not None and change.correction.action == "undo"
        if (change.facts or change.retracted or change.alters_schema) and not is_undo and revision not in undone:
            return revision
    raise Refused(["There is nothing to undo."])


def reversal(contents: Contents, revision: int) -> Change:
    """The change that takes back what one write added, and puts back what it took. Prefixes and notes stay."""
    if not 1 <= revision <= contents.latest:
        raise InputError(f"the store has no revision {revision}. Its latest is {contents.latest}.")
    if undoer := undone_revisions(contents).get(revision):
        raise Refused([f"Revision {revision} has been undone already, by revision {undoer}."])
    done = contents.excerpt(revision).change
    _check_unused(contents, done.shapes)
    return Change(
        facts=done.retracted,
        shapes=done.withdrawn_shapes,
        rules=done.withdrawn_rules,
        retracted=done.facts,
        withdrawn_shapes=done.shapes,
        withdrawn_rules=done.rules,
    )


def check_history(contents: Contents, snapshot: Change) -> None:
    """Raise InputError unless the history that was replayed has led to what the exported store holds."""
    replayed = contents.whole()
    for part in ("facts", "shapes", "rules", "prefixes", "typed_strings", "notes"):
        first, second = getattr(replayed, part), getattr(snapshot, part)
        if first != second if part == "prefixes" else set(first) != set(second):
            way_out = 'If you edited it, remove "history", and it is imported as one write'
            raise InputError(f"the state is damaged: its {part} are not those that its history gives. {way_out}.")
    for revision, step in enumerate(contents.applied, 1):
        if correction := step.change.correction:
            signed(contents, *correction[:4])
            if (correction.undoes or 0) >= revision:
                raise InputError(f"the state is damaged: write {revision} undoes one that is not earlier.")


def _check_unused(contents: Contents, gone: Sequence[Triple]) -> None:
    """A shape with no triples holds of everything, so taking one away would silently loosen those that use it."""
    adopted, leaving = contents.schema.shapes, set(gone)
    kept = Graph(triple for triple in adopted if triple not in leaving)
    name = partial(shape_name, adopted, prefixes=contents.prefixes)
    problems = [
        f"{name(used)} cannot be withdrawn alone: {name(user)} uses it."
        for user in shapes_in(kept)
        for _, _, used in references(kept, user)
        if adopted.about(used) and not kept.about(used)
    ]
    if problems:
        raise Refused(problems)
