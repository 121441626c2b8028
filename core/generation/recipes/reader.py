"""Resolve a written recipe against the input: names become terms, and entries become groups that do not overlap."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from ...errors import InputError
from ...rdf.paths import Step
from ...rdf.prefixes import Prefixes, check_prefixes
from ...rdf.terms import Term
from ...shapes.schema import Schema
from ..solver.clash import Unsatisfiable
from ..values.locales import Locale
from .conflicts import conflicts, without
from .constraints import GroupConstraints, Types
from .document import Written, shown
from .instances import read_instances
from .keys import keys_of
from .model import FORMAT, ClassRecipe, GroupKey, LinkTargets, PropertyRecipe, Recipe
from .names import RecipeNames, written_iri
from .property_reader import PropertyReader, read_language, weighted
from .rows import TableOpener, columns_of, read_column
from .typed_values import ValueReader

MOST_GROUPS = 5_000
_PROBLEMS_SHOWN = 5


def read_recipe(
    document: Written, schema: Schema, counts: Mapping[str, int] | None = None, open_table: TableOpener | None = None
) -> Recipe:
    """The recipe, with `counts` in place of its own. Raises InputError with the first few things that are wrong."""
    recipe, problems = usable_recipe(document, schema, counts, open_table)
    if problems:
        first, *others = problems
        more = [f"and {len(others) - _PROBLEMS_SHOWN} more."] if len(others) > _PROBLEMS_SHOWN else []
        cause = "\n".join([first.cause, *map(str, others[:_PROBLEMS_SHOWN]), *more])
        raise InputError(cause, first.source, first.line)
    return recipe


def usable_recipe(
    document: Written, schema: Schema, counts: Mapping[str, int] | None = None, open_table: TableOpener | None = None
) -> tuple[Recipe, list[InputError]]:
    """The recipe without the parts that are wrong, and what is wrong with those. A wrong top level raises."""
    reader = RecipeReader(document, schema, open_table)
    recipe, problems = reader.read(counts or {}), reader.problems
    while found := list(conflicts(recipe, reader.constraints, reader.names)):
        # What only follows from leaving a part out would mislead.
        problems += [] if problems and found[0].is_consequence else [recipe.error(c.cause, c.line) for c in found]
        recipe = without(recipe, found)
    return recipe, list({str(problem): problem for problem in problems}.values())


@dataclass
class _Entry:
    """An entry of `classes`. An inclusive one speaks for its subclasses and groups too."""

    types: Types
    name: Written
    keys: dict[str, Written] = field(default_factory=dict)
    is_inclusive: bool = False
    count: int | None = None


class RecipeReader:
    """What is wrong with a part goes into `problems`, and the part is left out."""

    def __init__(self, document: Written, schema: Schema, open_table: TableOpener | None) -> None:
        self.source, self.schema, self.open_table = document.source, schema, open_table
        self.top = top = document.table(keys_of("recipe"), "a recipe")
        if "format" not in top:
            raise document.error(f"a recipe starts with `format: {FORMAT}`.")
        if (version := top["format"].whole("a format number", 1)) > FORMAT:
            raise top["format"].error(f"format {version} is of a newer owlsmith, and this one reads {FORMAT}. Upgrade.")
        declared = {}
        for prefix, namespace in self._part("prefixes").entries("a table of namespaces by prefix"):
            declared[prefix.text().rstrip(":")] = namespace.text("a namespace").removeprefix("<").removesuffix(">")
            with _placed(prefix):
                check_prefixes(declared)
        self.prefixes = Prefixes(declared | schema.prefixes.namespaces | declared)
        new = self._part("declares").table(keys_of("declares"), "declares")
        self.declared = [[*map(self._iri, new[key].items())] if key in new else [] for key in ("classes", "properties")]
        self.names = RecipeNames(schema, self.prefixes, *self.declared)
        self.constraints = GroupConstraints(schema)
        self.languages = tuple(dict.fromkeys(map(read_language, self._part("languages").items())))
        self.entries: dict[GroupKey, _Entry] = {}
        self.instance_ids = {key.text() for key, _ in self._part("instances").entries("a table of instances by id")}
        self.problems: list[InputError] = []

    def _part(self, key: str) -> Written:
        return self.top.get(key) or Written(None, self.source)

    def _iri(self, written: Written) -> Term:
        if (term := written_iri(written.text("an IRI"), self.prefixes)) is None:
            raise written.error(f"{shown(written.text())} is not an IRI, or a name with a declared prefix.")
        return term

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.problems.append(error)

    def read(self, counts: Mapping[str, int]) -> Recipe:
        listed = self._part("classes").entries("a table of classes")
        if len(listed) > MOST_GROUPS:
            raise self._part("classes").error(f"there are more than the limit of {MOST_GROUPS:,} classes.")
        for name, written in listed:
            with self.attempt():
                self._add(name, written)
        for name, number in counts.items():
            self.entries[self.group_named(Written(name, "--count"))].count = number
        instances = read_instances(self._part("instances"), self)
        own_counts, groups = self._own_counts(), {}
        # Reading a link adds the entry of a class that is not listed.
        while waiting := [key for key in self.entries if key not in groups]:
            groups |= {key: self._group(key, own_counts) for key in waiting}
        locale = self._part("locale")
        with _placed(locale):
            code = Locale(locale.text("a locale, such as de_DE")).code if locale.content else None
        return Recipe(
            name=self.source,
            prefixes=self.prefixes.namespaces,
            languages=self.languages,
            locale=code,
            story=self._part("story").text() if self._part("story").content else "",
            cast=tuple(fact.text() for fact in self._part("cast").items()),
            others="others" in self.top and self.top["others"].flag(),
            classes=groups,
            instances=instances,
            declared=(*self.declared[0], *self.declared[1]),
        )

    def _add(self, name: Written, written: Written) -> None:
        if isinstance(written.content, str):
            raise written.error(f"expected the keys of a class, such as {{count: {written.text()[:20]}}}.")
        keys = written.table(keys_of("class"), "a class")
        cls = self.names.classes.find(keys.get("class", name))
        key = name.text() if "class" in keys else cls
        if "class" in keys and (not key or key.startswith("<") or ":" in key):
            raise name.error(f"{shown(key)} has the key class, so it is a group. Give it a name without ':' or '<'.")
        if key in self.entries or key in self.instance_ids:
            raise name.error(f"{shown(name.text())} is listed twice.")
        also = [self.names.classes.find(one) for one in keys["also"].items()] if "also" in keys else []
        is_inclusive = "class" not in keys and ("subclasses" not in keys or keys["subclasses"].flag())
        count = keys["count"].whole("a whole number of instances") if "count" in keys else None
        self._enter(key, _Entry(tuple(dict.fromkeys((cls, *also))), name, keys, is_inclusive, count))

    def _enter(self, key: GroupKey, entry: _Entry) -> None:
        try:
            self.constraints.facts(entry.types)
        except Unsatisfiable as clash:
            if entry.count != 0:
                cause = f"{shown(entry.name.text())} {clash.reason}. The constraint: {'; '.join(clash.axioms[:3])}"
                raise entry.name.error(cause) from None
        self.entries[key] = entry

    def group_named(self, name: Written) -> GroupKey:
        """The key of a group or a class. A class that is not listed gets an entry."""
        if name.text("the name of a class") in self.entries:
            return name.text()
        groups = (key for key in (*self.entries, *sorted(self.instance_ids)) if not key.startswith("<"))
        cls = self.names.classes.find(name, others=groups)
        if cls not in self.entries:
            self._enter(cls, _Entry((cls,), name, is_inclusive=True))
        return cls

    def types_of(self, key: GroupKey) -> Types:
        return self.entries[key].types

    def usual_properties(self, key: GroupKey) -> list[Term]:
        """Those that the shapes of a group speak of."""
        return self.constraints.predicates(self.types_of(key)) if self._classes_of(key) else []

    def _classes_of(self, key: GroupKey) -> Collection[Term]:
        """Empty for a class that can have no instance, which may be listed with a count of 0."""
        try:
            return self.constraints.facts(self.types_of(key)).classes
        except Unsatisfiable:
            return ()

    def values_of(self, types: Types, predicate: Term) -> ValueReader:
        return ValueReader(self.names, self.constraints.of(types, Step(predicate)), self.languages)

    def _above(self, key: GroupKey) -> list[GroupKey]:
        """The inclusive entries that a group falls under, the nearest first."""
        ancestors = self.schema.contract.taxonomy.ancestors
        found = dict.fromkeys(above for cls in self.entries[key].types for above in ancestors(cls))
        listed = (cls for cls in found if cls != key and cls in self.entries and self.entries[cls].is_inclusive)
        # Of two equivalent classes, neither is below the other.
        return [cls for cls in listed if not (key in ancestors(cls) and key < cls)]

    def _own_counts(self) -> dict[GroupKey, int | None]:
        above = {key: self._above(key) for key in self.entries}
        own: dict[GroupKey, int | None] = {}
        for key in sorted(self.entries, key=lambda key: -len(above[key])):
            entry, below = self.entries[key], sum(own[k] or 0 for k in own if key in above[k])
            own[key] = None if entry.count is None else max(entry.count - below, 0)
            if entry.count is not None and entry.count < below:
                cause = f"its subclasses and groups have {below:,} instances, so it cannot have {entry.count:,}"
                self.problems.append(entry.name.error(f"the count of {entry.name.text()} is too low: {cause}."))
        return own

    def _group(self, key: GroupKey, counts: Mapping[GroupKey, int | None]) -> ClassRecipe:
        entry, found = self.entries[key], dict[str, Any](count=counts.get(key), line=self.entries[key].name.line)
        group = ClassRecipe(cls=entry.types[0], also=entry.types[1:], **found)
        if not self._classes_of(key):
            return group
        usual = self.usual_properties(key)
        sources = [self.entries[other].keys for other in (key, *self._above(key))]
        for flag, tables in (("fixed", sources), ("blank", sources), ("closed", [*sources, self.top])):
            with self.attempt():
                found[flag] = next((keys[flag].flag() for keys in tables if flag in keys), False)
        with self.attempt():
            found["names"] = tuple(name.text() for name in entry.keys["names"].items()) if "names" in entry.keys else ()
        written = self._written_properties(sources, usual)
        columns = {}
        if "rows" in entry.keys:
            with self.attempt():
                rows = entry.keys["rows"]
                cells = columns_of(rows, self.names, [*written, *usual], self.open_table)
                is_file = isinstance(rows.content, str)
                columns = {p: read_column(cells[p], self.values_of(entry.types, p), is_file) for p in cells}
                found["rows"] = tuple(
                    dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)
                )
                found |= {"count": len(found["rows"]), "fixed": True} if entry.count is None else {}
        own, properties = [*written, *columns, *usual], {}
        for predicate, (name, keys, is_inherited) in written.items():
            with self.attempt():
                if predicate in columns and not is_inherited:
                    raise name.error(f"{name.text()} is a column of the rows, which decide its values.")
                if predicate not in columns:
                    rule = PropertyReader(self.values_of(entry.types, predicate), own).read(keys, name.line)
                    properties[predicate] = self._with_targets(rule, keys.table().get("to"), key, predicate, counts)
        return group.model_copy(update=found | {"properties": _in_order(properties)})

    def _written_properties(
        self, sources: list[dict[str, Written]], usual: list[Term]
    ) -> dict[Term, tuple[Written, Written, bool]]:
        """For each property, its name, its keys and whether they are inherited."""
        found: dict[Term, tuple[Written, Written, bool]] = {}
        for keys in (keys for keys in sources if "properties" in keys):
            seen = set()
            with self.attempt():
                for name, written in keys["properties"].entries("a table of properties"):
                    with self.attempt():
                        if (predicate := self.names.properties.find(name, usual)) in seen:
                            raise name.error(f"{shown(name.text())} is listed twice.")
                        seen.add(predicate)
                        found.setdefault(predicate, (name, written, keys is not sources[0]))
        return found

    def _with_targets(
        self, rule: PropertyRecipe, to: Written | None, key: GroupKey, p: Term, counts: Mapping[GroupKey, int | None]
    ) -> PropertyRecipe:
        """Name each group that a link may lead to. A class stands for the groups under it, by their sizes."""
        if not isinstance(rule.source, LinkTargets) or to is None:
            return rule
        demands, targets = self.constraints.of(self.entries[key].types, Step(p)), dict[str, float]()
        for name, weight in weighted(to, "class"):
            named = name.text() if name.text("a class") in self.instance_ids else self.group_named(name)
            under = [k for k in self.entries if (k == named or named in self._above(k)) and counts.get(k) != 0]
            under = [k for k in under if not demands.against_target(self._classes_of(k))]
            sizes = {k: size for k in under if (size := counts.get(k))}
            # A class with no count of its own is not made where groups under it are listed.
            sizes = sizes or dict.fromkeys([k for k in under if k != named] or [named], 1)
            for target, size in sizes.items():
                targets[target] = targets.get(target, 0) + weight * (size / sum(sizes.values()))
        return rule.model_copy(update={"source": rule.source.model_copy(update={"to": targets})})


@contextmanager
def _placed(written: Written) -> Iterator[None]:
    """Give an error from elsewhere the place in the recipe."""
    try:
        yield
    except InputError as error:
        raise written.error(error.cause) from error


def _in_order(properties: dict[Term, PropertyRecipe]) -> dict[Term, PropertyRecipe]:
    """Each after those that it needs. Those in a circle come last, and are found by `conflicts`."""
    done: dict[Term, PropertyRecipe] = {}
    while ready := {
        p: rule
        for p, rule in properties.items()
        if p not in done and all(other in done or other not in properties for other in rule.needs)
    }:
        done |= ready
    return done | properties
