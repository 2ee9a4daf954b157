"""Anthropic's messages API."""

import json
import re
from collections.abc import Iterable

import anthropic

from termdeck.agents.logs.fields import Json, count, mapping, string
from termdeck.core.conversation import ToolStatus, Usage
from termdeck.ralph.messages import Message, ModelCall, ModelReply, ToolResult
from termdeck.ralph.providers.api import (
    NO_KEY,
    SILENCE_SECONDS,
    ApiFailure,
    ModelQuery,
    refusal,
    sendable_arguments,
)
from termdeck.ralph.providers.endpoint import Endpoint

_OUTPUT_TOKENS = 32_000
_COUNTS = ("input", "output", "cache_read_input", "cache_creation_input")


class AnthropicMessages:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model = endpoint.model
        self._client = anthropic.Anthropic(
            api_key=endpoint.key or NO_KEY,
            base_url=endpoint.base_url.rstrip("/").removesuffix("/v1"),
            max_retries=0,
            timeout=anthropic.Timeout(SILENCE_SECONDS, connect=15),
        )

    def __call__(self, query: ModelQuery) -> ModelReply:
        body: Json = {"system": query.system, "messages": _sent(query.history)}
        if query.tools:
            body["tools"] = [
                {"name": one.name, "description": one.description, "input_schema": one.schema}
                for one in query.tools
            ]
        try:
            with self._client.messages.create(
                model=self._model, max_tokens=_OUTPUT_TOKENS, stream=True, **body
            ) as events:
                return _assembled((event.to_dict(warnings=False) for event in events), query)
        except anthropic.APIStatusError as error:
            raise refusal(error.status_code, error.body, error.response.headers) from error
        except (anthropic.APIError, json.JSONDecodeError) as error:
            raise ApiFailure(0, str(error.__cause__ or error)) from error


def _sent(history: Iterable[Message]) -> list[Json]:
    sent: list[Json] = []
    for message in history:
        role = "assistant" if isinstance(message, ModelReply) else "user"
        if not sent or sent[-1]["role"] != role:
            sent.append({"role": role, "content": []})
        sent[-1]["content"] += _blocks(message)
    sent[-1]["content"][-1]["cache_control"] = {"type": "ephemeral"}
    return sent


def _blocks(message: Message) -> list[Json]:
    if isinstance(message, ToolResult):
        block = {"type": "tool_result", "tool_use_id": _id(message.call), "content": message.text}
        return [{**block, "is_error": message.status is not ToolStatus.OK}]
    blocks = [{"type": "text", "text": message.text if message.text.strip() else "…"}]
    if not isinstance(message, ModelReply):
        return blocks
    calls = [
        {"type": "tool_use", "id": _id(one.id), "name": one.name, "input": sendable_arguments(one)}
        for one in message.calls
    ]
    thoughts = [one for one in message.signed if string(one.get("type")).endswith("thinking")]
    return [*thoughts, *(blocks if message.text.strip() or not calls else []), *calls]


def _id(call: str) -> str:
    """A call's id as this API takes it, since another provider may have begun the conversation."""
    return re.sub(r"[^A-Za-z0-9_-]", "_", call)


def _assembled(events: Iterable[Json], query: ModelQuery) -> ModelReply:
    blocks: dict[int, Json] = {}
    counts: Json = {}
    stop = ""
    for event in events:
        place, delta = count(event.get("index")), mapping(event.get("delta"))
        usage = mapping(event.get("usage") or mapping(event.get("message")).get("usage"))
        counts |= {name: value for name, value in usage.items() if value}
        stop = string(delta.get("stop_reason")) or stop
        if "content_block" in event:
            blocks[place] = delta = mapping(event["content_block"])
            if delta.get("type") == "tool_use":
                query.on_call()
        elif place in blocks:
            for name in delta.keys() & {"text", "thinking", "signature", "partial_json"}:
                blocks[place][name] = string(blocks[place].get(name)) + string(delta[name])
        query.on_text(string(delta.get("text")))
        query.on_reasoning(string(delta.get("thinking")))
    if not stop:
        raise ApiFailure(0, "the reply broke off (it has no end)")
    if stop == "refusal":
        raise ApiFailure(400, "the model declined to go on")
    found = blocks.values()
    return ModelReply(
        "".join(string(block.get("text")) for block in found),
        tuple(_call(block) for block in found if block.get("type") == "tool_use"),
        "".join(string(block.get("thinking")) for block in found),
        tuple(block for block in found if block.get("signature") or block.get("data")),
        Usage(*(count(counts.get(f"{name}_tokens")) for name in _COUNTS)),
        cut_off=stop in ("max_tokens", "model_context_window_exceeded"),
    )


def _call(block: Json) -> ModelCall:
    arguments = string(block.get("partial_json")) or json.dumps(block.get("input"))
    return ModelCall(string(block.get("id")), string(block.get("name")), arguments)
