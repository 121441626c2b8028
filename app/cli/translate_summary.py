"""What `owlsmith translate` says of its work."""

from ...core.alignment.relations import BROAD, EXACT
from ...core.alignment.translation.report import KeptTerm, ReplacedTerm, TranslationReport
from ...core.rdf.prefixes import Prefixes
from ...core.rdf.terms import iri
from ...core.text.english import counted, joined
from .output import STANDARD_OUTPUT, printable, section

_LISTED = 15


def summary(report: TranslationReport, output: str) -> list[str]:
    prefixes = Prefixes(report.prefixes)

    def short(address: str) -> str:
        return printable(prefixes.shorten(iri(address)))

    def used(entry: KeptTerm | ReplacedTerm) -> str:
        return f"{short(entry.term)} ({entry.role}, {counted(entry.uses, 'use')})"

    def listed(title: str, entries: list[ReplacedTerm]) -> list[str]:
        return section(title, [f"{used(entry)}: {joined([*map(short, entry.by)])}" for entry in entries], _LISTED)

    replaced, kept = report.replaced, [f"{used(entry)}: {entry.reason}" for entry in report.untranslated]
    return [
        *listed("Replaced by several terms", [one for one in replaced if one.relation == EXACT and one.by[1:]]),
        *listed("Replaced by a broader term, which says less", [one for one in replaced if one.relation == BROAD]),
        *listed("Replaced by a close or related term", [one for one in replaced if one.relation not in (EXACT, BROAD)]),
        *section("Not translated, and kept as they were", kept, _LISTED),
        outcome(report),
        *([] if output == STANDARD_OUTPUT else [f"Wrote {counted(report.written, 'triple')} to {output}."]),
    ]


def outcome(report: TranslationReport) -> str:
    left = len({entry.term for entry in report.untranslated})
    if not report.changed:
        return f"Changed none of {counted(report.read, 'triple')}: no usable mapping applies."
    into = joined([*map(printable, report.into)], most=4)
    rest = f"{counted(left, 'term is', 'terms are')} left" if left else "no term is left"
    return f"Translated {report.changed:,} of {counted(report.read, 'triple')} into {into}, and {rest}."
