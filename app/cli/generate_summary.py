"""The few lines that sum up a generate run, ordinary or bulk."""

from collections.abc import Mapping
from typing import Any

from ...core.rdf.document import MissingImport
from ...core.rdf.traversal import grouped
from ...core.shapes.findings import not_fully_checked
from ...core.text.english import counted, joined
from .output import STANDARD_OUTPUT, missing_imports, printable, section, shapes_left_out, tokens_and_price

_NO_MODEL = "Made by the solver, with no model."
_MOST_NAMED = 3
_UNUSED = {
    "no_evidence": "Left out for want of evidence: {}. A narrower domain and range, or an example, would help.",
    "no_believable_value": "Left out for want of a believable value: {}. An example or bounds would help.",
    "placeholder": "Required, and filled with placeholders: {}. An example or bounds would help.",
    "declined": "Left out by the model: {}.",
}
_GAPS = {
    "no_range": ("property has no range", "properties have no range"),
    "no_label": ("term has no label", "terms have no label"),
    "nothing_links_to": ("class has nothing that links to it", "classes have nothing that links to them"),
}


def summary(report: Mapping[str, Any], output: str, report_file: str | None) -> list[str]:
    """Sum up a run without --triples."""
    findings = [
        f"{f['severity']} of {f['shape']} on {counted(f['count'], 'node')}: {f['problem']}" for f in report["findings"]
    ]
    gaps = [f"{len(terms)} {_GAPS[gap][len(terms) > 1]}" for gap, terms in report["underspecified"].items() if terms]
    lines = [
        *_omissions(report),
        *section("Findings", findings),
        *section("Parts of the plan that could not be built", report["plan_left_out"]),
        *section("Notes", report["notes"]),
    ]
    if report["status"] != "accepted" and not report["triples"]:
        return [*lines, _why_not_accepted(report), "No data was made."]
    if report["status"] != "accepted":
        return [*lines, _why_not_accepted(report), f"The best data so far is in {_place(output)}"]
    parts = (
        "one connected graph"
        if report["components"] == 1
        else f"{report['components']} parts, the largest with {report['largest_component']:,}"
    )
    triples, nodes = counted(report["triples"], "triple"), counted(report["nodes"], "node")
    lines += [
        f"Wrote {triples} to {_place(output)}: {nodes} in {parts}.",
        *(
            ["Kept the {kept:,} given triples, and added {added:,}.".format(**report["given"])]
            if "given" in report
            else []
        ),
        f"{_conformance(report)}.",
        *_consistency(report),
        _made_by(report) if report["models"] else _NO_MODEL,
        _coverage(report),
        *_unused(report),
    ]
    see = f"See {report_file}" if report_file else "--report lists them"
    if any(entry["advice"] for entry in report["unused_properties"]):
        lines.append(f"--richness rich uses every property. {see}, each with what would help.")
    if gaps:
        lines.append(f"Underspecified: {', '.join(gaps)}. {see}.")
    return lines


def bulk_summary(report: Mapping[str, Any], output: str) -> list[str]:
    """Sum up a run with --triples."""
    lines = [
        *_omissions(report),
        *section("Warnings", [f"{shape}: {number:,}" for shape, number in report["warnings"].items()]),
        *section("Notes", report["notes"]),
    ]
    if report["status"] != "accepted":
        left = "Discard what was written to standard output." if output == STANDARD_OUTPUT else "Nothing was written."
        return [*lines, _why_not_accepted(report), left]
    options, chunks, where = report["options"], report["chunks"], _place(output)
    if options["shards"] > 1:
        where += f" (shard {options['shard']} of {options['shards']})"
    if not chunks["written"]:
        return [*lines, f"Wrote no triples to {where}: the whole data set is only {counted(chunks['total'], 'chunk')}."]
    whole = report.get("checked_as_whole")
    together = f", and {counted(len(whole), 'shape')} on the whole" if whole else ""
    return [
        *lines,
        f"Wrote {counted(report['triples'], 'triple')} about {counted(report['nodes'], 'node')} to {where}.",
        f"{_conformance(report)}: {counted(chunks['written'], 'chunk')}, each validated{together}.",
        *_consistency(report, _extent(report)),
        _pools_made_by(report) if report["models"] else _NO_MODEL,
        _coverage(report),
    ]


def _place(output: str) -> str:
    return "standard output" if output == STANDARD_OUTPUT else output


def _why_not_accepted(report: Mapping[str, Any]) -> str:
    return f"{report['status'].capitalize()}: {printable(report['reason']).rstrip('.')}."


def _coverage(report: Mapping[str, Any]) -> str:
    classes, properties = ("{covered:,} of {total:,}".format(**report[key]) for key in ("classes", "properties"))
    return f"Covers {classes} classes and {properties} properties."


def _unused(report: Mapping[str, Any]) -> list[str]:
    """Name the properties that were left out by choice, and those that have only placeholders."""
    by_cause = grouped((entry["cause"], entry["name"]) for entry in report["unused_properties"])
    if not report["models"]:
        by_cause["placeholder"] = [entry["name"] for entry in report["placeholders"]]
    return [
        printable(sentence.format(joined(by_cause[cause], most=_MOST_NAMED)))
        for cause, sentence in _UNUSED.items()
        if by_cause.get(cause)
    ]


def _extent(report: Mapping[str, Any]) -> str:
    """Name the part of bulk data that the reasoner saw."""
    seen, total = report.get("consistency", {}).get("chunks", 0), report["chunks"]["total"]
    if total <= 2 or not seen:
        return ""
    if seen == total:
        return " in each chunk, taken with what it links to"
    return f" in a sample of {seen} of the {total:,} chunks"


def _conformance(report: Mapping[str, Any]) -> str:
    if report.get("unchecked"):
        return f"No violation of the {report['contract']} in what was checked"
    return f"Conforms to the {report['contract']}"


def _consistency(report: Mapping[str, Any], extent: str = "") -> list[str]:
    """Give the reasoner's verdict, if it has one. `extent` names the part of the data that it saw."""
    found = report.get("consistency")
    if not found or not (found["repairs"] or (found["has_ontology"] and found["consistent"])):
        return []
    repairs = f", after {counted(found['repairs'], 'repair')}" if found["repairs"] else ""
    verdict = "Consistent with the ontology" if found["consistent"] else "Free of known conflicts with the ontology"
    return [f"{verdict}{extent}{repairs}."]


def unchecked(report: Mapping[str, Any]) -> list[str]:
    """Say what was not checked. This line comes before all others, even under --quiet."""
    return not_fully_checked(report.get("unchecked", []))


def _omissions(report: Mapping[str, Any]) -> list[str]:
    """List the parts of the input that were not applied or not generated."""
    left_out = ["\n      ".join([f"{e['name']} {e['reason']}", *e["axioms"]]) for e in report["left_out"]]
    reasoner = report.get("consistency", {}).get("unchecked", []) if len(report.get("unchecked", ())) > 1 else []
    return [
        *missing_imports(MissingImport(**entry) for entry in report["missing_imports"]),
        *shapes_left_out(report["skipped_shapes"]),
        *section("Not checked by the reasoner", reasoner),
        *section("Not generated", left_out),
    ]


def _made_by(report: Mapping[str, Any]) -> str:
    usage, values = report["usage"], report["values"]
    models = ", ".join(dict.fromkeys(report["models"].values()))
    return (
        f"{models} wrote {values['by_model']:,} of {values['total']:,} values"
        f" and the solver the rest: {counted(usage['calls'], 'call')}, {tokens_and_price(usage)}."
    )


def _pools_made_by(report: Mapping[str, Any]) -> str:
    usage, supplied = report["usage"], sum(number for pools in report["pools"].values() for number in pools.values())
    return (
        f"{report['models']['worker']} supplied {counted(supplied, 'value')} in {counted(usage['calls'], 'call')} and "
        f"{usage['tokens']:,} tokens, and the solver the rest."
    )
