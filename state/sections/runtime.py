"""The operator's settings for routing, the tool gate and traces. docs/runtime.md describes each."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from . import Section

DecidedBy = Literal["off", "systemone", "chat"]


class RuntimeSettings(Section):
    harness: DecidedBy = "off"
    routing: DecidedBy = "off"
    gate: DecidedBy = "off"
    router_model: str | None = None
    systemone_url: str | None = Field(default=None, pattern=r"^https?://")
    systemone_model: str = "jev-latest"
    routes: dict[str, str] = Field(default_factory=dict)
    harness_confidence: float = Field(default=0.9, ge=0, le=1)
    routing_confidence: float = Field(default=0.5, ge=0, le=1)
    gate_risk: float = Field(default=0.5, gt=0, le=1)

    traces: Literal["json", "duckdb", "dynamodb", "none"] = "json"
    trace_folder: Path | None = None
    dynamodb_table: str = "owlsmith-traces"
    dynamodb_url: str | None = Field(default=None, pattern=r"^https?://")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        """A gate that is asked for but has nobody to ask must not pass for one that is off."""
        used = (self.harness, self.routing, self.gate)
        if "chat" in used and not self.router_model:
            raise ValueError('"chat" needs runtime.router_model, such as ollama:qwen3:8b')
        if "systemone" in used and not self.systemone_url:
            raise ValueError('"systemone" needs runtime.systemone_url, such as https://api.typesafe.ai')
        if self.routing != "off" and len(self.routes) < 2:
            raise ValueError("routing needs at least two models in runtime.routes")
        return self
