"""Build valid.ttl: the generator's data, in a form that needs no ontology beside it."""

from ...errors import InputError
from ...rdf.vocabulary import RDF
from ...shapes.schema import Schema
from ..job import Job, Options
from ..repair import repair
from .checks import Checker, Data
from .edits import added, without


def valid_data(schema: Schema, checker: Checker, seed: int) -> Data:
    """Warnings count too, since pySHACL does not call data conformant that has one."""
    try:
        job = Job(schema, Options(seed))
    except InputError:  # the shapes target no class that can have instances
        return ()
    draft = job.described
    if violations := schema.validator.screen(job.graph(draft)).violations:
        draft = {**draft, **repair(job, draft, violations, attempt=1)}
    data = checker.typed(tuple(job.graph(draft)))
    while failures := checker.check_plainly(whole := added(data, checker.tree(data))).failures():
        links = {(f.focus, f.value) for f in failures if f.value not in (None, f.focus)}
        wrong = {t for t in data if (t[0], t[2]) in links and t[1] != RDF.type}
        nodes = {f.focus for f in failures} - {s for s, _, _ in wrong}
        wrong |= {t for t in data if t[0] in nodes or t[2] in nodes}
        if not wrong:
            break
        data = without(data, wrong)
    return whole
