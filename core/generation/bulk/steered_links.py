"""Compile the links that a recipe describes, within the bounds that the shapes put on both of their ends."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from ...rdf.paths import Step
from ...rdf.terms import Term
from ..recipes.model import LinkTargets, PropertyRecipe
from .fanout import Fanout
from .link_compiler import OWNED
from .recipe_groups import RecipeGroups
from .template import UNLIMITED, LinkTemplate, Pairing, SteeredProperty, TargetBranch


class SteeredLinkCompiler:
    """Compiles one property of one template. `usual` has its links as they would be without the recipe."""

    def __init__(
        self, groups: RecipeGroups, place: int, predicate: Term, rule: PropertyRecipe, usual: Sequence[LinkTemplate]
    ) -> None:
        self.groups, self.place, self.predicate, self.rule, self.usual = groups, place, predicate, rule, usual
        self.source = source = rule.source if isinstance(rule.source, LinkTargets) else LinkTargets()
        self.templates = groups.templates
        named = (TargetBranch(tuple(groups.targets[name]), weight) for name, weight in source.to.items() if weight)
        anywhere = TargetBranch(tuple(dict.fromkeys(to for link in usual for to in link.targets)))
        self.branches = tuple(branch for branch in (named if source.to else [anywhere]) if branch.places)
        if not self.branches:
            raise groups.recipe.error(f"{groups.job(place).prefixes.shorten(predicate)} leads nowhere.", rule.line)
        self.targets = [to for branch in self.branches for to in branch.places]
        self.limits = {to: groups.limits(place, predicate, self.templates[to].solved) for to in self.targets}
        self.own_limits = groups.limits(place, predicate)

    def compile(self, fanout: Fanout, watched: Collection[Step], has_series: bool) -> SteeredProperty | None:
        """With `has_series`, a series follows the link, and so needs to know each link's place at its target."""
        fanout, presence = self._beside_required(fanout), 1 if self.rule.presence is None else self.rule.presence
        if not fanout.most:
            return None
        if self.place in self.targets and not fanout.least:
            share, fanout = fanout.without_zero()
            presence *= share
        link = LinkTemplate(self.predicate, (), self.branches, presence=presence, fanout=fanout, steered=True)
        link = replace(link, bounds=(fanout.least, fanout.most), inverse=self._inverse(), skew=self.source.skew)
        link = self._between_instances(link) if self._is_between_instances(fanout) else self._bounded(link, watched)
        if has_series:
            link = replace(link, pairing=Pairing.DEALT, bounds=(fanout.least, fanout.most), skew=link.skew or 0)
        return SteeredProperty(self.predicate, self.rule.model_copy(update={"presence": presence}), fanout, link=link)

    def _beside_required(self, fanout: Fanout) -> Fanout:
        """A kind of value that the shapes require, and that the recipe's targets need not be, stays beside those."""
        kinds = [q.shape for prop in self.own_limits.ahead for q in prop.qualified if q.least]
        kept = [link for link in self.usual if link.required]
        if not kept or all(self.groups.meets(to, kinds) for to in self.targets):
            return fanout
        if self.groups.is_stated(self.place, self.predicate):
            return fanout
        for link in kept:
            number = link.bounds[0]
            self.templates[self.place].links.append(
                replace(link, fanout=Fanout.exactly(number), bounds=(number, number))
            )
        taken, others = sum(link.bounds[0] for link in kept), {to for link in kept for to in link.targets}
        self.branches = tuple(branch for branch in self.branches if others.isdisjoint(branch.places)) or self.branches
        return fanout.less(taken)

    def _is_between_instances(self, fanout: Fanout) -> bool:
        to, groups = self.source.to.keys(), self.groups
        return bool(groups.instance(self.place)) and to <= groups.instances.keys() and fanout.least == len(to) > 0

    def _between_instances(self, link: LinkTemplate) -> LinkTemplate:
        """One link to each."""
        branches, pool = (TargetBranch(tuple(self.targets)),), (self.place, self.predicate)
        return replace(link, branches=branches, pairing=Pairing.DEALT, incoming=(1, 1), pool=pool, tracked=True)

    def _bounded(self, link: LinkTemplate, watched: Collection[Step]) -> LinkTemplate:
        source, groups, limits = self.source, self.groups, self.limits
        floors = {to: limits[to].incoming[0] if self._lacks(to) else 0 for to in self.targets}
        # A named instance that needs no such link does not excuse the others.
        least = min((floor for to, floor in floors.items() if floor or not groups.instance(to)), default=0)
        most = min(each.incoming[1] or UNLIMITED for each in limits.values())
        for back in (groups.limits(to, link.inverse) for to in self.targets if link.inverse):
            least, most = max(least, back.floor), min(most, back.most or UNLIMITED)
        tracked = most < UNLIMITED or any(step.reversed() in watched for step in self.own_limits.steps)
        is_open = source.skew is None and groups.instances.keys().isdisjoint(source.to)
        owned = source.owned or (is_open and any(each.owned for each in self.usual))
        if source.owned or (is_open and self.own_limits.keys):
            most = 1
        if least or most < UNLIMITED or owned:
            wanting = (to for to in self.targets if floors[to] or not (least and groups.instance(to)))
            free = set(groups.unclaimed(wanting, self.predicate))
            kept = (b._replace(places=tuple(to for to in b.places if to in free) or b.places) for b in link.branches)
            link = replace(link, branches=tuple(kept))
        if owned and self.rule.count is None:
            link = replace(link, bounds=(link.bounds[0], self.own_limits.most or UNLIMITED))
        is_dealt = least or most < UNLIMITED or owned or tracked or link.inverse or source.skew == 0
        sharers = None if least or tracked else self.templates[self.place].group
        return replace(
            link,
            pairing=Pairing.DEALT if is_dealt else Pairing.DRAWN,
            incoming=(least, most),
            owned=owned,
            pool=OWNED if owned and not least else (self.predicate, sharers),
            tracked=tracked,
        )

    def _lacks(self, target: int) -> bool:
        """Whether a target needs links of this kind, and has not got the like by an inverse property of its own."""
        limits, node, rules = self.limits[target], self.templates[self.place].solved, self.groups.rules(target)
        own = (rules[step.predicate] for step in limits.steps if step.inverse and step.predicate in rules)
        if any(r.presence in (None, 1) and not r.when and all(part.least for part in r.count or ()) for r in own):
            return False
        kinds = (q.shape for prop in limits.behind for q in prop.qualified if q.least)
        return any(prop.least for prop in limits.behind) or any(self.groups.evaluation.meets(node, k) for k in kinds)

    def _inverse(self) -> Term | None:
        """The recipe's, or the property with which the scenario writes the link backwards or a part names its owner."""
        if self.source.inverse:
            return self.source.inverse
        back = (link for to in self.targets for link in self.templates[to].links if self.place in link.targets)
        owners = (link.predicate for link in back if self.source.owned and link.bounds == (1, 1))
        steered = {predicate for to in self.targets for predicate in self.groups.rules(to)}
        found = (*(link.inverse for link in self.usual), *owners)
        return next((predicate for predicate in found if predicate and predicate not in steered), None)


def drop_inverses(groups: RecipeGroups, place: int) -> None:
    """A steered link says all there is to say between its ends, so the links back go where it makes up for them."""
    for link in (prop.link for prop in groups.templates[place].steered if prop.link):
        back = {step.predicate for step in groups.limits(place, link.predicate).steps if step.inverse}
        replaced = {link.inverse, *(back if link.incoming[0] else ())}
        for target in (groups.templates[to] for to in link.targets):
            target.links = [
                each
                for each in target.links
                if place not in each.targets
                or not (each.predicate in replaced or (each.predicate in back and not each.required))
            ]
