"""OpenAI's Responses API."""

import json

from ..script import Json, Model, Say, Turn, text_of
from ..server import Response, event_stream


def answer(model: Model, path: str, request: Json) -> Response | None:
    if path != "/v1/responses":
        return None
    for item in request["input"]:
        if item.get("type", "").endswith("_call_output"):
            model.read_result(item["call_id"], text_of(item["output"]))
        elif item.get("role") in ("user", "developer"):
            model.read_text(text_of(item["content"]))
    turn_id, turn = model.next_turn()
    response = {"id": f"resp_{turn_id}"}
    return event_stream(
        [
            {"type": "response.created", "response": response},
            {"type": "response.output_item.done", "item": _item(turn_id, turn)},
            {"type": "response.completed", "response": response},
        ]
    )


def _item(turn_id: str, turn: Turn) -> Json:
    if isinstance(turn, Say):
        content = [{"type": "output_text", "text": turn.text}]
        return {"type": "message", "role": "assistant", "id": f"msg_{turn_id}", "content": content}
    call = {"call_id": turn_id, "name": turn.tool}
    if isinstance(turn.input, str):
        return {**call, "type": "custom_tool_call", "input": turn.input}
    return {**call, "type": "function_call", "arguments": json.dumps(turn.input)}
