"""Rewrite a file of data into another vocabulary by a mapping set."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import BinaryIO

from ..core.alignment.decisions import read_statements
from ..core.alignment.mapping_sets import MappingStatement, read_mappings
from ..core.alignment.relations import CLOSE, RELATED, VERY_LIKELY, relation_named
from ..core.alignment.sssom import declared_prefixes
from ..core.alignment.translation.direction import destination_for, towards
from ..core.alignment.translation.replacements import Replacements, is_undeclared
from ..core.alignment.translation.report import TranslationReport
from ..core.alignment.translation.translator import Translator
from ..core.errors import InputError
from ..core.rdf.content import head
from ..core.rdf.document import Dataset
from ..core.rdf.prefixes import Prefixes
from ..core.rdf.write import serialise_pieces, syntax_for
from ..core.text.decoding import decoded
from ..state.settings import Settings, load_settings
from .loader import Source, read_source
from .loading.import_resolver import is_file
from .loading.pieces import open_pieces
from .storage.files import check_output
from .storage.outputs import Outputs

_NO_TERM = "<https://w3id.org/sssom/NoTermFound>", "<sssom:NoTermFound>"


def translate(
    data: Source,
    mappings: Source | Sequence[Source],
    output: str | Path | BinaryIO,
    *,
    to: str | Sequence[str] = (),
    min_confidence: float = VERY_LIKELY,
    allow: Collection[str] = (),
    keep_original: bool = False,
    settings: Settings | None = None,
    progress: Callable[[int], None] = lambda _: None,
) -> TranslationReport:
    """Write the data with each term replaced by its exact or broader matches. A triple with none is written as it is.

    Args:
        data: A path, a URL, ``{name, content}`` or an rdflib graph. A local file is streamed.
        mappings: An SSSOM table or a file in the Alignment format, or a list of them.
        output: A path, whose extension decides the syntax, or a binary stream, which gets TriG.
        to: "object" or "subject", for that column's vocabulary, or prefixes or namespaces. By default, the side of
            the mappings that the data is not written in.
        min_confidence: A row with a lower confidence is not used. One with none is.
        allow: "close" or "related", to use those matches too where a term has no better one.
        keep_original: Also write each rewritten triple as it was.
        settings: The file and network policy. By default, that of the environment and owlsmith.toml.
        progress: Is told the number of triples read, after each piece.

    Returns:
        The counts of triples, the terms that were replaced, and those that were not, with the reason.

    Raises:
        InputError: A file cannot be used, the direction is not clear, or the output's syntax cannot hold the data.
            No file is written then.
    """
    settings, allowed = (
        settings or load_settings(),
        [*map(relation_named, [allow] if isinstance(allow, str) else allow)],
    )
    if not {*allowed} <= {CLOSE, RELATED}:
        raise InputError("the only relations to allow are close and related. A narrower term never replaces a broader.")
    if not 0 <= min_confidence <= 1:
        raise InputError("the least confidence is a number from 0 to 1.")
    sets = [*mappings] if isinstance(mappings, list | tuple) else [mappings]
    syntax = "trig"
    if isinstance(output, str | Path):
        check_output(Path(output), (Path(one) for one in (data, *sets) if isinstance(one, str | Path)))
        syntax = syntax_for(str(output))
    read = [_read_set(source, settings) for source in sets]  # pyright: ignore[reportArgumentType]
    with open_pieces(data, settings) as pieces:
        sample = pieces()
        own = (first := next(sample, Dataset(()))).prefixes
        rows = [row for name, found, declared in read for row in _expanded(found, own | declared, name)]
        declared = {prefix: namespace for *_, each in read for prefix, namespace in each.items()}
        name = str(data) if isinstance(data, str | Path) else "the data"
        wanted = ([to] if isinstance(to, str) else to) or [destination_for(rows, chain([first], sample), name)]
        del sample, first
        replacements = Replacements(towards(rows, wanted, own | declared), min_confidence, [*filter(None, allowed)])
        translator, prefixes = Translator(replacements, keep_original), _joined(own, declared)

        def translated() -> Iterator[Dataset]:
            for piece in pieces():
                yield replace(translator.translate(piece), prefixes=prefixes)
                progress(translator.read)

        backups, texts = [], serialise_pieces(translated(), syntax)
        if isinstance(output, str | Path):
            backups = Outputs(settings.home).write(Path(output), texts)
        else:
            output.writelines(text.encode() for text in texts)
    report = translator.report(prefixes)
    return replace(report, notes=[*report.notes, *backups])


def _read_set(source: Source, settings: Settings) -> tuple[str, list[MappingStatement], dict[str, str]]:
    """A file's name, rows and curie_map. SSSOM lets a table keep its metadata in a YAML file of the same name."""
    name, content = read_source(source, settings)
    rows = [row for row in read_mappings(content, name) if row.subject not in _NO_TERM and row.object not in _NO_TERM]
    if not rows:
        raise InputError("has no mappings.", name)
    declared = (
        {} if head(content).lstrip().startswith("<") else declared_prefixes(read_statements(content, name).preamble)
    )
    if not declared and isinstance(source, str | Path):
        beside = (Path(name.removesuffix(".gz")).with_suffix(ending) for ending in (".yml", ".yaml"))
        if metadata := next(filter(is_file, beside), None):
            lines = decoded(read_source(metadata, settings)[1], str(metadata)).splitlines()
            declared = declared_prefixes([f"#{line}" for line in lines])
    return name, rows, declared


def _expanded(rows: list[MappingStatement], namespaces: Mapping[str, str], name: str) -> list[MappingStatement]:
    """The rows with any CURIEs expanded that the table itself does not explain."""
    prefixes = Prefixes(namespaces)

    def full(term: str) -> str:
        return (is_undeclared(term) and prefixes.expand(term[1:-1])) or term

    rows = [row._replace(subject=full(row.subject), object=full(row.object)) for row in rows]
    unknown = [next(filter(is_undeclared, (row.subject, row.object)), "") for row in rows]
    if all(unknown):
        cause = (
            f"{unknown[0][1:-1]!r:.80} is not an IRI, and no curie_map declares its prefix. Add one above the header."
        )
        raise InputError(cause, name, rows[0].line)
    return rows


def _joined(own: Mapping[str, str], declared: Mapping[str, str]) -> dict[str, str]:
    """The data's prefixes, and those of the mappings whose name and namespace are free."""
    return {**{name: to for name, to in declared.items() if name not in own and to not in own.values()}, **own}
