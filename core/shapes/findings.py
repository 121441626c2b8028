"""A verdict as a person reads it: by shape, then by problem."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from ..rdf.prefixes import Prefixes
from ..rdf.terms import local_name
from ..rdf.vocabulary import SH
from ..text.english import counted
from .verdict import Verdict, Violation

_SEVERITIES = {SH.Violation: "violation", SH.Warning: "warning", SH.Info: "info"}
_RANKS = {name: rank for rank, name in enumerate(_SEVERITIES.values())}
_NOUNS = {"violation": "violation", "warning": "warning", "info": "note"}
_EXAMPLES = 3
_VALUE_WIDTH = 80
_NOTHING_TARGETED = (
    "Not valid: no shape targets any node, so nothing was checked.\n"
    "Check that the data is not empty, that its nodes have an rdf:type, and that it spells each namespace as the\n"
    "shapes do (http or https, # or /). If it uses subclasses of the targeted classes, add --ontology."
)


@dataclass(frozen=True)
class Finding:
    """One problem with one shape. ``nodes[i]`` has it with ``values[i]``, which is None where no value is at fault."""

    severity: str
    shape: str
    problem: str
    message: str  # the author's, as filled in for the first node
    count: int
    nodes: tuple[str, ...]
    values: tuple[str | None, ...]


def group(violations: Iterable[Violation], prefixes: Prefixes) -> list[Finding]:
    """Shapes with the gravest problems come first, and within a shape the gravest and commonest problems."""
    alike: dict[tuple[str, ...], list[Violation]] = defaultdict(list)
    for found in violations:
        severity = _SEVERITIES.get(found.severity) or local_name(found.severity)
        shape = found.root_name or prefixes.shorten(found.root)
        # A query's message is filled in for each node. Any other tells two constraints apart.
        alike[severity, shape, found.problem, found.query or found.message].append(found)
    findings, gravest = [], {}
    for (severity, shape, problem, _), members in alike.items():
        cases = dict.fromkeys((found.focus, found.value) for found in members)
        nodes = tuple(prefixes.shorten(node) for node, _ in cases)
        values = tuple(value and prefixes.shorten(value) for _, value in cases)
        findings.append(Finding(severity, shape, problem, members[0].message, len(cases), nodes, values))
        gravest[shape] = min(_rank(severity), gravest.get(shape, len(_RANKS)))
    return sorted(findings, key=lambda f: (gravest[f.shape], f.shape, _rank(f.severity), -f.count, f.problem))


def describe(verdict: Verdict, prefixes: Prefixes, inconsistencies: Sequence[Sequence[str]] = ()) -> str:
    """A verdict as `owlsmith validate` prints it: what was not checked, the findings by shape, and a last line.

    Args:
        verdict: What a Validator found.
        prefixes: To shorten IRIs with.
        inconsistencies: For each one that a reasoner found, the axioms and facts that cannot all be true.
    """
    findings, lines = group(verdict.violations, prefixes), not_fully_checked(verdict.unchecked)
    for axioms in inconsistencies:
        lines += ["Inconsistent with the ontology. These cannot all be true:", *(f"  {axiom}" for axiom in axioms), ""]
    if not (verdict.focus_count or inconsistencies):
        return "\n".join([*lines, _NOTHING_TARGETED])
    for shape, of_shape in groupby(findings, key=lambda finding: finding.shape):
        lines += [shape, *(line for finding in of_shape for line in _lines(finding)), ""]
    totals: Counter[str] = Counter()
    for finding in sorted(findings, key=lambda finding: _rank(finding.severity)):
        totals[_NOUNS.get(finding.severity, "other result")] += finding.count
    tally = "".join(f", {counted(count, noun)}" for noun, count in totals.items())
    if inconsistencies:
        tally += f", {len(inconsistencies):,} {'inconsistency' if len(inconsistencies) == 1 else 'inconsistencies'}"
    if inconsistencies or not verdict.conforms:
        outcome = "Not valid"
    else:
        outcome = "No violation of the rest" if verdict.unchecked else "Valid"
    return "\n".join([*lines, f"{outcome}: {counted(verdict.focus_count, 'node')} checked{tally}."])


def not_fully_checked(reasons: Sequence[str]) -> list[str]:
    """The line that opens a verdict which covers less than the input demands, or no line."""
    if not reasons:
        return []
    more = f", and {len(reasons) - 1:,} more" if len(reasons) > 1 else ""
    return [f"Not fully checked: {reasons[0]}{more}."]


def _lines(finding: Finding) -> Iterable[str]:
    yield f"  {finding.severity}: {finding.problem}"
    if finding.message:
        yield f'    "{" ".join(finding.message.split())}"'
    for node, value in zip(finding.nodes[:_EXAMPLES], finding.values, strict=False):
        if value and len(value) > _VALUE_WIDTH and value.startswith('"'):
            value = f"{value[:_VALUE_WIDTH]}..."
        yield f"    at {node}" + (f": {value}" if value and value != node else "")
    if finding.count > _EXAMPLES:
        yield f"    and {finding.count - _EXAMPLES:,} more"


def _rank(severity: str) -> int:
    return _RANKS.get(severity, len(_RANKS))
