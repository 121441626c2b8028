"""The operator's settings for routing, the tool gate and traces."""

from pathlib import Path
from typing import Literal, Self

from pydantic import Field, model_validator

from . import Section

DecidedBy = Literal["off", "systemone", "chat"]


class RuntimeSettings(Section):
    harness: DecidedBy = Field(default="off", description="Who finds paraphrases: `off`, `systemone` or `chat`.")
    routing: DecidedBy = Field(default="off", description="Who chooses the model, likewise.")
    gate: DecidedBy = Field(default="off", description="Who judges tool calls, likewise.")
    router_model: str | None = Field(default=None, description="The model for `chat`.")
    systemone_url: str | None = Field(default=None, pattern=r"^https?://", description="The server's base address.")
    systemone_model: str = Field(default="jev-latest", description="The model named in its requests.")
    routes: dict[str, str] = Field(default_factory=dict, description="Model to description. Routing needs two.")
    harness_confidence: float = Field(default=0.9, ge=0, le=1, description="The least confidence to replay.")
    routing_confidence: float = Field(default=0.5, ge=0, le=1, description="The least confidence to route.")
    gate_risk: float = Field(default=0.5, gt=0, le=1, description="The risk from which a call is blocked.")

    traces: Literal["json", "duckdb", "dynamodb", "none"] = Field(
        default="json", description="`json`, `duckdb`, `dynamodb` or `none`."
    )
    trace_folder: Path | None = Field(default=None, description="By default, `traces` in `home`.")
    dynamodb_table: str = Field(default="owlsmith-traces", description="The table's name.")
    dynamodb_url: str | None = Field(default=None, pattern=r"^https?://", description="Another endpoint than AWS's.")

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
