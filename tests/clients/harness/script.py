"""What the scripted model does, and what it is told, in the same terms for every agent."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

PROMPT = "Carry out the scripted task."


@dataclass(frozen=True)
class Call:
    """The model calls a tool, by the agent's own name for it. A free-form tool takes plain text."""

    tool: str
    input: Json | str


@dataclass(frozen=True)
class Say:
    """The model answers, and so tries to stop."""

    text: str


Turn = Call | Say

DONE = Say("done")


@dataclass
class Transcript:
    """What the model did, and what reached it."""

    turns: dict[str, Turn] = field(default_factory=dict)
    """By id, in order."""
    results: dict[str, str] = field(default_factory=dict)
    """By the id of the call."""
    texts: list[str] = field(default_factory=list)
    """Everything else, such as a hook's added context or its reason for refusing a stop."""

    def result_of(self, call: Call) -> str:
        for turn_id, text in self.results.items():
            if self.turns.get(turn_id) == call:
                return text
        raise AssertionError(f"the model got no result for {call}, only {self.results}")

    def attempts_to_stop(self) -> int:
        return sum(isinstance(turn, Say) for turn in self.turns.values())


class Model:
    """Plays its turns, one for each request, and says that it is done from then on."""

    def __init__(self, turns: Iterable[Turn]) -> None:
        self._turns = iter(turns)
        self.transcript = Transcript()
        self.out_of_turns = threading.Event()

    def next_turn(self) -> tuple[str, Turn]:
        turn_id, turn = f"turn_{len(self.transcript.turns)}", next(self._turns, None)
        if turn is None:
            turn = DONE
            self.out_of_turns.set()
        self.transcript.turns[turn_id] = turn
        return turn_id, turn

    def read_result(self, turn_id: str, text: str) -> None:
        self.transcript.results.setdefault(turn_id, text)

    def read_text(self, text: str) -> None:
        if text not in (PROMPT, *self.transcript.texts):
            self.transcript.texts.append(text)


def text_of(content: str | list[Json] | None) -> str:
    """A message's text, which the APIs give either whole or in parts."""
    if isinstance(content, list):
        return "\n".join(part["text"] for part in content if "text" in part)
    return content or ""
