"""Read the named instances of a recipe."""

from typing import TYPE_CHECKING

from ...rdf.terms import Term
from .document import Written, shown, suggestion
from .keys import keys_of
from .model import GroupKey, NamedInstance
from .names import written_iri

if TYPE_CHECKING:
    from .reader import RecipeReader


def read_instances(written: Written, reader: "RecipeReader") -> tuple[NamedInstance, ...]:
    found: list[NamedInstance] = []
    taken: dict[Term, str] = {}
    for name, part in written.entries("a table of instances by id"):
        with reader.attempt():
            instance = _instance(name, part, reader)
            if instance.iri and taken.setdefault(instance.iri, instance.id) != instance.id:
                raise name.error(f"{shown(instance.id)} has the same IRI as {shown(taken[instance.iri])}.")
            found.append(instance)
    return tuple(found)


def _instance(name: Written, written: Written, reader: "RecipeReader") -> NamedInstance:
    keys = written.table(keys_of("instance"), "an instance")
    if "class" not in keys:
        raise name.error(f"the instance {shown(name.text())} needs a class.")
    if name.text().startswith("<"):
        raise name.error(f"{shown(name.text())} is an id within the recipe. Give its IRI with the key iri.")
    group, address = reader.group_named(keys["class"]), None
    if "iri" in keys and not (address := written_iri(keys["iri"].text("an IRI"), reader.prefixes)):
        raise keys["iri"].error(f"{shown(keys['iri'].text())} is not an IRI, or a name with a declared prefix.")
    values, links = {}, {}
    for key, listed in keys["values"].entries("a table of values by property") if "values" in keys else ():
        with reader.attempt():
            predicate = _predicate(key, group, reader)
            read = reader.values_of(reader.types_of(group), predicate).value
            values[predicate] = tuple(dict.fromkeys(map(read, listed.items())))
    for key, listed in keys["links"].entries("a table of ids by property") if "links" in keys else ():
        with reader.attempt():
            for target in listed.items():
                if target.text("the id of an instance") not in reader.instance_ids:
                    hint = suggestion(target.text(), {known.casefold(): known for known in sorted(reader.instance_ids)})
                    raise target.error(f"there is no instance {shown(target.text())}.{hint}")
            links[_predicate(key, group, reader)] = tuple(dict.fromkeys(target.text() for target in listed.items()))
    texts = {key: keys[key].text() for key in ("label", "note") if key in keys and keys[key].content}
    return NamedInstance(id=name.text(), group=group, iri=address, values=values, links=links, line=name.line, **texts)


def _predicate(name: Written, group: GroupKey, reader: "RecipeReader") -> Term:
    return reader.names.properties.find(name, reader.usual_properties(group))
