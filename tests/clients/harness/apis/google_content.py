"""Google's generateContent API."""

import json

from ..script import Json, Model, Say
from ..server import Response, data_stream, json_response


def answer(model: Model, path: str, request: Json) -> Response | None:
    if path.endswith(":countTokens"):
        return json_response({"totalTokens": 1})
    # The agent's side questions are not streamed, and use up no turn.
    if path.endswith(":generateContent"):
        return json_response(_candidate({"text": "{}"}))
    if not path.endswith(":streamGenerateContent"):
        return None
    _record(model, request["contents"])
    turn_id, turn = model.next_turn()
    part: Json
    if isinstance(turn, Say):
        part = {"text": turn.text}
    else:
        part = {"functionCall": {"id": turn_id, "name": turn.tool, "args": turn.input}}
    return data_stream([json.dumps(_candidate(part))])


def _record(model: Model, contents: list[Json]) -> None:
    for part in (part for content in contents if content["role"] == "user" for part in content["parts"]):
        if result := part.get("functionResponse"):
            model.read_result(result["id"], "\n".join(map(str, result["response"].values())))
        elif "text" in part:
            model.read_text(part["text"])


def _candidate(part: Json) -> Json:
    return {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
