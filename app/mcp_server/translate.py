"""The `translate` tool."""

import io
from collections.abc import Iterable
from functools import partial
from typing import Any

from pydantic import Field

from ...adapters import translation
from ...core.alignment.relations import VERY_LIKELY
from ...core.alignment.translation.report import KeptTerm, ReplacedTerm
from ...core.errors import InputError
from ..cli.translate_summary import outcome
from .job import MOST_INLINE, TO_GET_ALL, Arguments, Call, Files, FilesResult, ServedJob


class TranslateArguments(Arguments):
    data: str = Field(description="The file of RDF data.")
    mappings: Files = Field(min_length=1, description="SSSOM files, such as the mappings.sssom.tsv of integrate.")
    to: list[str] = Field(default=[], description="object, subject, or prefixes. By default the data shows it.")
    min_confidence: float = Field(default=VERY_LIKELY, ge=0, le=1, description="A less likely row is not used.")
    output: str | None = Field(default=None, description="A file to write. Without it the data comes back inline.")


class TranslateResult(FilesResult):
    output: str | None = Field(default=None, description="The file that was written, if any.")
    replaced: list[ReplacedTerm]
    untranslated: list[KeptTerm] = Field(description="Terms that are in the result as they were.")


class _Inline(io.BytesIO):
    def writelines(self, lines: Iterable[Any]) -> None:
        for line in lines:
            if self.write(line) and self.tell() > MOST_INLINE:
                raise InputError(f"the translated data is too large to return. {TO_GET_ALL}")


def translate(given: TranslateArguments, call: Call) -> TranslateResult:
    """Rewrite RDF data into another vocabulary, replacing each term by its exact or broader matches."""
    path, inline = None if given.output is None else call.path(given.output), _Inline()
    report = translation.translate(
        call.file(given.data),
        call.files(given.mappings),
        path or inline,
        to=given.to,
        min_confidence=given.min_confidence,
        settings=call.settings,
        progress=partial(call.progress, "Translating"),
    )
    return TranslateResult(
        summary=outcome(report),
        notes=report.notes,
        output=path and str(path),
        files={} if path else {"data.trig": inline.getvalue().decode()},
        replaced=report.replaced,
        untranslated=report.untranslated,
    )


JOB = ServedJob(translate, TranslateArguments, TranslateResult)
