"""The route that turns an uploaded file (gzipped, a PDF, or in another encoding) into text for an inline file."""

from typing import Any, Literal

from fastapi import APIRouter
from lxml import etree
from pydantic import Base64Bytes, BaseModel, Field

from ...adapters.loading.background_text import load_context
from ...core.rdf.content import extension, family, unpacked
from ...core.rdf.read_xml import xml_root
from ...core.text.decoding import decoded
from ...core.text.tables import table_text
from ..server.run_requests import LONGEST_NAME
from ..server.run_routes import AppRegistry

router = APIRouter()


class Upload(BaseModel):
    name: str = Field(min_length=1, max_length=LONGEST_NAME)
    kind: Literal["rdf", "document", "table"]
    content: Base64Bytes


@router.post("/dashboard/text")
def as_text(upload: Upload, registry: AppRegistry) -> dict[str, str]:
    settings, name = registry.settings, upload.name
    # The text has to fit into the request that follows.
    content = unpacked(upload.content, name, min(settings.max_file_size, settings.serve.max_body_size))
    if upload.kind == "document":
        file: Any = {"name": name, "content": content}
        # Under its own name, the text would be read as HTML or RDF a second time.
        return {
            "name": name if extension(name) == ".pdf" else f"{name}.txt",
            "content": load_context(file, settings)[1],
        }
    if upload.kind == "table":
        return {"name": name, "content": table_text(content)}
    return {"name": name, "content": _xml(content, name) if family(content, name) == "xml" else decoded(content, name)}


def _xml(content: bytes, name: str) -> str:
    """In the encoding that the file declares, and line for line as it is, so that an error names the right place."""
    encoding = etree.ElementTree(xml_root(content, name)).docinfo.encoding or "utf-8"
    return decoded(content, name, None if encoding.lower().startswith("utf") else encoding)
