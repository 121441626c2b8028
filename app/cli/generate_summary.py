"""The few lines that sum up a generate run."""

from collections.abc import Mapping
from typing import Any

from ...core.rdf.document import MissingImport
from ...core.shapes.findings import not_fully_checked
from ...core.text.english import counted
from .output import STANDARD_OUTPUT, missing_imports, printable, section

_GAPS = {
    "no_range": ("property has no range", "properties have no range"),
    "no_label": ("term has no label", "terms have no label"),
    "nothing_links_to": ("class has nothing that links to it", "classes have nothing that links to them"),
}


def summary(report: Mapping[str, Any], output: str, report_file: str | None) -> list[str]:
    findings = [
        f"{f['severity']} of {f['shape']} on {counted(f['count'], 'node')}: {f['problem']}" for f in report["findings"]
    ]
    gaps = [f"{len(terms)} {_GAPS[gap][len(terms) > 1]}" for gap, terms in report["underspecified"].items() if terms]
    lines = [
        *omissions(report),
        *section("Findings", findings),
        *section("Parts of the plan that could not be built", report["plan_left_out"]),
        *section("Notes", report["notes"]),
    ]
    where = "standard output" if output == STANDARD_OUTPUT else output
    if report["status"] != "accepted":
        return [
            *lines,
            f"{report['status'].capitalize()}: {printable(report['reason']).rstrip('.')}.",
            f"The best data so far is in {where}",
        ]
    classes, properties = ("{covered:,} of {total:,}".format(**report[key]) for key in ("classes", "properties"))
    parts = (
        "one connected graph"
        if report["components"] == 1
        else f"{report['components']} parts, the largest with {report['largest_component']:,}"
    )
    return [
        *lines,
        f"Wrote {counted(report['triples'], 'triple')} to {where}: {counted(report['nodes'], 'node')} in {parts}.",
        f"{conformance(report)}.",
        *consistency(report),
        _made_by(report),
        f"Covers {classes} classes and {properties} properties.",
        *(
            [f"Underspecified: {', '.join(gaps)}. {'See ' + report_file if report_file else '--report lists them'}."]
            if gaps
            else []
        ),
    ]


def conformance(report: Mapping[str, Any]) -> str:
    if report.get("unchecked"):
        return f"No violation of the {report['contract']} in what was checked"
    return f"Conforms to the {report['contract']}"


def consistency(report: Mapping[str, Any], extent: str = "") -> list[str]:
    """The reasoner's line, if it has anything to say. `extent` names the part of the data that it saw."""
    found = report.get("consistency")
    if not found or not (found["repairs"] or (found["has_ontology"] and found["consistent"])):
        return []
    repairs = f", after {counted(found['repairs'], 'repair')}" if found["repairs"] else ""
    verdict = "Consistent with the ontology" if found["consistent"] else "Free of known conflicts with the ontology"
    return [f"{verdict}{extent}{repairs}."]


def unchecked(report: Mapping[str, Any]) -> list[str]:
    """The line that comes before all others, even under --quiet."""
    return not_fully_checked(report.get("unchecked", []))


def omissions(report: Mapping[str, Any]) -> list[str]:
    """What of the input was not applied or not generated."""
    left_out = ["\n      ".join([f"{e['name']} {e['reason']}", *e["axioms"]]) for e in report["left_out"]]
    reasoner = report.get("consistency", {}).get("unchecked", []) if len(report.get("unchecked", ())) > 1 else []
    return [
        *missing_imports(MissingImport(**entry) for entry in report["missing_imports"]),
        *section("Shapes left out", [f"{shape['shape']}: {shape['reason']}" for shape in report["skipped_shapes"]]),
        *section("Not checked by the reasoner", reasoner),
        *section("Not generated", left_out),
    ]


def _made_by(report: Mapping[str, Any]) -> str:
    usage, values = report["usage"], report["values"]
    if not report["models"]:
        return "Made by the solver, with no model."
    models = ", ".join(dict.fromkeys(report["models"].values()))
    price = "price unknown" if usage["dollars"] is None else f"${usage['dollars']:.4f} at list price"
    return (
        f"{models} wrote {values['by_model']:,} of {values['total']:,} values"
        f" and the solver the rest: {counted(usage['calls'], 'call')}, {'about ' * usage['estimated']}"
        f"{usage['tokens']:,} tokens, {price}."
    )
