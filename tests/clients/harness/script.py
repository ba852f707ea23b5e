"""What the scripted model does, and what it is told, in the same terms for every agent."""

from dataclasses import dataclass, field
from typing import Any

Json = dict[str, Any]

PROMPT = "Carry out the scripted task."


@dataclass(frozen=True)
class Call:
    """The model calls a tool, by the agent's own name for it."""

    tool: str
    input: Json


@dataclass(frozen=True)
class Say:
    """The model answers, and so tries to stop."""

    text: str


Turn = Call | Say


@dataclass(frozen=True)
class ToolResult:
    text: str
    is_error: bool


@dataclass
class Transcript:
    """What reached the model."""

    results: dict[str, ToolResult] = field(default_factory=dict)
    """By call id, in order."""
    texts: list[str] = field(default_factory=list)
    """Everything else, such as a hook's added context or its reason for refusing a stop."""

    def only_result(self) -> ToolResult:
        if len(self.results) != 1:
            raise AssertionError(f"expected one tool result, got {self.results}")
        return next(iter(self.results.values()))
