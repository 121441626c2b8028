"""GitHub Copilot as a plain model: each request is a conversation of its own, with none of Copilot's tools."""

import asyncio
import logging
import os
import shutil
from importlib import import_module
from tempfile import TemporaryDirectory
from typing import Any

from ...core.errors import InputError
from .backend import Abilities, Backend, ProviderReply, ProviderRequest, Rejected
from .prices import listed_context
from .prompting import transcript

# The SDK logs each failure with its traceback, and with no handler Python would print it.
logging.getLogger("copilot").addHandler(logging.NullHandler())
_SECONDS_TO_DELETE = 5


class Copilot(Backend):
    if_unauthorised = "Log in by running `copilot`, or set COPILOT_GITHUB_TOKEN."

    def __init__(self, model: str) -> None:
        super().__init__("copilot", model)
        self._sdk = import_module("copilot")
        # Given no program, the SDK would download one without asking.
        self._program = shutil.which(os.environ.get("COPILOT_CLI_PATH") or "copilot")
        if self._program is None:
            raise InputError(f"the model {self.name} needs the Copilot CLI. Install it, or set COPILOT_CLI_PATH.")

    def abilities(self, context: int | None, seconds: float) -> Abilities:
        return Abilities.with_context(context, listed_context(self), reasons=True)

    def send(self, request: ProviderRequest, seconds: float) -> ProviderReply:
        with TemporaryDirectory() as folder:
            # The gateway waits no longer than `seconds`, and the conversation must be deleted by then.
            seconds -= min(_SECONDS_TO_DELETE, seconds / 4)
            return asyncio.run(asyncio.wait_for(self._converse(request, folder, seconds), seconds))

    async def _converse(self, request: ProviderRequest, folder: str, seconds: float) -> ProviderReply:
        system, prompt = transcript(request.messages)
        events: list[Any] = []
        connection = self._sdk.RuntimeConnection.for_stdio(path=os.path.realpath(str(self._program)))
        async with self._sdk.CopilotClient(connection=connection, working_directory=folder) as client:
            conversation = await client.create_session(
                model=self.model,
                system_message={"mode": "replace", "content": system},
                available_tools=[],
                skip_custom_instructions=True,
                enable_file_hooks=False,
                enable_skills=False,
                enable_session_store=False,
                infinite_sessions={"enabled": False},  # which would shorten a long prompt without a word
                on_event=events.append,
            )
            try:
                reply = await conversation.send_and_wait(prompt, timeout=seconds)
            except Exception:
                # The SDK's exception has the message of the event, but not its status.
                for event in events:
                    if event.type.value == "session.error":
                        raise Rejected(event.data.message, event.data.status_code) from None
                raise
            finally:
                await _delete(client, conversation.session_id)
        used = [event.data for event in events if event.type.value == "assistant.usage"]
        stop = used and ("content_filter" if used[-1].content_filter_triggered else used[-1].finish_reason)
        return ProviderReply(
            reply.data.content if reply else "",
            ending="truncated" if stop == "length" else "refused" if stop == "content_filter" else "complete",
            input_tokens=sum(call.input_tokens or 0 for call in used),
            output_tokens=sum(call.output_tokens or 0 for call in used),
            cached_tokens=sum(call.cache_read_tokens or 0 for call in used),
        )


async def _delete(client: Any, session: str) -> None:
    """The CLI keeps a conversation on disk until it is deleted. If that fails, the paid reply is still used."""
    try:
        await asyncio.wait_for(client.delete_session(session), _SECONDS_TO_DELETE)
    except Exception as error:  # the SDK's own, or a timeout
        cause = type(error).__name__
        logging.getLogger(__name__).warning(
            "Copilot's session %s, with its prompt, is still on disk (%s).", session, cause
        )
