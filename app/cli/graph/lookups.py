"""`owlsmith graph check`, `why`, `lookup`, `link` and `review`."""

from collections.abc import Iterable
from dataclasses import asdict

from ....core.graph.inventory import GAPS, review
from ....core.graph.linking import EntityLinker
from ....core.graph.lookup import Kind, lookup
from ....core.graph.proof_wording import proof_lines
from ....core.graph.typed_terms import notation_of
from ....core.graph.unknown_terms import why_not_held
from ....core.rdf.prefixes import Prefixes
from ....core.rdf.terms import Term
from ..output import print_json, printable, say, section
from .store_access import opened

Typed = tuple[str, str, str]

_LISTED = 25


def check(path: str, typed: Typed, as_json: bool) -> int:
    with opened(path) as store:
        triple = notation_of(store).triple(*typed)
        claim, shorten = store.check(*triple), store.prefixes.shorten
        notes = why_not_held(store, triple) if claim.verdict == "unknown" else []
        lines = proof_lines(store, claim.proof)
    if as_json:
        proofs = [proof.as_dict() for proof in claim.proof]
        print_json({"verdict": claim.verdict, "proof": proofs, "reason": claim.reason, "claim": triple})
    else:
        print(f"{claim.verdict}: {' '.join(map(shorten, triple))}", claim.reason, *lines, sep="\n")
    say(*notes)
    return 0 if claim.verdict == "grounded" else 1


def why(path: str, typed: Typed, as_json: bool) -> int:
    with opened(path) as store:
        triple = notation_of(store).triple(*typed)
        proof, shorten = store.why(*triple), store.prefixes.shorten
        notes = [] if proof else why_not_held(store, triple)
        lines = proof_lines(store, [proof] if proof else [])
    if as_json:
        print_json(proof and proof.as_dict())
    elif proof:
        print(*lines, sep="\n")
    else:
        say(f"The store does not hold {' '.join(map(shorten, triple))}. `graph check` also tries other spellings.")
    say(*notes)
    return 0 if proof else 1


def look_up(path: str, term: str, kind: Kind | None, limit: int, as_json: bool) -> None:
    with opened(path) as store:
        entries, prefixes = lookup(store, term, kind, limit), store.prefixes
    if as_json:
        return print_json([*map(asdict, entries)])
    for entry in entries:
        what = f"functional {entry.kind}" if entry.functional else entry.kind
        print(f"{entry.score:.2f}  {prefixes.shorten(entry.iri)}  {what}  {printable(entry.label or '')}".rstrip())
        if entry.definition:
            print(f"      {printable(entry.definition)}")
        _details(prefixes, parents=entry.parents, domain=entry.domain, range=entry.range, properties=entry.properties)
    return None if entries else say("No class or property matches.")


def link(path: str, mention: str, limit: int, as_json: bool) -> None:
    with opened(path) as store:
        entities, prefixes = EntityLinker(store).link(mention, limit), store.prefixes
    if as_json:
        return print_json([*map(asdict, entities)])
    for entity in entities:
        print(f"{entity.score:.2f}  {prefixes.shorten(entity.iri)}  {printable(entity.label or '')}".rstrip())
        _details(prefixes, types=entity.types, same_as=entity.same_as[1:])
    return None if entities else say("Nothing goes by that name.")


def report(path: str, as_json: bool) -> None:
    with opened(path) as store:
        found, shorten = review(store), store.prefixes.shorten
    if as_json:
        return print_json(asdict(found))
    lines = [f"{found.asserted:,} triples asserted, {found.closure:,} with what is inferred."]
    for title, usages in (("Classes", found.classes), ("Properties", found.properties)):
        rows = [f"{usage.uses:>8,} {usage.axioms:>4}  {shorten(usage.iri)}" for usage in usages]
        lines += section(f"{title} (uses, axioms)", rows, _LISTED)
    for gap in GAPS:
        lines += section(gap.replace("_", " ").capitalize(), [*map(shorten, getattr(found, gap))], _LISTED)
    return print(*lines, sep="\n")


def _details(prefixes: Prefixes, **lists: Iterable[Term]) -> None:
    for title, terms in lists.items():
        if terms:
            print(f"      {title.replace('_', ' ')}: {', '.join(map(prefixes.shorten, terms))}")
