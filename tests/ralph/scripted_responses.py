"""The scripted server's Responses API. Its events are checked against the SDK's own types."""

import json

from openai.types import responses as types

_FAILED = {"status": "failed", "output": []}


def check_responses(body, reasoned):
    """With `store` off, an item that has an id must come with the reasoning that led to it."""
    assert body["store"] is False and "messages" not in body
    assert all(tool["name"] and tool["strict"] is False for tool in body.get("tools", []))
    waiting, thought, items = [], "", body["input"]
    for item, following in zip(items, [*items[1:], {}], strict=True):
        match item.get("type"):
            case "reasoning":
                thought = item["id"]
                assert item["encrypted_content"] == f"sealed {thought}", "no such item is stored"
                assert "id" in following, "reasoning without its following item"
            case "function_call":
                assert isinstance(json.loads(item["arguments"]), dict)
                assert "id" not in item or reasoned[item["call_id"]] == thought, "no reasoning"
                waiting.append(item["call_id"])
            case "function_call_output":
                waiting.remove(item["call_id"])
            case _:
                assert item["role"] == "assistant" or not waiting, f"no output for {waiting}"
    assert not waiting, f"no output for {waiting}"


def response_events(turn, calls, thought, tokens):
    if turn.code:
        error = {"code": turn.code, "message": turn.text}
        yield {"type": "response.failed", "response": _FAILED | {"error": error}}
        return
    if thought:
        item = {"type": "reasoning", "id": thought, "summary": [], "encrypted_content": "sea"}
        yield _item("added", item)
        yield {"type": "response.reasoning_summary_text.delta", "delta": "Thinking"}
        summary = [{"type": "summary_text", "text": "Thinking"}]
        yield _item("done", item | {"summary": summary, "encrypted_content": f"sealed {thought}"})
    if turn.text:
        yield {"type": "response.output_text.delta", "delta": turn.text}
        content = [{"type": "output_text", "text": turn.text, "annotations": []}]
        item = {"type": "message", "id": f"msg_{thought}", "role": "assistant", "content": content}
        yield _item("done", item | {"status": "completed", "phase": "commentary"})
    yield None
    for id, name, arguments in calls:
        item = {"type": "function_call", "id": f"fc_{id}", "call_id": id, "name": name}
        yield _item("added", item | {"arguments": ""})
        yield _item("done", item | {"arguments": arguments, "status": "completed"})
    usage = {
        "input_tokens": tokens,
        "input_tokens_details": {"cached_tokens": tokens // 2, "cache_write_tokens": 0},
        "output_tokens": 10,
        "output_tokens_details": {"reasoning_tokens": 4},
        "total_tokens": tokens + 10,
    }
    types.ResponseUsage.model_validate(usage)
    yield {"type": "response.completed", "response": {"status": "completed", "usage": usage}}


def _item(stage, item):
    event = {"type": f"response.output_item.{stage}", "item": item}
    event |= {"output_index": 0, "sequence_number": 0}
    done = stage == "done"
    kind = types.ResponseOutputItemDoneEvent if done else types.ResponseOutputItemAddedEvent
    kind.model_validate(event)
    return event
