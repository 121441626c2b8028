"""The operator's settings for model agents."""

from typing import Literal

from pydantic import ByteSize, Field

from . import Section


class WorkerSettings(Section):
    mode: Literal["auto", "fill", "tools"] = Field(
        default="auto",
        description="`fill` never uses tools, `tools` has an agent write every value, and `auto` uses tools for "
        "repairs.",
    )
    ontology: Literal["slice", "whole"] = Field(
        default="slice", description="Whether workers see their `slice` of the vocabulary or the `whole`."
    )
    timeout: float = Field(default=900, gt=0, description="Seconds for one worker's batch.")
    max_turns: int = Field(default=8, ge=1, description="Turns of one conversation.")
    fallback: bool = Field(
        default=True, description="With false, the solver never steps in for a model, so a run can stall."
    )


class RoleTools(Section):
    enabled: tuple[str, ...] | None = Field(
        default=None, description="Only these of the role's tools. By default, all."
    )
    disabled: tuple[str, ...] = Field(default=(), description="Not these tools.")


class HttpTool(Section):
    hosts: tuple[str, ...] = Field(
        default=(), description="Hosts that `http_call` may reach. They must be in `allowed_hosts` too."
    )
    post: bool = Field(default=False, description="Whether it may send POST.")
    max_size: ByteSize = Field(default=ByteSize(1_000_000), gt=0, description="The largest reply.")


class MemoryTools(Section):
    enabled: bool = Field(default=True, description="Whether roles can keep notes.")


class ToolSettings(Section):
    supervisor: RoleTools = RoleTools()
    worker: RoleTools = RoleTools()
    reviewer: RoleTools = RoleTools()
    answerer: RoleTools = RoleTools()
    investigator: RoleTools = RoleTools()
    http: HttpTool = HttpTool()
    memory: MemoryTools = MemoryTools()
