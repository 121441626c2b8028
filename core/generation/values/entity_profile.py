"""The facts about one node, such as its name, town and email, which value templates are filled from."""

import random
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from ...text.english import capital, with_article
from .entity_name import Identity, person, street
from .life_dates import LifeDates
from .locales import Locale, Town
from .phrases import head_last, initials, plain
from .rules import table
from .scales import Point, Span, calendar
from .sentences import defined_as, verb
from .templates import Facts, masked
from .value_spec import Subject, ValueSpec

_NATIVE = re.compile(r"(?:\{(?:given|family|someone|street|postcode|town|town\.region|company)\}[ ,]*)+")
_NOT_IN_A_HOST = {"of", "the", "and", "for", "ltd", "inc", "group", "partners", "department"}
_TOO_WIDE = {"thing", "entity", "resource", "class", "object"}


class EntityProfile(Facts):
    def __init__(
        self,
        subject: Subject,
        specs: Sequence[ValueSpec],
        identify: Callable[[Subject], Identity],
        locale: Locale,
        rng: random.Random,
    ) -> None:
        super().__init__(rng)
        self.subject = self._node = subject
        self._wants, self._identify, self._locale = specs, identify, locale
        self.me = identify(subject)
        self.descriptors = (self.me.kind.family, self.me.kind.name, head_last(self.me.noun))
        self.picks = dict(self.me.picks)
        self.narrow: Callable[[Span], Span] | None = None

    def _kept(self, name: str, make: Callable[[], Any]) -> Any:
        if self.fresh:
            return make()
        if name not in self.picks:
            self.picks[name] = make()
        return self.picks[name]

    def pick(self, name: str) -> Any:
        if name not in self.picks and not self.fresh:
            self._prefer_local(name)
        return super().pick(name)

    def _prefer_local(self, name: str) -> None:
        if name == "language":
            code = self._locale.language
        elif name == "currency":
            code = table("places").get(self.fact_town()["code"], {}).get("currency", "EUR")
        else:
            return
        self.picks.update((name, row) for row in table("words")[name] if row["code"] == code)

    def language_of(self, template: str) -> str:
        native = self.me.native if template == "{name}" else _NATIVE.fullmatch(template)
        return self._locale.language if native else "en"

    @cached_property
    def timeline(self) -> LifeDates:
        is_brief = self.me.kind.name in ("happening", "gathering", "appearance", "observation")
        # An event is held in the year that its name gives; a work about that year comes after it.
        year = self.me.picks.get("year")
        year = year and year + (self.me.kind.family == "work")
        return LifeDates(self._wants, self._node, is_brief, year, self.rng)

    def moment(self, phase: str) -> Point | None:
        return self.timeline.at(phase, self.property)

    def expected(self, usual: Span) -> Span:
        return self.narrow(usual) if self.narrow else usual

    def linked_words(self) -> str:
        return " ".join(node.label or "" for _, node in self._node.links)

    def _neighbour(self, family: str) -> Identity | None:
        around = (self._identify(node) for _, node in (*self._node.links[:12], *self._node.linked_from[:12]))
        return next((other for other in around if other.kind.family == family and not other.common), None)

    def fact_name(self) -> str:
        return self.me.name

    def fact_mention(self) -> str:
        return self.me.mention

    def fact_aspect(self) -> str:
        """A "social history" of "Social history 1" is better told of the person whom it concerns."""
        if self.property.lower() != self.me.noun.lower():
            return super().fact_aspect()
        other = self._neighbour("person")
        return f"{capital(self.property)} of {other.name}" if other else self.me.name

    def fact_class(self) -> str:
        return self.me.noun

    def fact_a_class(self) -> str:
        return with_article(self.me.noun)

    def fact_n(self) -> str:
        return str(self._node.ordinal)

    def fact_named(self) -> str:
        """On a garage, "garage name" is the node's own."""
        owner = self.property.lower().rpartition(" ")[0]
        is_own = any(head_last(name).endswith(owner) for name in self._node.classes)
        is_own = is_own or owner == initials(self.me.noun).lower()
        return self.me.name if is_own and not self.fresh else super().fact_named()

    def fact_byname(self) -> str:
        """For a node that has a title as well as a name and a label."""
        me = self.me
        if me.common:
            return f"Example {me.noun}{me.name[len(me.noun) :]}"
        if me.kind.family == "organisation":
            return f"{me.name} ({self.fact_initials()})"
        return f"{capital(me.noun)}: {me.name}"

    def fact_initials(self) -> str:
        return initials(self.me.name) + "".join(re.findall(r" (\d+)$", self.me.name))

    def fact_serial(self) -> str:
        # The ordinal keeps apart the nodes of a class, and the rest the classes and properties.
        return f"{self.rng.randint(10, 99)}{self._node.ordinal:03}"

    def fact_slug(self) -> str:
        return self._locale.latin(self.me.name) or f"item-{self._node.ordinal}"

    def fact_host(self) -> str:
        """An organisation has a host of its own, which its people and things share."""
        owner = self.me if self.me.kind.family == "organisation" else self._neighbour("organisation")
        if owner is None:
            return "example.org"
        parts = [part for part in self._locale.latin(owner.name).split("-") if part not in _NOT_IN_A_HOST]
        return f"{'-'.join(parts[:3])[:40].strip('-') or 'www'}.example.{'com' if owner.kind.abroad else 'org'}"

    @cached_property
    def _person(self) -> dict[str, Any]:
        """The node itself or, for a card or an account, the person whom it belongs to."""
        if self.me.kind.family == "person":
            return self.me.picks
        owner = self._neighbour("person")
        return owner.picks if owner else person(self._locale, self.rng)

    def fact_given(self) -> str:
        return self._person["given"]

    def fact_family(self) -> str:
        return self._person["family"]

    def fact_gender(self) -> str:
        return self._person["gender"]

    def fact_another(self) -> str:
        return self._locale.fake(f"first_name_{self.fact_gender()}", self.rng)

    def fact_someone(self) -> str:
        return self._locale.name_order.format(**person(self._locale, self.rng))

    def fact_company(self) -> str:
        if self._locale.language != "en":
            return self._locale.fake("company", self.rng)
        self.fresh = True
        return self.fill(table("kinds")["company"]["names"][0])

    def _latin_names(self) -> tuple[str, str]:
        given, family = (self._locale.latin(self._person[part]).replace("-", "") for part in ("given", "family"))
        return given or "user", family or str(self._node.ordinal)

    def fact_handle(self) -> str:
        if self.me.kind.family == "organisation":
            return "".join(self.fact_slug().split("-")[:2]) + masked("99" if self.fresh else "", self.rng)
        given, family = self._latin_names()
        start = self.rng.choice((given[0] + family, given + family[0], f"{given}_{family}", f"{given}.{family}"))
        return start + masked("N9" if self.fresh or self.rng.random() < 0.4 else "", self.rng)

    def fact_email(self) -> str:
        return self._kept("email", self._email)

    def _email(self) -> str:
        host = self.fact_host()
        if self.me.kind.family == "person" or any(self._is_given(spec) for spec in self._wants):
            given, family = self._latin_names()
            box = self.rng.choice((f"{given}.{family}", f"{given}.{family}", f"{given[0]}.{family}", given + family))
        elif self.me.kind.family == "organisation":
            box = self.rng.choice(("info", "contact", "office", "enquiries"))
        else:
            box = self.fact_slug()[:40].strip("-")
        return f"{box}{masked('N9' if self.fresh else '', self.rng)}@{host}"

    @staticmethod
    def _is_given(spec: ValueSpec) -> bool:
        return head_last(spec.name) in ("given name", "first name")

    def fact_town(self) -> Town:
        """A part, such as an address or a geometry, is in the town of what it belongs to."""
        if self.me.kind.family == "part" and "town" not in self.me.picks and self._node.linked_from:
            return self._identify(self._node.linked_from[0][1]).town
        return self.me.town

    def fact_street(self) -> str:
        return self._kept("street", lambda: street(self._locale, self.rng))

    def fact_postcode(self) -> str:
        return self._kept("postcode", lambda: self._by_town("postcode", "postcode"))

    def fact_phone(self) -> str:
        return self._by_town("phone", self._locale.phone_method)

    def _by_town(self, column: str, provider: str) -> str:
        template = self.fact_town().get(column)
        return self.fill(template) if template else self._locale.fake(provider, self.rng)

    def fact_position(self) -> dict[str, str]:
        town = self.fact_town()
        axes = ("latitude", "longitude")
        return self._kept(
            "position", lambda: {axis: f"{town[axis] + self.rng.uniform(-0.015, 0.015):.5f}" for axis in axes}
        )

    def fact_age(self) -> str:
        return str(self.timeline.age())

    def fact_birthday(self) -> str:
        return calendar(self.timeline.moments["birth"]).strftime("%m-%d")

    def fact_summary(self) -> str:
        """What the node is, and how it stands to a neighbour or two."""
        me, doings = self.me, self._doings()
        alone = me.numbered and me.name == capital(me.noun)
        this = f"This {me.noun}" if alone else capital(me.mention)
        if me.kind.about and not self._node.label:
            self.fresh = False  # The sentence must be about the topic that the name has.
            opening = self.fill(self.rng.choice(me.kind.about))
        elif me.noun.lower() not in me.name.lower():
            opening = f"{capital(me.name)} is {with_article(me.noun)}."
        elif doings:
            return f"{this} {doings}."
        elif me.common and me.proper:
            return f"This is {me.mention}."
        elif what := defined_as(self._node.definition):
            return f"{capital(what)}." if alone else f"{capital(me.mention)} is {what}."
        elif parent := self._parent():
            return f"{this} is {with_article(parent)}."
        else:
            return f"{'This' if alone else this} is an example of {with_article(me.noun)}."
        who = self.fact_given() if me.kind.family == "person" else "It"
        return f"{opening} {who} {doings}." if doings else opening

    def _doings(self) -> str:
        """Up to two links that have a known wording and lead to a real name which is not already part of its own."""
        told: dict[str, str] = {}
        for link, node in self._node.links:
            other = self._identify(node) if verb(link) else None
            if other and other.proper and other.name not in self.me.name and other.mention not in told.values():
                told.setdefault(verb(link), other.mention)
        chosen = self.rng.sample(list(told.items()), min(2, len(told)))
        return " and ".join(f"{wording} {mention}" for wording, mention in chosen)

    def _parent(self) -> str:
        """The class above, unless it says no more than the node's own."""
        parent = next((name for name in map(plain, self._node.classes[1:2]) if name.lower() not in _TOO_WIDE), "")
        return "" if self.me.noun.lower().endswith(parent.lower()) else parent
