"""Plays a script over Anthropic's Messages API, and records what the agent sends back."""

import json
import uuid
from collections.abc import Iterable, Iterator

from .script import PROMPT, Json, Say, ToolResult, Transcript, Turn
from .server import Response, event_stream, json_response

DONE = Say("done")


class MessagesApi:
    def __init__(self, turns: Iterable[Turn]) -> None:
        self._turns = iter(turns)
        self.transcript = Transcript()

    def answer(self, path: str, request: Json) -> Response | None:
        if path == "/v1/messages/count_tokens":
            return json_response({"input_tokens": 1})
        if path != "/v1/messages":
            return None
        message = _message(self._next_turn(request), request["model"])
        return event_stream(_events(message)) if request.get("stream") else json_response(message)

    def _next_turn(self, request: Json) -> Turn:
        # The agent's housekeeping requests offer no tools, and use up no turn.
        if not request.get("tools"):
            return DONE
        for message in request["messages"]:
            if message["role"] != "assistant":
                for block in _blocks(message["content"]):
                    self._record(block)
        return next(self._turns, DONE)

    def _record(self, block: Json) -> None:
        if block["type"] == "tool_result":
            text = "\n".join(part.get("text", "") for part in _blocks(block.get("content", "")))
            result = ToolResult(text, block.get("is_error", False))
            self.transcript.results.setdefault(block["tool_use_id"], result)
        elif block["type"] == "text" and block["text"] not in (PROMPT, *self.transcript.texts):
            self.transcript.texts.append(block["text"])


def _blocks(content: str | list[Json]) -> list[Json]:
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def _message(turn: Turn, model: str) -> Json:
    unique = uuid.uuid4().hex
    block: Json
    if isinstance(turn, Say):
        block = {"type": "text", "text": turn.text}
    else:
        block = {"type": "tool_use", "id": f"toolu_{unique}", "name": turn.tool, "input": turn.input}
    return {
        "id": f"msg_{unique}",
        "type": "message",
        "role": "assistant",
        "model": model,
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
