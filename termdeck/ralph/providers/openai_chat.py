"""The chat completions API: DeepSeek, and compatible servers."""

import json
from collections.abc import Iterable

import openai

from termdeck.agents.logs.fields import Json, count, mapping, mappings, string
from termdeck.core.conversation import Usage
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
from termdeck.ralph.tools.specs import ToolSpec

_BROKEN_OFF = ("", "insufficient_system_resource", "aborted")


def client_for(endpoint: Endpoint) -> openai.OpenAI:
    return openai.OpenAI(
        api_key=endpoint.key or NO_KEY,
        base_url=endpoint.base_url,
        max_retries=0,
        timeout=openai.Timeout(SILENCE_SECONDS, connect=15),
    )


class OpenAIChat:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint, self._client = endpoint, client_for(endpoint)
        self._options: Json = {"stream_options": {"include_usage": True}}

    def __call__(self, query: ModelQuery) -> ModelReply:
        # As `extra_body`, since the SDK's own types have no `reasoning_content`.
        body: Json = {
            "messages": [{"role": "system", "content": query.system}, *self._sent(query.history)],
        }
        if query.tools:
            body["tools"] = [{"type": "function", "function": tool_of(one)} for one in query.tools]
        try:
            with self._client.chat.completions.create(
                model=self._endpoint.model,
                messages=[],
                stream=True,
                extra_body=body | self._options,
            ) as chunks:
                return _assembled((chunk.to_dict(warnings=False) for chunk in chunks), query)
        except openai.APIStatusError as error:
            failure = refusal(error.status_code, error.body, error.response.headers)
            if failure.status in (400, 422) and self._adapt(str(failure)):
                return self(query)
            raise failure from error
        except (openai.APIError, json.JSONDecodeError) as error:
            raise ApiFailure(0, str(error.__cause__ or error)) from error

    def _adapt(self, complaint: str) -> bool:
        """Change the option that a server refused, and return whether there was one.

        Newer OpenAI models take tools only without reasoning, and older servers count no tokens.
        """
        if "reasoning_effort" in complaint and "reasoning_effort" not in self._options:
            self._options["reasoning_effort"] = "none"
            return True
        return "stream_options" in complaint and bool(self._options.pop("stream_options", None))

    def _sent(self, history: Iterable[Message]) -> list[Json]:
        sent: list[Json] = []
        for message in history:
            if isinstance(message, ModelReply):
                sent.append(self._reply(message))
            elif isinstance(message, ToolResult):
                sent.append({"role": "tool", "tool_call_id": message.call, "content": message.text})
            elif sent and sent[-1]["role"] == "user":
                # Many local models' templates insist that the two sides take turns.
                sent[-1]["content"] += f"\n\n{message.text}"
            else:
                sent.append({"role": "user", "content": message.text})
        return sent

    def _reply(self, reply: ModelReply) -> Json:
        sent: Json = {"role": "assistant", "content": reply.text or ("" if reply.calls else "…")}
        if self._endpoint.needs_reasoning or (reply.reasoning and not self._endpoint.official):
            sent["reasoning_content"] = reply.reasoning
        for call in reply.calls:
            arguments = json.dumps(sendable_arguments(call), ensure_ascii=False)
            function = {"name": call.name, "arguments": arguments}
            sent.setdefault("tool_calls", []).append(
                {"id": call.id, "type": "function", "function": function}
            )
        return sent


def tool_of(spec: ToolSpec) -> Json:
    return {"name": spec.name, "description": spec.description, "parameters": spec.schema}


def _assembled(chunks: Iterable[Json], query: ModelQuery) -> ModelReply:
    text, reasoning, finish, usage = "", "", "", Usage()
    calls: dict[object, ModelCall] = {}
    for chunk in chunks:
        if counts := mapping(chunk.get("usage")):
            usage = _usage(counts)
        for choice in mappings(chunk.get("choices"))[:1]:
            delta = mapping(choice.get("delta"))
            finish = string(choice.get("finish_reason")) or finish
            if piece := string(delta.get("reasoning_content") or delta.get("reasoning")):
                reasoning += piece
                query.on_reasoning(piece)
            if piece := string(delta.get("content") or delta.get("refusal")):
                text += piece
                query.on_text(piece)
            for part in mappings(delta.get("tool_calls")):
                if not calls:
                    query.on_call()
                _extend(calls, part)
    if finish in _BROKEN_OFF:
        raise ApiFailure(0, f"the reply broke off ({finish or 'it has no end'})")
    if finish == "content_filter":
        raise ApiFailure(400, "its content filter stopped the reply")
    return ModelReply(
        text, tuple(calls.values()), reasoning, usage=usage, cut_off=finish == "length"
    )


def _extend(calls: dict[object, ModelCall], part: Json) -> None:
    function, id = mapping(part.get("function")), string(part.get("id"))
    name, arguments = string(function.get("name")), function.get("arguments") or ""
    place: object = count(part.get("index"))
    # Some servers give every call the index 0, and send each whole.
    if id and name and place in calls and calls[place].id != id:
        place = id
    known = calls.get(place, ModelCall("", "", ""))
    piece = arguments if isinstance(arguments, str) else json.dumps(arguments)
    calls[place] = ModelCall(known.id or id, known.name or name, known.arguments + piece)


def _usage(counts: Json) -> Usage:
    details = mapping(counts.get("prompt_tokens_details"))
    cached = count(details.get("cached_tokens") or counts.get("prompt_cache_hit_tokens"))
    fresh = max(0, count(counts.get("prompt_tokens")) - cached)
    return Usage(fresh, count(counts.get("completion_tokens")), cached)
