"""Anthropic's Messages API."""

import json
from collections.abc import Iterator

from ..script import DONE, Json, Model, Say, Turn, text_of
from ..server import Response, event_stream, json_response


def answer(model: Model, path: str, request: Json) -> Response | None:
    if path == "/v1/messages/count_tokens":
        return json_response({"input_tokens": 1})
    if path != "/v1/messages":
        return None
    # The agent's housekeeping requests offer no tools, and use up no turn.
    if request.get("tools"):
        _record(model, request["messages"])
        message = _message(*model.next_turn(), request["model"])
    else:
        message = _message("aside", DONE, request["model"])
    return event_stream(_events(message)) if request.get("stream") else json_response(message)


def _record(model: Model, messages: list[Json]) -> None:
    for content in (message["content"] for message in messages if message["role"] != "assistant"):
        for block in [{"type": "text", "text": content}] if isinstance(content, str) else content:
            if block["type"] == "tool_result":
                model.read_result(block["tool_use_id"], text_of(block.get("content")))
            elif block["type"] == "text":
                model.read_text(block["text"])


def _message(turn_id: str, turn: Turn, model_name: str) -> Json:
    block: Json
    if isinstance(turn, Say):
        block = {"type": "text", "text": turn.text}
    else:
        block = {"type": "tool_use", "id": turn_id, "name": turn.tool, "input": turn.input}
    return {
        "id": f"msg_{turn_id}",
        "type": "message",
        "role": "assistant",
        "model": model_name,
        "content": [block],
        "stop_reason": "end_turn" if isinstance(turn, Say) else "tool_use",
        "stop_sequence": None,
        "usage": {"input_tokens": 1, "output_tokens": 1},
    }


def _events(message: Json) -> Iterator[Json]:
    (block,) = message["content"]
    if block["type"] == "text":
        start = {**block, "text": ""}
        delta = {"type": "text_delta", "text": block["text"]}
    else:
        start = {**block, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    yield {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    yield {"type": "content_block_start", "index": 0, "content_block": start}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": ending, "usage": message["usage"]}
    yield {"type": "message_stop"}
