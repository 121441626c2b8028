"""Fallback levels for a node template. Each allows less variation, and is used when copies fail validation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from ...rdf.terms import Term
from ...rdf.vocabulary import RDFS
from ...shapes.verdict import Violation
from ..repair import mentioned_iris
from .fanout import ONE, Fanout
from .template import BulkTemplate, LinkTemplate, NodeTemplate, Pairing, TargetBranch

# FREE: a copy may vary. EXACT: it is as in the scenario. SURROUNDED: so are the nodes that it links to.
# ONCE: there is one copy. BANNED: there is none.
FREE, EXACT, SURROUNDED, ONCE, BANNED = range(5)
Part = tuple[int, Term]  # a template's place, and one of its properties
_FEW = 256  # copies
_NONE = Fanout.exactly(0)


@dataclass
class FallbackLevels:
    """The restrictions that failed validations have put on the templates. None touches what a recipe steers."""

    dropped: set[Part] = field(default_factory=set)  # optional properties that may be at odds with the recipe's
    pinned: set[Part] = field(default_factory=set)  # properties that stay as in the scenario
    tied: set[Part] = field(default_factory=set)  # links that run parallel
    levels: dict[int, int] = field(default_factory=dict)
    most: dict[int, int] = field(default_factory=dict)  # copies
    first_only: set[Part] = field(default_factory=set)  # properties that only the first copy has


def fall_back(
    fallbacks: FallbackLevels, templates: Sequence[NodeTemplate], place: int, faults: Sequence[Violation], least: int
) -> None:
    """Restrict the properties that the faults name, or if that has been tried, go up a level."""
    template, named = templates[place], mentioned_iris(faults)
    is_backwards = any("^" in (fault.path or "") or fault.query for fault in faults)
    sources = ((at, k) for at, source in enumerate(templates) for k in source.links if place in k.targets)
    ties = {(at, link.predicate) for at, link in sources if is_backwards and link.predicate in named}
    pins = {(place, part.predicate) for part in (*template.values, *template.links) if part.predicate in named}
    optional = {(place, slot.predicate) for slot in template.values if slot.chance < 1}
    optional |= {(place, link.predicate) for link in template.links if not link.required and not link.incoming[0]}
    drops = (optional & pins or optional) if template.steered else set()
    inverse_first = any("^" in (fault.path or "") for fault in faults)
    steps = [(fallbacks.dropped, drops), (fallbacks.pinned, pins), (fallbacks.tied, ties)]
    for done, parts in [] if least else steps[::-1] if inverse_first else steps:
        if parts - done:
            done |= parts
            return
    level = fallbacks.levels[place] = min(max(fallbacks.levels.get(place, FREE) + 1, least), BANNED)
    for target in (to for link in template.links for to in link.solved) if level >= SURROUNDED else ():
        fallbacks.levels[target] = max(fallbacks.levels.get(target, FREE), EXACT)


def keep_to_few(fallbacks: FallbackLevels, place: int, template: NodeTemplate, predicate: Term, copies: int) -> None:
    """Let only the first copy of a template have a property. If its copies need it, let there be fewer each time."""
    optional = [slot.chance < 1 for slot in template.values if slot.predicate == predicate]
    optional += [not k.required and k.pairing is Pairing.DRAWN for k in template.links if k.predicate == predicate]
    if not (optional and all(optional)):
        fallbacks.most[place] = max(min(copies // 4, _FEW), 1)
    if fallbacks.most.get(place, 1) == 1:
        fallbacks.first_only.add((place, predicate))


def with_fallbacks(bulk: BulkTemplate, fallbacks: FallbackLevels) -> BulkTemplate:
    """The templates, with less variation where their copies have failed."""
    if fallbacks == FallbackLevels():
        return bulk
    templates, levels = bulk.templates, fallbacks.levels

    def is_pinned(place: int, predicate: Term) -> bool:
        return (place, predicate) in fallbacks.pinned or (levels.get(place, FREE) >= EXACT and predicate != RDFS.label)

    def is_tied(place: int, link: LinkTemplate) -> bool:
        """Parallel links make their ends as many as each other, which a recipe's counts or a single node rule out."""
        asked = (place, link.predicate) in fallbacks.tied or levels.get(place, FREE) >= EXACT
        asked = asked or (link.pairing is Pairing.DEALT and is_pinned(place, link.predicate))
        ends = [templates[to] for to in link.solved]
        return asked and not any(end.single or end.reference or end.group for end in ends)

    # The links of one pool meet its bounds together, so none can leave it alone.
    links = [(place, link) for place, template in enumerate(templates) for link in template.links]
    pools = {(k.pool, k.branches) for place, k in links if k.pairing is Pairing.DEALT and is_tied(place, k)}

    def restricted(place: int, link: LinkTemplate) -> Iterator[LinkTemplate]:
        exact = replace(link, presence=1, fanout=ONE, bounds=(1, 1))
        if (place, link.predicate) in fallbacks.first_only and link.pairing is Pairing.DRAWN and not link.required:
            yield replace(link, fanout=_NONE)
        elif is_tied(place, link) or (link.pairing is Pairing.DEALT and (link.pool, link.branches) in pools):
            for to in link.solved:
                yield replace(exact, solved=(to,), branches=(TargetBranch((to,)),), pairing=Pairing.PARALLEL)
        elif not is_pinned(place, link.predicate):
            yield link
        elif link.pairing is Pairing.DRAWN and not any(templates[to].group for to in link.solved):
            yield from (replace(exact, solved=(to,), branches=(TargetBranch((to,)),)) for to in link.solved)
        else:
            number = len(link.solved)
            yield replace(exact, fanout=Fanout.exactly(number), bounds=(number, number))

    changed = []
    for place, template in enumerate(templates):
        kept = [slot for slot in template.values if (place, slot.predicate) not in fallbacks.dropped]
        values = [v._replace(chance=1, place=-1, options=()) if is_pinned(place, v.predicate) else v for v in kept]
        values = [
            old._replace(chance=0, options=())
            if (place, old.predicate) in fallbacks.first_only and old.chance < 1
            else v
            for v, old in zip(values, kept, strict=True)
        ]
        usable = (link for link in template.links if (place, link.predicate) not in fallbacks.dropped)
        most = {ONCE: 1, BANNED: 0}.get(levels.get(place, FREE), fallbacks.most.get(place, template.most))
        links_now = [new for link in usable for new in restricted(place, link)]
        changed.append(replace(template, values=values, links=links_now, most=min(most, template.most)))
    return replace(bulk, templates=changed)
