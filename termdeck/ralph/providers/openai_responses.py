"""OpenAI's Responses API, the only one in which its models both reason and call tools.

Nothing is stored at OpenAI. So each reply's items are kept, with its reasoning in encrypted form,
and go back with every later request.
"""

import json
from collections.abc import Iterable, Iterator

import openai

from termdeck.agents.logs.fields import Json, count, mapping, mappings, string
from termdeck.core.conversation import Usage
from termdeck.ralph.messages import Message, ModelCall, ModelReply, ToolResult
from termdeck.ralph.providers.api import ApiFailure, ModelQuery, refusal, sendable_arguments
from termdeck.ralph.providers.endpoint import Endpoint
from termdeck.ralph.providers.openai_chat import client_for, tool_of

_KEPT = {
    "reasoning": ("type", "id", "summary", "encrypted_content"),
    "message": ("type", "id", "role", "status", "phase", "content"),
    "function_call": ("type", "id"),
}
"""What is kept of each item. A call's own fields are in the reply's `calls`."""
_ENDS = ("response.completed", "response.incomplete", "response.failed")
_STATUS_OF_CODE = {"rate_limit_exceeded": 429, "insufficient_quota": 429, "server_error": 500}


class OpenAIResponses:
    def __init__(self, endpoint: Endpoint) -> None:
        self._model, self._client = endpoint.model, client_for(endpoint)
        self._reasoning: Json = {"effort": endpoint.reasoning_effort, "summary": "auto"}
        self._unreadable: set[str] = set()
        """The reasoning that another model or account wrote, and this one cannot decrypt."""

    def __call__(self, query: ModelQuery) -> ModelReply:
        sent = list(self._sent(query.history))
        body: Json = {"instructions": query.system, "input": sent, "store": False}
        if self._reasoning:
            body |= {"reasoning": self._reasoning, "include": ["reasoning.encrypted_content"]}
        if query.tools:
            # A strict schema could have no optional argument.
            body["tools"] = [
                {"type": "function", "strict": False, **tool_of(one)} for one in query.tools
            ]
        try:
            with self._client.responses.create(
                model=self._model, stream=True, extra_body=body
            ) as events:
                return _assembled((event.to_dict(warnings=False) for event in events), query)
        except openai.APIStatusError as error:
            failure = refusal(error.status_code, error.body, error.response.headers)
            if failure.status in (400, 404) and self._adapt(str(failure).lower(), sent):
                return self(query)
            raise failure from error
        except (openai.APIConnectionError, json.JSONDecodeError) as error:
            raise ApiFailure(0, str(error.__cause__ or error)) from error
        except openai.APIError as error:
            raise _failure(mapping(error.body) or {"message": str(error)}) from error

    def _adapt(self, complaint: str, sent: list[Json]) -> bool:
        """Leave out what was refused. Each case can happen once, so this ends."""
        carried = {item["id"] for item in sent if item.get("type") == "reasoning"}
        if carried and ("encrypted" in complaint or "rs_" in complaint):
            self._unreadable |= carried
            return True
        if "summar" in complaint and self._reasoning.pop("summary", None):
            return True  # Only a verified organisation gets summaries.
        if "supported values" in complaint and self._reasoning.pop("effort", None):
            return True  # Some models have one effort only.
        if self._reasoning and ("reasoning" in complaint or "encrypted content" in complaint):
            self._reasoning = {}  # The model does not reason.
            return True
        return False

    def _sent(self, history: Iterable[Message]) -> Iterator[Json]:
        for message in history:
            if isinstance(message, ModelReply):
                yield from self._reply(message)
            elif isinstance(message, ToolResult):
                call = message.call[-64:]
                yield {"type": "function_call_output", "call_id": call, "output": message.text}
            else:
                yield {"role": "user", "content": message.text}

    def _reply(self, reply: ModelReply) -> Iterator[Json]:
        """A reply as input items.

        The API takes the items' ids only together with their reasoning.
        """
        calls = [_call(one) for one in reply.calls]
        items = [item for item in reply.signed if item.get("type") in _KEPT]
        while items and items[-1]["type"] == "reasoning":
            items.pop()
        thoughts = [item for item in items if item["type"] == "reasoning"]
        usable = all(
            one.get("encrypted_content") and one.get("id") not in self._unreadable
            for one in thoughts
        )
        if thoughts and usable and self._reasoning:
            for item in items:
                yield item | calls.pop(0) if item["type"] == "function_call" else item
            return
        phases = [{"phase": item["phase"]} for item in items if item.get("phase")]
        if reply.text:
            yield {"role": "assistant", "content": reply.text, **(phases[-1] if phases else {})}
        yield from calls


def _call(call: ModelCall) -> Json:
    """A call as an input item. Its id is cut, since another provider's may be too long here."""
    arguments = json.dumps(sendable_arguments(call), ensure_ascii=False)
    sent = {"call_id": call.id[-64:], "name": call.name, "arguments": arguments}
    return {"type": "function_call", **sent}


def _assembled(events: Iterable[Json], query: ModelQuery) -> ModelReply:
    items: list[Json] = []
    for event in events:
        kind, item = string(event.get("type")), mapping(event.get("item"))
        if kind in ("response.output_text.delta", "response.refusal.delta"):
            query.on_text(string(event.get("delta")))
        elif kind == "response.reasoning_summary_text.delta":
            query.on_reasoning(string(event.get("delta")))
        elif kind == "response.output_item.added" and item.get("type") == "function_call":
            query.on_call()
        elif kind == "response.output_item.done":
            items.append(item)
        elif kind == "error":
            raise _failure(event)
        elif kind in _ENDS:
            return _reply(mapping(event.get("response")), items)
    raise ApiFailure(0, "the reply broke off (it has no end)")


def _failure(error: Json) -> ApiFailure:
    """An error in a stream has a code, and no status of its own."""
    code = string(error.get("code"))
    passing = not code or "overloaded" in code or code == "slow_down"
    return refusal(_STATUS_OF_CODE.get(code, 503 if passing else 400), error, {})


def _reply(response: Json, streamed: list[Json]) -> ModelReply:
    if response.get("error") or response.get("status") == "failed":
        raise _failure(mapping(response.get("error")))
    why = string(mapping(response.get("incomplete_details")).get("reason"))
    if why == "content_filter":
        raise ApiFailure(400, "its content filter stopped the reply")
    items = [
        one for one in streamed or mappings(response.get("output")) if one.get("type") in _KEPT
    ]
    texts = [
        "".join(string(part.get("text") or part.get("refusal")) for part in mappings(content))
        for content in (item.get("content") for item in items if item["type"] == "message")
    ]
    calls = tuple(
        ModelCall(*(string(item.get(name)) for name in ("call_id", "name", "arguments")))
        for item in items
        if item["type"] == "function_call"
    )
    summaries = (string(one.get("text")) for item in items for one in mappings(item.get("summary")))
    kept = tuple(
        {name: item[name] for name in _KEPT[item["type"]] if item.get(name) is not None}
        for item in items
    )
    usage = _usage(mapping(response.get("usage")))
    return ModelReply("\n\n".join(texts), calls, "\n\n".join(summaries), kept, usage, bool(why))


def _usage(counts: Json) -> Usage:
    """The input's count includes what was cached, and the output's includes the reasoning."""
    details = mapping(counts.get("input_tokens_details"))
    read, written = count(details.get("cached_tokens")), count(details.get("cache_write_tokens"))
    fresh = max(0, count(counts.get("input_tokens")) - read - written)
    return Usage(fresh, count(counts.get("output_tokens")), read, written)
