"""The operator's settings for model agents. docs/agents.md describes each."""

from typing import Literal

from pydantic import BaseModel, ByteSize, ConfigDict, Field


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)


class WorkerSettings(_Section):
    mode: Literal["auto", "fill", "tools"] = "auto"
    ontology: Literal["slice", "whole"] = "slice"
    timeout: float = Field(default=900, gt=0)
    max_turns: int = Field(default=8, ge=1)
    fallback: bool = True


class RoleTools(_Section):
    enabled: tuple[str, ...] | None = None
    disabled: tuple[str, ...] = ()


class HttpTool(_Section):
    hosts: tuple[str, ...] = ()
    post: bool = False
    max_size: ByteSize = Field(default=ByteSize(1_000_000), gt=0)


class MemoryTools(_Section):
    enabled: bool = True


class ToolSettings(_Section):
    supervisor: RoleTools = RoleTools()
    worker: RoleTools = RoleTools()
    reviewer: RoleTools = RoleTools()
    http: HttpTool = HttpTool()
    memory: MemoryTools = MemoryTools()
