"""OpenAI's Chat Completions API."""

import json

from ..script import DONE, Json, Model, Say, Turn, text_of
from ..server import Response, data_stream, json_response

USAGE = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}


def answer(model: Model, path: str, request: Json) -> Response | None:
    if path != "/v1/chat/completions":
        return None
    # A request for a title offers no tools, and uses up no turn.
    if not request.get("tools"):
        return _completion(request, _message("aside", DONE))
    for message in request["messages"]:
        if message["role"] == "tool":
            model.read_result(message["tool_call_id"], text_of(message.get("content")))
        elif message["role"] != "assistant":
            model.read_text(text_of(message.get("content")))
    return _completion(request, _message(*model.next_turn()))


def _message(turn_id: str, turn: Turn) -> Json:
    if isinstance(turn, Say):
        return {"role": "assistant", "content": turn.text}
    call: Json
    if isinstance(turn.input, str):
        call = {"type": "custom", "custom": {"name": turn.tool, "input": turn.input}}
    else:
        call = {"type": "function", "function": {"name": turn.tool, "arguments": json.dumps(turn.input)}}
    return {"role": "assistant", "content": None, "tool_calls": [{"index": 0, "id": turn_id, **call}]}


def _completion(request: Json, message: Json) -> Response:
    ending = {"index": 0, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
    head = {"id": "scripted", "created": 0, "model": request["model"]}
    if not request.get("stream"):
        choices = [{**ending, "message": message}]
        return json_response({**head, "object": "chat.completion", "choices": choices, "usage": USAGE})
    head["object"] = "chat.completion.chunk"
    first = {**head, "choices": [{"index": 0, "delta": message, "finish_reason": None}]}
    last = {**head, "choices": [{**ending, "delta": {}}], "usage": USAGE}
    return data_stream([json.dumps(first), json.dumps(last), "[DONE]"])
