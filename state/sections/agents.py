"""The operator's settings for model agents. docs/agents.md describes each."""

from typing import Literal

from pydantic import ByteSize, Field

from . import Section


class WorkerSettings(Section):
    mode: Literal["auto", "fill", "tools"] = "auto"
    ontology: Literal["slice", "whole"] = "slice"
    timeout: float = Field(default=900, gt=0)
    max_turns: int = Field(default=8, ge=1)
    fallback: bool = True


class RoleTools(Section):
    enabled: tuple[str, ...] | None = None
    disabled: tuple[str, ...] = ()


class HttpTool(Section):
    hosts: tuple[str, ...] = ()
    post: bool = False
    max_size: ByteSize = Field(default=ByteSize(1_000_000), gt=0)


class MemoryTools(Section):
    enabled: bool = True


class ToolSettings(Section):
    supervisor: RoleTools = RoleTools()
    worker: RoleTools = RoleTools()
    reviewer: RoleTools = RoleTools()
    answerer: RoleTools = RoleTools()
    investigator: RoleTools = RoleTools()
    http: HttpTool = HttpTool()
    memory: MemoryTools = MemoryTools()
