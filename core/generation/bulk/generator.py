"""Settle a data set before any of it is written: size it, try some of its chunks, and restrict what fails."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...errors import InputError
from ...ontology.reasoning.verdict import SWRL
from ...rdf.graph import Graph, to_lines
from ...rdf.terms import Term
from ...rdf.vocabulary import RDF, SH
from ...shapes.syntax import shape_name
from ...shapes.time_limits import QUERY_SECONDS
from ...shapes.verdict import Violation
from ..job import Job
from ..repair import mentioned_iris
from .chunks import CheckedChunk, ChunkChecks, ChunkMaker, Reasoner, digest, reason
from .cross_chunk_shapes import find_crossing
from .dataset import SizedDataset
from .fallback_levels import EXACT, FREE, ONCE, FallbackLevels, Part, fall_back, keep_to_few, with_fallbacks
from .link_axioms import link_axioms
from .nodes import AS_SOLVED
from .scaling import TooLarge, Unsizable, sized_dataset
from .template import BulkTemplate, Copy, Quota
from .views import MOST_IN_VIEW

_GENTLE_TRIES, _TRIES = 6, 12
_RARE = 0.1  # copies that fail less often than this are drawn again, and their template stays as it is
_MOST_AS_WHOLE = 5_000_000  # triples


class Generator:
    """Holds the settled data set and its chunk maker. Raises InputError for exact counts that cannot be met."""

    def __init__(
        self,
        job: Job,
        bulk: BulkTemplate,
        triples: int | None,
        most_triples: int,
        reasoner: Reasoner | None = None,
        query_seconds: float = QUERY_SECONDS,
    ) -> None:
        schema, self.bulk, self.triples, self._most = job.schema, bulk, triples, most_triples
        self._short, self._aim, self._is_published = job.prefixes.shorten, triples, schema.published
        shapes = bulk.depth.shapes
        self.checks = ChunkChecks(
            shapes,
            schema.graph,
            job.prefixes,
            query_seconds,
            job.rules,
            schema.typed_strings,
            reasoner,
            link_axioms(schema.graph) if reasoner else None,
            # The reasoner sees every chunk once it has objected to anything, or if a rule could turn on a rare value.
            bool(reasoner and schema.graph.subjects(RDF.type, SWRL.Imp)),
        )
        self._validator = schema.validator if shapes is schema.validator.shapes else self.checks.validator()
        self._fallbacks = FallbackLevels()
        self.objections: dict[int, str] = {}  # the templates that were restricted, and why
        self.limited_by: list[str] = []  # what failed as a whole, and was then kept to a few copies
        self.unchecked: list[str] = []
        self.fault: str | None = None  # why the data cannot be made to conform
        self.crossing: dict[Term, set[Part]] = {}  # the shapes to validate as a whole
        self._settle()

    @property
    def dataset(self) -> SizedDataset:
        return self.maker.dataset

    @property
    def triples_made(self) -> int:
        """As estimated, with what rules conclude."""
        return self.dataset.triples * (self.triples or 1) // (self._aim or 1)

    @property
    def sample(self) -> list[int]:
        """The chunks that the reasoner checks together."""
        return sorted({0, self.dataset.chunks - 1})

    @property
    def reasoned_chunks(self) -> int:
        if not self.checks.reasoner:
            return 0
        return self.dataset.chunks if self.checks.reasons_over_all else len(self.sample)

    def holds_as_whole(self, excerpt: Graph) -> bool:
        """Validate the shapes that cross chunks. What a failing one reads is then kept to a few copies."""
        assert self._crossing
        found = self.checks.validator(self._crossing.shapes).by_shape(excerpt)
        faults = {root: [v for v in results if v.severity == SH.Violation] for root, results in found.items()}
        if reasons := {root: reason(results[0]) for root, results in faults.items() if results}:
            self._keep_to_few(reasons)
            if not self.fault:
                self._settle()
        return not reasons

    def _settle(self) -> None:
        turn = 0
        while True:
            self._make(self._sized())
            if not turn and self._sees_most():
                self.bulk = replace(self.bulk, in_one_piece=True)
                self._make(self._sized())
            first = self.maker.checked(0, in_full=False)
            if turn == _TRIES or not (
                self._restrict(first, turn) or self._has_to_shrink(first) or self._has_conflicts(first, turn)
            ):
                break
            turn += 1
        failed = [found for found in first.results if found.severity == SH.Violation]
        self.fault = self.fault or (f"a chunk could not be made to conform: {reason(failed[0])}" if failed else None)
        sizes = (self.dataset.copies, self.dataset.chunks, self.dataset.triples)
        recipe = self.bulk.recipe.model_dump_json(exclude={"name", "files"})
        self.fingerprint = digest(f"{sizes} {recipe} {to_lines(first.view.triples)}").hex()

    def _sees_most(self) -> bool:
        """Whether the shapes read so far that it is quicker to validate all the data at once than each chunk's view."""
        dataset = self.dataset
        if dataset.is_periodic or dataset.chunks == 1 or dataset.triples > MOST_IN_VIEW:
            return False
        if dataset.bulk.depth.into is not None and not dataset.bulk.depth.into:
            return False
        view = self.maker.viewer.of_chunk(dataset.chunks - 1, {})
        return len(view.around) > max(dataset.triples // 2, 4 * len(view.triples))

    def _sized(self) -> SizedDataset:
        while True:
            try:
                most = min(self._most, MOST_IN_VIEW) if self.bulk.whole_rule else self._most
                if self._aim and self._aim > most:
                    raise TooLarge(self._aim)
                dataset = sized_dataset(with_fallbacks(self.bulk, self._fallbacks), self._aim, most)
            except TooLarge as error:
                raise InputError(self._too_large(error.triples)) from error
            except Unsizable as error:
                ties = {(place, link.predicate) for place, link, _ in error.pool.feeders if not link.steered}
                if not ties - self._fallbacks.tied:
                    raise self._unsizable(error) from error
                self._fallbacks.tied |= ties
                continue
            for quota in self.bulk.quotas:
                made = sum(dataset.copies[place] for place in quota.places)
                if made != quota.count and (quota.fixed or not self.triples):
                    raise self._unmet(dataset, quota, made)
            return dataset

    def _make(self, dataset: SizedDataset) -> None:
        shapes, self._crossing = self.checks.shapes, None
        far = (SH.inversePath, SH.rule, SH.target, *((SH.select, SH.ask) if self._is_published else ()))
        if any(key in shapes.all_predicates() for key in far):
            self._crossing = find_crossing(shapes, dataset.bulk, self._is_published)
        parts = self._crossing.parts if self._crossing else {}
        # What rules infer may cross chunks all the same.
        has_rules = SH.rule in shapes.all_predicates()
        self.crossing = {
            root: found for root, found in parts.items() if has_rules or found - self._fallbacks.first_only
        }
        read = self._crossing.predicates if self._crossing else None
        only = self._crossing.used_only_by(self.crossing) if self._crossing else frozenset()
        self.checks = self.checks._replace(crosses=bool(self.crossing), whole_only=only, excerpted=read)
        self.maker = ChunkMaker(dataset, self.checks, self._validator)

    def _restrict(self, checked: CheckedChunk, turn: int) -> bool:
        """Restrict each template whose copies fail often, or stay at fault. Say whether there was any."""
        remaining = checked.view.blamed([found for found in checked.results if found.severity == SH.Violation])
        by_place: dict[int, list[Copy]] = defaultdict(list)
        for copy in checked.faults:
            by_place[copy[0]].append(copy)
        restricted = False
        for place, copies in by_place.items():
            faults = [found for copy in copies[:20] for found in checked.faults[copy]]
            is_stuck = any(copy in remaining for copy in copies)
            is_often = len(copies) > _RARE * len(checked.view.own[place]) and self.dataset.chunks > 1
            is_hard = any(checked.attempts.get(copy, 0) >= AS_SOLVED for copy in copies)
            template = self.bulk.templates[place]
            is_steered = not mentioned_iris(faults).isdisjoint(prop.predicate for prop in template.steered)
            if is_stuck or (is_often and is_hard and not is_steered):
                self._fall_back(place, faults, turn)
                restricted = True
        return restricted

    def _fall_back(self, place: int, faults: Sequence[Violation], turn: int) -> None:
        template = self.bulk.templates[place]
        self.objections.setdefault(place, reason(faults[0]))
        fall_back(self._fallbacks, self.bulk.templates, place, faults, ONCE if turn > _GENTLE_TRIES else FREE)
        if template.group and self._fallbacks.levels.get(place, FREE) > EXACT:
            named = mentioned_iris(faults)
            lines = (prop.recipe.line for prop in template.steered if prop.predicate in named)
            line = next(lines, None) or self.bulk.recipe.classes[template.group].line
            raise self.bulk.recipe.error(f"what this gives for {template.noun} is not valid. {reason(faults[0])}", line)

    def _has_to_shrink(self, first: CheckedChunk) -> bool:
        """Make room for what rules add, and keep what is validated as a whole within the limit."""
        triples, chunks = len(first.view.triples), self.dataset.chunks
        if self.checks.rules and self.triples and self._aim == self.triples:
            stated = len(self.maker.viewer.of_chunk(0, first.attempts).triples)
            self._aim = max(self.triples * stated // max(triples, 1), 1)
            if self._aim != self.triples:
                return True
        share = sum(1 for _ in self.maker.excerpt(first.view)) / max(triples, 1)
        if chunks > 1 and share * self.dataset.triples > _MOST_AS_WHOLE:
            why = f"it reads across more than {_MOST_AS_WHOLE:,} triples, too many to validate at once"
            names = {root: shape_name(self.checks.shapes, root, self.checks.prefixes) for root in self.crossing}
            self._keep_to_few({root: f"{name}: {why}" for root, name in names.items()})
            return not self.fault
        return False

    def _has_conflicts(self, first: CheckedChunk, turn: int) -> bool:
        """Check some chunks together, as they can contradict each other through the nodes that they share."""
        if not self.checks.reasoner or any(found.severity == SH.Violation for found in first.results):
            return False
        parts = [self.maker.checked(number, in_full=False) if number else first for number in self.sample]
        triples = dict.fromkeys(t for part in parts for t in (*part.view.described, *part.view.elsewhere))
        conflicts, unchecked = self.maker.conflicts(list(triples), in_full=True)
        is_thorough = self.checks.reasons_over_all or bool(conflicts)
        self.checks = self.maker.checks = self.maker.checks._replace(reasons_over_all=is_thorough)
        blamed = {copy[0]: faults for part in parts for copy, faults in part.view.blamed(conflicts).items()}
        self.fault, self.unchecked = reason(conflicts[0]) if conflicts else None, list(unchecked)
        for place, faults in blamed.items():
            self._fall_back(place, faults, turn)
        return bool(blamed)

    def _keep_to_few(self, reasons: Mapping[Term, str]) -> None:
        written = set(self._fallbacks.first_only)
        for root, why in reasons.items():
            parts = self.crossing.get(root, set()) - written
            steered = [
                (at, p) for at, name in sorted(parts) for p in self.bulk.templates[at].steered if p.predicate == name
            ]
            if steered:
                raise self.bulk.recipe.error(f"what this gives as a whole breaks {why}", steered[0][1].recipe.line)
            if not parts:
                self.fault = f"the data cannot be made to conform as a whole: {why}"
            for place, predicate in sorted(parts):
                keep_to_few(self._fallbacks, place, self.bulk.templates[place], predicate, self.dataset.copies[place])
                self.objections.setdefault(place, why)
            self.limited_by += [] if why in self.limited_by else [why]

    def _too_large(self, triples: int) -> str:
        if triples <= self._most:
            return (
                f"the rule {self.bulk.whole_rule} reads across all of the data, which is then made in one piece of at "
                f"most {MOST_IN_VIEW:,} triples. Let it follow links from its conclusion's subject, or ask for less."
            )
        return f"these counts give about {triples:,} triples, more than the limit of {self._most:,}."

    def _unsizable(self, error: Unsizable) -> InputError:
        place, link, _ = error.pool.feeders[0]
        template, pool = self.bulk.templates[place], error.pool
        line = next((prop.recipe.line for prop in template.steered if prop.predicate == link.predicate), None)
        bounds = f"at least {pool.least}" if pool.least else f"at most {pool.most}"
        target = self.bulk.templates[pool.places[-1]].noun
        cause = f"no numbers of nodes fit {self._short(link.predicate)}: each {target} takes {bounds} of these links."
        return self.bulk.recipe.error(cause, line)

    def _unmet(self, dataset: SizedDataset, quota: Quota, made: int) -> InputError:
        causes = [f"it would break {self.objections[place]}" for place in quota.places if place in self.objections]
        limits = (dataset.limited[place] for place in quota.places if place in dataset.limited)
        causes += [
            f"the {'IRIs' if p == 'names' else f'constraints on {self._short(p)}'} call for {made:,}" for p in limits
        ]
        cause = causes[0] if causes else f"the shapes and the other counts call for {made:,}"
        return self.bulk.recipe.error(
            f"there cannot be {quota.count:,} of {quota.name}: {cause.rstrip('.')}.", quota.line
        )
