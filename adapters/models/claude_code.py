"""The Claude Code program as a plain model: no tools, servers, hooks, settings or memory of its own."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path
from tempfile import TemporaryDirectory

from ...core.errors import InputError
from .backend import Abilities, Backend, ProviderReply, ProviderRequest, Rejected
from .prices import newest_claude
from .prompting import transcript

_CONTEXT = 200_000
_BARE = ("--tools=", "--strict-mcp-config", "--setting-sources=", "--no-session-persistence")
# Each alias stands for the latest model of a family. `default` depends on the account, and is at most an Opus.
_FAMILIES = {name: name for name in ("haiku", "sonnet", "opus", "fable")}
_FAMILIES |= {"opusplan": "sonnet", "default": "opus", "best": "fable"}
_OUTPUT_CAP = re.compile(r"response exceeded the \d+ output token maximum")
# The program attaches the file behind @path, and a prompt holds text from ontologies and web pages.
_FILE_MENTION = re.compile(r'(?<![\w"])(?=@(?:"|[^\s@]*[/\\~]|\.))')


class ClaudeCode(Backend):
    if_unauthorised = "Log in by running `claude`, or set ANTHROPIC_API_KEY."

    def __init__(self, model: str, program: str) -> None:
        super().__init__("claude-code", model)
        found = shutil.which(program)
        if found is None:
            raise InputError(f"the model {self.name} needs Claude Code. Install it, or set claude_program to its path.")
        self._program = Path(found).absolute()
        self.listed_as = model.removesuffix("[1m]")
        if family := _FAMILIES.get(self.listed_as.lower()):
            pinned = os.environ.get(f"ANTHROPIC_DEFAULT_{family.upper()}_MODEL")
            self.listed_as = pinned or newest_claude(family) or model

    def abilities(self, context: int | None, seconds: float) -> Abilities:
        return Abilities.with_context(context, 1_000_000 if self.model.endswith("[1m]") else _CONTEXT, reasons=True)

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        system, prompt = transcript(request.messages)
        with TemporaryDirectory() as folder:
            instructions = Path(folder, "system.txt")
            instructions.write_text(system, encoding="utf-8")
            options = ("--output-format=json", f"--model={self.model}", f"--system-prompt-file={instructions}")
            done = subprocess.run(
                [self._program, "-p", *options, f"--effort={self.effort}", *_BARE],
                input=_FILE_MENTION.sub("\N{WORD JOINER}", prompt),
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                timeout=seconds,
                cwd=folder,
                env=os.environ | {"CLAUDE_CODE_MAX_OUTPUT_TOKENS": str(request.max_tokens)},
            )
        try:
            result = json.loads(done.stdout)
        except ValueError:
            raise Rejected(f"exit status {done.returncode}: {done.stderr or done.stdout}") from None
        capped = result.get("is_error") and _OUTPUT_CAP.search(result.get("result") or "")
        stop = "max_tokens" if capped else result.get("stop_reason")
        ending = "truncated" if stop == "max_tokens" else "refused" if stop == "refusal" else "complete"
        if result.get("is_error") and ending == "complete":
            raise Rejected(result.get("result") or result.get("subtype"), result.get("api_error_status"))

        def total(*kinds: str) -> int:
            return sum(used.get(kind, 0) for used in (result.get("modelUsage") or {}).values() for kind in kinds)

        return ProviderReply(
            "" if capped else result.get("result") or "",
            ending=ending,
            input_tokens=total("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens"),
            output_tokens=total("outputTokens"),
            cached_tokens=total("cacheReadInputTokens"),
            dollars=result.get("total_cost_usd"),
        )
