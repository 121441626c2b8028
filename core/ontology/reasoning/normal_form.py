"""Axioms indexed for the tableau, with class expressions and roles as numbers.

An axiom is known by its place in the list. A property is an even number and its inverse the next, so `role ^ 1`
inverts. Role 0 links individuals that are known to differ.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from ...rdf.terms import Term
from ...rdf.traversal import grouped, reachable
from .axioms import NOTHING, THING, Axiom, Expression, Role, inverse, is_of_values
from .data_ranges import ANY_LITERAL

TOP, BOTTOM = 0, 1
DIFFERENT = 0
_DUAL = {"and": "or", "or": "and", "some": "only", "only": "some"}


class HornRule(NamedTuple):
    """A SWRL rule or a key. Its atoms are those of `Axiom`, with numbers for classes and roles."""

    body: tuple[tuple[Any, ...], ...]
    head: tuple[tuple[Any, ...], ...]
    axiom: int
    is_key: bool = False  # a key does not apply to blank nodes


class NormalForm:
    def __init__(self, axioms: Sequence[Axiom]) -> None:
        self.forms: list[tuple[Any, ...]] = [("class", THING), ("class", NOTHING)]
        self._numbers: dict[tuple[Any, ...], int] = {form: number for number, form in enumerate(self.forms)}
        self._roles: dict[Term, int] = {}
        self._is_horn: dict[int, bool] = {}

        # What follows from a label or a link, and by which axiom.
        self.superclasses: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.disjoint: dict[int, list[tuple[frozenset[int], int]]] = defaultdict(list)
        self.superroles: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.disjoint_roles: dict[int, list[tuple[int, int]]] = defaultdict(list)
        self.chains: dict[int, list[tuple[int, int, int]]] = defaultdict(list)  # first role: second, result, axiom
        self.rules: list[HornRule] = []

        # How to tell that a node is in an expression that some axiom asks about.
        self.containing: dict[int, list[int]] = defaultdict(list)  # operand or filler: "and", "or" and "some"
        self.asked_of_role: dict[int, list[int]] = defaultdict(list)  # "some" and "self"
        self.nominals: dict[Term, list[int]] = defaultdict(list)
        self.data_ranges: list[int] = []
        self.non_horn: dict[int, None] = {}  # those that no links and labels can show, only their absence

        self.limits: dict[int, set[int]] = defaultdict(set)  # role: its "only" and "max" expressions
        self.unions: set[int] = set()
        self.counted: set[int] = set()  # the roles with a maximum, their own or a super-role's
        self.data_roles: set[int] = set()  # those whose existentials ask for a data value
        self._read(axioms)

    def role(self, role: Role) -> int:
        if not isinstance(role, str):
            return self.role(role[1]) ^ 1
        return self._roles.setdefault(role, 2 * len(self._roles) + 2)

    def number(self, expression: Expression) -> int:
        if isinstance(expression, str):
            return self.intern("class", expression)
        word, *operands = expression
        match word:
            case "and" | "or":
                return self.intern(word, *dict.fromkeys(map(self.number, operands)))
            case "not":
                return self.negation(self.number(operands[0]))
            case "one" | "values":
                return self.intern("one", *operands)
            case "self":
                return self.intern(word, self.role(operands[0]))
            case "data":
                return TOP if expression == ANY_LITERAL else self.intern(*expression)
        role, filler, *count = operands
        if is_of_values(filler):
            self.data_roles.add(self.role(role))
        return self.intern(word, self.role(role), self.number(filler), *count)

    def intern(self, *form: Any) -> int:
        if (known := self._numbers.get(form)) is not None:
            return known
        if form[0] == "max" and form[3] == 0:
            return self.intern("only", form[1], self.negation(form[2]))
        number = self._numbers[form] = len(self.forms)
        self.forms.append(form)
        if form[0] in ("only", "max"):
            self.limits[form[1]].add(number)
        if form[0] == "max":
            self.counted.add(form[1])
        if form[0] == "or":
            self.unions.add(number)
        if form[0] == "not":
            self._make_disjoint([number, form[1]], -1)
        return number

    def negation(self, number: int) -> int:
        """The complement, in negation normal form."""
        if number in (TOP, BOTTOM):
            return TOP if number == BOTTOM else BOTTOM
        word, *operands = self.forms[number]
        match word:
            case "not":
                return operands[0]
            case "and" | "or":
                return self.intern(_DUAL[word], *map(self.negation, operands))
            case "some" | "only":
                return self.intern(_DUAL[word], operands[0], self.negation(operands[1]))
            case "min":
                return self.intern("max", *operands[:2], operands[2] - 1)
            case "max":
                return self.intern("min", *operands[:2], operands[2] + 1)
        return self.intern("not", number)

    def _read(self, axioms: Sequence[Axiom]) -> None:
        for index, (kind, parts, _) in enumerate(axioms):
            self._axiom(kind, parts, index)
        # The list grows as it is read: a negation can bring a new maximum, whose filler is then asked about.
        for form in self.forms:
            if form[0] == "max":
                self._ask(form[2])
            elif form[0] == "not":
                self._ask(form[1])
        below = grouped((above, role) for role, above in self._above())
        self.counted.update(reachable(self.counted, lambda role: below.get(role, ())))

    def _above(self) -> list[tuple[int, int]]:
        return [(r ^ flip, above ^ flip) for r, all in self.superroles.items() for above, _ in all for flip in (0, 1)]

    def _axiom(self, kind: str, parts: tuple[Any, ...], index: int) -> None:
        match kind:
            case "subclass":
                self._subclass(parts[0], parts[1], index)
            case "equivalent":
                self._subclass(parts[0], parts[1], index)
                self._subclass(parts[1], parts[0], index)
            case "domain" | "range":
                self._subclass(("some", parts[0] if kind == "domain" else inverse(parts[0]), THING), parts[1], index)
            case "functional":
                self._subclass(("some", parts[0], THING), ("max", parts[0], THING, 1), index)
            case "reflexive":
                self._subclass(THING, ("self", parts[0]), index)
            case "irreflexive":
                self._subclass(("self", parts[0]), NOTHING, index)
            case "disjoint":
                self._make_disjoint([self._ask(self.number(part)) for part in parts], index)
            case "different":
                self._make_disjoint([self._ask(self.intern("one", part)) for part in parts], index)
            case "subproperty":
                self.superroles[self.role(parts[0])].append((self.role(parts[1]), index))
            case "transitive" | "chain":
                self._chain(parts if kind == "chain" else (parts[0],) * 3, index)
            case "asymmetric" | "disjoint properties":
                roles = [self.role(part) for part in parts]
                if kind == "asymmetric":
                    roles.append(roles[0] ^ 1)
                for place, role in enumerate(roles):
                    self.disjoint_roles[role] += [(other, index) for other in roles[:place] + roles[place + 1 :]]
            case "key":
                links = [("link", x, role, f"?{n}") for n, role in enumerate(parts[1:]) for x in ("?x", "?y")]
                body = [*links, ("type", "?x", parts[0]), ("type", "?y", parts[0])]
                is_key = parts[0] != THING  # which stands for an inverse-functional data property
                self.rules.append(HornRule(self._body(body), (("same", "?x", "?y"),), index, is_key))
            case "rule":
                self.rules.append(HornRule(self._body(parts[0]), tuple(map(self._atom, parts[1])), index))
            case "type":
                self.number(parts[1])
            case "no link":
                self.number(("only", parts[1], ("not", ("one", parts[2]))))

    def _subclass(self, narrow: Expression, wide: Expression, index: int) -> None:
        if narrow[0] == "or":
            for operand in narrow[1:]:
                self._subclass(operand, wide, index)
        else:
            self.superclasses[self._ask(self.number(narrow))].append((self.number(wide), index))

    def _make_disjoint(self, members: list[int], index: int) -> None:
        group = frozenset(members)
        for member in group:
            self.disjoint[member].append((group, index))
            if len(group) < len(members) and members.count(member) > 1:
                self.superclasses[member].append((BOTTOM, index))

    def _chain(self, parts: tuple[Role, ...], index: int) -> None:
        first = self.role(parts[0])
        for length in range(2, len(parts)):
            second = self.role(parts[length - 1])
            whole = self.role(parts[-1] if length == len(parts) - 1 else str(parts[:length]))
            self.chains[first].append((second, whole, index))
            self.chains[second ^ 1].append((first ^ 1, whole ^ 1, index))
            first = whole

    def _atom(self, atom: tuple[Any, ...]) -> tuple[Any, ...]:
        if atom[0] == "type":
            return ("type", atom[1], self.number(atom[2]))
        return ("link", atom[1], self.role(atom[2]), atom[3]) if atom[0] == "link" else atom

    def _body(self, atoms: Sequence[tuple[Any, ...]]) -> tuple[tuple[Any, ...], ...]:
        """Each constant becomes a variable that is limited to it, so that a rule sees it under any name."""
        body: list[tuple[Any, ...]] = []
        for atom in map(self._atom, atoms):
            if atom[0] != "built-in":
                constants = [term for term in atom[1:] if isinstance(term, str) and term[0] != "?"]
                body += [("type", f"?{term}", self.intern("one", term)) for term in constants]
                atom = (atom[0], *(f"?{term}" if term in constants else term for term in atom[1:]))
            body.append(atom)
        for atom in body:
            if atom[0] == "type":
                self._ask(atom[2])
        return tuple(body)

    def _ask(self, number: int) -> int:
        """Have every node that is in an expression labelled with it."""
        if not self._index(number):
            self.non_horn[number] = None
            self.negation(number)
        return number

    def _index(self, number: int) -> bool:
        """Index an expression by its parts, and say whether that is enough to find all of its members."""
        if number in self._is_horn:
            return self._is_horn[number]
        word, *operands = self.forms[number]
        inner = operands if word in ("and", "or", "not") else operands[1:2] if word in (*_DUAL, "min", "max") else []
        parts_are_horn = [self._index(part) for part in inner]
        is_horn = all(parts_are_horn) and word not in ("not", "only", "min", "max")
        if word in ("and", "or", "some"):
            for part in inner:
                self.containing[part].append(number)
        if word in ("some", "self"):
            self.asked_of_role[operands[0]].append(number)
        elif word == "one":
            for individual in operands:
                self.nominals[individual].append(number)
        elif word == "data":
            self.data_ranges.append(number)
        self._is_horn[number] = is_horn
        return is_horn
