"""The facts about one node, such as its name, town and email, which value templates are filled from."""

import random
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import chain
from typing import Any

from ...rdf.terms import words
from ...rdf.vocabulary import XSD, Namespace
from ...text.english import with_article
from .addresses import everyday_unit, likely_unit
from .entity_name import Identity, has_designation, local_pick, person, street
from .geometry import position_near
from .kinds import descriptors_of
from .life_dates import LifeDates
from .locales import Locale, Town, all_towns
from .phrases import head_last, initials, plain, property_name
from .rules import rules_for, table
from .scales import Point, Span, calendar, spell
from .sentences import defined_as, doings
from .states import implied_truth, state_at
from .templates import Facts, UnknownFactError, masked
from .value_spec import Subject, ValueSpec

_NATIVE = re.compile(r"(?:\{(?:given|family|someone|street|postcode|town|town\.region|company)\}[ ,]*)+")
_NOT_IN_A_HOST = {"of", "the", "and", "for", "ltd", "inc", "group", "partners", "department"}
_UNIT = re.compile(r"\b(?:units?|measured in|uom)\b", re.IGNORECASE)
_MEASURES = re.compile(r"\b(?:property|quantity|aspect|parameter|variable|type|kind)\b")
_QUDT_UNITS = Namespace("http://qudt.org/vocab/unit/")


def names_itself(spec: ValueSpec, classes: Sequence[str]) -> bool:
    """On a garage, "garage name" is the node's own."""
    owner = head_last(property_name(spec)).rpartition(" ")[0]
    is_own = any(head_last(name).endswith(owner) for name in classes)
    return is_own or any(owner == initials(plain(name)).lower() for name in classes[:1])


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
        self.descriptors = descriptors_of(subject.classes)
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
        if name == "unit":
            usual = everyday_unit(0) if self.me.kind.name == "quantity" else None
            if unit := likely_unit(self.measured()) or usual:
                self.picks[name] = unit
        elif name in ("language", "currency"):
            self.picks |= local_pick(name, self._locale, self.fact_town())

    def language_of(self, template: str) -> str:
        native = self.me.native if template == "{name}" else _NATIVE.fullmatch(template)
        return self._locale.language if native else "en"

    @cached_property
    def timeline(self) -> LifeDates:
        # An event is held in the year that its name gives; a work about that year comes after it.
        year = self.me.picks.get("year")
        year = year and (year if self.me.kind.family == "event" else year + 1)
        return LifeDates(self._wants, self._node, self.me.kind, year, self.rng)

    def moment(self, phase: str, is_year: bool = False) -> Point | None:
        return self.timeline.at(phase, self.property, is_year)

    def duration(self) -> Point | None:
        return self.timeline.duration()

    @cached_property
    def _stage(self) -> str:
        return self.timeline.stage or self.rng.choice(("ongoing", "ongoing", "ended"))

    def truth(self) -> bool | None:
        return implied_truth(self.property, self._stage, self.timeline, self._wants)

    def measured_time(self) -> Point | None:
        period = self._node.period
        return period[1] - period[0] if period and self.me.kind.name == "quantity" else None

    def shape_names(self) -> tuple[str, ...]:
        owners = self._node.linked_from[:1] if self.me.kind.family == "part" else ()
        return (*self._node.classes[:1], *(name for _, owner in owners for name in owner.classes[:1]))

    def measured(self) -> list[str]:
        around = sorted((*self._node.links, *self._node.linked_from), key=lambda pair: not _MEASURES.search(pair[0]))
        others = (self._identify(node) for link, node in around[:6] if not _UNIT.search(link))
        names = [
            other.name if other.kind.name == "observable" or other.name == other.noun else other.noun
            for other in others
        ]
        given = (node.label for link, node in around[:6] if node.label and _MEASURES.search(link))
        uses = (link for link, _ in self._node.linked_from[:1] if self.me.kind.name == "quantity")
        return [plain(name) for name in (self._node.label or self.me.noun, *given, *uses, *names)]

    def unit_name(self) -> str:
        for link, node in self._node.links:
            if _UNIT.search(link):
                other = self._identify(node)
                return words(node.id) if node.id in _QUDT_UNITS else other.name
        if stated := next((said for name, said in self._node.constants if _UNIT.search(name)), ""):
            return stated
        has_unit = "unit" in self.picks or any(_UNIT.search(spec.name) for spec in self._wants)
        self.fresh = False
        return self.pick("unit")["symbol"] if has_unit else ""

    def expected(self, usual: Span) -> Span:
        return self.narrow(usual) if self.narrow else usual

    def linked_words(self) -> str:
        return " ".join(node.label or "" for _, node in self._node.links)

    def _neighbour(self, family: str) -> Identity | None:
        around = (self._identify(node) for _, node in (*self._node.links[:12], *self._node.linked_from[:12]))
        return next((other for other in around if other.kind.family == family and other.proper), None)

    def fact_name(self) -> str:
        """Where an ontology offers a name for just anything, only things that really have one get it."""
        is_no_title = self.property.endswith("title") and has_designation(self._node.classes)
        if self.strict and self.me.numbered and (self.spec.is_general or is_no_title):
            raise UnknownFactError("name")
        return self.me.name

    def fact_class(self) -> str:
        return self.me.noun

    def fact_a_class(self) -> str:
        return with_article(self.me.noun)

    def fact_n(self) -> str:
        return str(self._node.ordinal)

    def fact_named(self) -> str:
        is_own = names_itself(self.spec, self._node.classes) and not self.fresh
        return self.fact_name() if is_own else super().fact_named()

    def fact_initials(self) -> str:
        if self.strict and (self.me.numbered or " " not in self.me.name):
            raise UnknownFactError("initials")
        return initials(self.me.name) + "".join(re.findall(r" (\d+)$", self.me.name))

    def fact_state(self) -> str:
        return state_at(self.rng.choice(("planned", "ongoing", "ended")) if self.fresh else self._stage, self.timeline)

    def fact_packed(self) -> str:
        """What a file's name ends in because of the archive that it is linked to."""
        archives = (self._identify(node).picks.get("archive") for _, node in self._node.links)
        return next((f".{archive['extension']}" for archive in archives if archive), "")

    def fact_interval(self) -> str:
        if self.me.kind.family == "work" and (year := self.me.picks.get("year")):
            return f"{year}-01-01/{year}-12-31"
        return "/".join(spell(self.timeline.moments[phase], XSD.date) for phase in ("start", "end"))

    def fact_workplace(self) -> str:
        """The town of the site or the organisation that a person is linked to."""
        if not (self._neighbour("organisation") or self._neighbour("place")):
            raise UnknownFactError("workplace")
        return self.fact_town()["name"]

    def fact_serial(self) -> str:
        # The ordinal keeps apart the nodes of a class, and the rest the classes and properties.
        return f"{self.rng.randint(10, 99)}{self._node.ordinal:03}"

    def fact_slug(self) -> str:
        name = f"{self.me.noun} {self._node.ordinal}" if self.me.numbered else self.me.name
        if self.me.kind.name == "distribution":
            name = re.sub(r" \([A-Za-z-]+\)$", "", name)  # The extension tells the format.
        return self._locale.latin(name) or f"item-{self._node.ordinal}"

    def fact_host(self) -> str:
        """An organisation has a host of its own, which its people, works and parts share."""
        owner = self.me if self.me.kind.family == "organisation" else self._neighbour("organisation")
        if owner is None or self.me.kind.family not in ("organisation", "person", "work", "part"):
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

    @property
    def _is_own_name(self) -> bool:
        is_name = self.property.endswith(" name") and self.me.proper and not self.fresh
        return is_name and names_itself(self.spec, self._node.classes)

    def fact_someone(self) -> str:
        if self._is_own_name:
            return self.me.name
        return self._locale.name_order.format(**person(self._locale, self.rng))

    def fact_company(self) -> str:
        if self._is_own_name:
            return self.me.name
        if self._locale.language != "en":
            return self._locale.fake("company", self.rng)
        return f"{self._invented_name()} {self.rng.choice(('Group', 'Ltd', 'Inc', 'International', 'Industries'))}"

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
        return any(rule.say == ("{given}",) for rule in rules_for(spec))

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
        """Few numbers are kept for fiction, so they are dealt out. By chance, two nodes would often share one."""
        number = self._by_town("phone", self._locale.phone_method)
        if self.fresh or not self._node.serial or not number[-2:].isdecimal():
            return number
        is_fax = "fax" in self.property.lower()
        return f"{number[:-2]}{(self._node.serial * 37 + 50 * is_fax) % 100:02}"

    def _by_town(self, column: str, provider: str) -> str:
        template = self.fact_town().get(column)
        return self.fill(template) if template else self._locale.fake(provider, self.rng)

    def fact_position(self) -> dict[str, str]:
        towns = chain([self.fact_town()], all_towns())
        return self._kept("position", lambda: position_near(towns, self._wants, self.rng))

    def fact_time_zone(self) -> str:
        town = self.fact_town()
        zones = table("places").get(town["code"], {}).get("zones", ())
        return next((name for name, eastern_edge in zones if town["longitude"] < eastern_edge), "UTC")

    def fact_age(self) -> str:
        return str(self.timeline.age())

    def fact_birthday(self) -> str:
        return calendar(self.timeline.moments["birth"]).strftime("%m-%d")

    def fact_summary(self) -> str:
        """What the node is about, and how it stands to a neighbour or two."""
        me = self.me
        done = doings(me, [(link, self._identify(node)) for link, node in self._node.links], self.rng)
        if me.kind.about and not self._node.label:
            opening = self._own_sentence(me.kind.about)
            who = self.fact_given() if me.kind.family == "person" else "It"
            return f"{opening} {who} {done}." if done else opening
        if not self.strict and done:
            return f"{me.name if me.proper and not me.common else f'This {me.noun}'} {done}."
        if not self.strict and (what := defined_as(self._node.definition)):
            return f"{what}."
        raise UnknownFactError("summary")

    def fact_purpose(self) -> str:
        if not self.me.kind.purpose or self._node.label:
            raise UnknownFactError("purpose")
        return self._own_sentence(self.me.kind.purpose)

    def _own_sentence(self, templates: tuple[str, ...]) -> str:
        self.fresh = False  # The sentence must be about the topic that the name has.
        return self.fill(self.rng.choice(templates))
