"""Let the copies of a node be named by its class's IRI template, each differently."""

from collections.abc import Callable, Mapping

from uritemplate import URITemplate

from ...rdf.terms import Term, text
from ...rdf.vocabulary import RDF
from ..inheritance import with_ancestors
from ..iri_templates import declared_template
from ..values import ValueSpec
from ..vocabulary_hints import VocabularyHints
from .template import NodeTemplate
from .unique_values import Numbering

_PLENTY = 10**8


def note_iri_template(
    template: NodeTemplate,
    hints: VocabularyHints,
    numbering: Callable[[Term, ValueSpec, Term], Numbering],
    specs: Mapping[Term, Mapping[Term, ValueSpec | None]],
) -> None:
    """An identifier among the variables is kept unique. Without one, the IRI ends in the node's numbered name."""
    types = (slot.solved for slot in template.values if slot.predicate == RDF.type)
    if not template.stem.startswith("<") or not (
        found := declared_template(hints, with_ancestors(hints.taxonomy, types))
    ):
        return
    pattern, variables = found
    used = [variables.get(name) for name in sorted(URITemplate(pattern).variable_names)]
    written = {part.predicate for part in (*template.values, *template.links, *template.steered)}
    keys = {slot.predicate for slot in template.values if slot.key}
    keys |= {prop.predicate for prop in template.steered if prop.key_series}
    is_unique = any(predicate not in written or predicate in keys for predicate in used)
    for at, slot in enumerate(template.values):
        spec = next(filter(None, specs.get(slot.predicate, {}).values()), None)
        is_code = spec and slot.place >= 0 and " " not in slot.solved and any(map(str.isdigit, text(slot.solved)))
        if spec and is_code and slot.predicate in used and not is_unique and slot.solved[-1] == '"':
            key = numbering(slot.predicate, spec, slot.solved)
            if is_unique := key.capacity >= _PLENTY:
                template.values[at] = slot._replace(key=key)
    template.iri_template = (pattern if is_unique else f"{pattern}-{{owlsmith_node}}", variables)
