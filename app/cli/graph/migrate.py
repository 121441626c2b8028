"""`owlsmith graph migrate`."""

import os
from pathlib import Path

from ....adapters.loading.locations import Locations
from ....adapters.storage.files import check_output, read_file
from ....adapters.store_file import is_store, save_store
from ....core.errors import InputError
from ....core.graph.sparql import select
from ....core.rdf.relative_iris import Location
from ....core.store.migration import migrate, read_spec
from ....core.text.decoding import decoded
from ....core.text.json_text import json_text
from ....state.settings import load_settings
from ..output import deliver, print_json, say
from .store_access import opened


def run(path: str, spec_file: str, output: str, report_file: str | None, keep_failed: bool, as_json: bool) -> int:
    settings = load_settings()
    limit, inputs = settings.max_file_size, [Path(path), Path(spec_file)]

    def read_beside_spec(name: str) -> bytes:
        inputs.append(Path(spec_file).parent / name)
        return read_file(inputs[-1], limit)

    def locate(name: str) -> Location:
        return Locations(settings.local_root).of(name, b"", Path(spec_file).parent / name)

    if os.path.lexists(output):
        raise InputError("already exists, and a migration replaces nothing. Choose another name.", output)
    if report_file and is_store(report_file):
        raise InputError("is a store, and the report would overwrite it. Choose another name.", report_file)
    with opened(path) as store:
        written = decoded(read_file(Path(spec_file), limit), spec_file)
        spec = read_spec(written, spec_file, store.prefixes, read_beside_spec, locate)
        check_output(Path(output), inputs)
        if report_file:
            check_output(Path(report_file), [*inputs, Path(output)])
        report, new = migrate(store, spec, select, keep_failed=keep_failed)
    if new:
        save_store(new, output)
    if report_file:
        deliver(Path(report_file), json_text(report.as_dict()))
    if as_json:
        print_json(report.as_dict())
    else:
        print(*report.lines(), sep="\n")
    say(f"Wrote the new store to {output}" if new else "No store was written.")
    return 0 if report.status == "migrated" else 1
