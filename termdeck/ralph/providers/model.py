"""Ask the model, and try again where that may help."""

import gc
import os
import re
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from importlib import import_module

from termdeck.core.conversation import Usage
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.ralph.messages import InputMessage, ModelReply, estimated_tokens
from termdeck.ralph.providers.api import Api, ApiFailure, ModelQuery
from termdeck.ralph.providers.endpoint import Endpoint
from termdeck.ralph.providers.window import SMALLEST_WINDOW, context_window

RETRIES = 3
_LONGEST_WAIT_SECONDS = 60


class ContextOverflow(TermdeckError):
    """The model has refused a history as too long."""


class Model:
    def __init__(self, endpoint: Endpoint, tell: Callable[[str], None]) -> None:
        self.endpoint, self._tell = endpoint, tell
        # An SDK takes a second or two to import, which passes while the user types.
        self._loading = threading.Thread(target=_load_sdk, args=[endpoint.api], daemon=True)
        self._loading.start()

    @cached_property
    def window(self) -> int:
        return context_window(self.endpoint)

    @property
    def known_window(self) -> int:
        """The window if it is known without a look-up, or else 0."""
        return self.window if "window" in vars(self) else self.endpoint.context_window

    def narrow_window(self, refused: int) -> None:
        """Believe a refusal over the table: some models keep part of their window for output."""
        self.window = max(SMALLEST_WINDOW, min(self.window, refused) * 9 // 10)

    @cached_property
    def _api(self) -> Api:
        self._loading.join()
        if self.endpoint.key_withheld:
            # The SDK would add these by itself, and a gateway's key may be among them.
            for name in ("CUSTOM_HEADERS", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
                os.environ.pop(f"{self.endpoint.api.upper()}_{name}", None)
        if self.endpoint.api == "anthropic":
            from termdeck.ralph.providers.anthropic_messages import AnthropicMessages

            return AnthropicMessages(self.endpoint)
        if self.endpoint.openai_api != "chat":
            from termdeck.ralph.providers.openai_responses import OpenAIResponses

            return OpenAIResponses(self.endpoint)
        from termdeck.ralph.providers.openai_chat import OpenAIChat

        return OpenAIChat(self.endpoint)

    def ask(self, query: ModelQuery) -> ModelReply:
        retries = 0
        while True:
            try:
                return _with_usage(self._api(query), query)
            except ApiFailure as failure:
                if self._changes_api(failure):
                    continue
                if failure.is_overflow:
                    raise ContextOverflow(
                        f"{self._cause(failure)}; start a new conversation"
                    ) from failure
                too_long = _stated_wait(failure) > RETRIES * _LONGEST_WAIT_SECONDS
                if not failure.may_pass or too_long or retries == RETRIES:
                    raise TermdeckError(self._explained(failure)) from failure
                seconds = _pause(failure, retries)
                retries += 1
                self._tell(f"{self._cause(failure)}; retry {retries} of {RETRIES} in {seconds:g} s")
                time.sleep(seconds)

    def _changes_api(self, failure: ApiFailure) -> bool:
        """Switch to the chat API if a gateway lacks the Responses API. Returns whether it did."""
        if self.endpoint.openai_api != "either" or failure.status not in (404, 405, 501):
            return False
        self._tell(f"{self.endpoint.base_url} has no Responses API; the chat API is used")
        self.endpoint = replace(self.endpoint, openai_api="chat")
        del self._api
        return True

    def _cause(self, failure: ApiFailure) -> str:
        endpoint = self.endpoint
        reason = str(failure).replace(endpoint.key, "[key]") if endpoint.key else str(failure)
        if failure.status:
            return f"{endpoint.provider} answered HTTP {failure.status}: {one_line(reason, 400)}"
        return f"the connection to {endpoint.base_url} failed: {one_line(reason, 400)}"

    def _explained(self, failure: ApiFailure) -> str:
        cause, variable = self._cause(failure).rstrip("."), self.endpoint.key_variable
        if failure.status in (401, 403) and self.endpoint.key_withheld:
            return f"{cause}; no key was sent, so add --{self.endpoint.provider} to send {variable}"
        if failure.status in (401, 403):
            return f"the key was refused ({cause}); check {variable}"
        if failure.status == 404:
            return f"{cause}; check the model ({self.endpoint.model}) and the address"
        if failure.status == 402 or "insufficient_quota" in str(failure):
            return f"the account has no credit ({cause}); add some, and --resume goes on"
        wait = _stated_wait(failure)
        when = f"; try again in {wait:.0f} seconds" if wait >= 1 else ""
        return f"{cause}; the conversation is saved, and --resume goes on with it{when}"


def _load_sdk(name: str) -> None:
    """Import an SDK with the collector off, and freeze its objects, which are never garbage."""
    if name not in sys.modules:
        gc.disable()
        try:
            with suppress(ImportError):  # It is reported when the model is first asked.
                import_module(name)
        finally:
            gc.freeze()
            gc.enable()


def _stated_wait(failure: ApiFailure) -> float:
    """In seconds; negative if the provider names none."""
    stated = re.fullmatch(r"\d{1,9}(\.\d+)?", failure.retry_after.strip())
    return float(stated[0]) if stated else -1


def _pause(failure: ApiFailure, retries: int) -> float:
    wait = _stated_wait(failure)
    return min(_LONGEST_WAIT_SECONDS, wait) if wait >= 0 else float(1 << retries)


def _with_usage(reply: ModelReply, query: ModelQuery) -> ModelReply:
    """Estimate the tokens if the server counted none, so that the budget still holds."""
    if reply.usage.tokens:
        return reply
    sent = estimated_tokens([InputMessage("note", query.system), *query.history])
    return replace(reply, usage=Usage(sent, estimated_tokens([reply])))
