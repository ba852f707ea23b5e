"""What a scenario can ask of any agent."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import ClassVar

from ..scratch import REPOSITORY, Scratch
from ..script import Call, Json, Model, Transcript, Turn
from ..server import Response, serve

API_KEY = "dummy"
PLUGIN = "hookward@hookward"


class Driver(ABC):
    name: ClassVar[str]
    """hookward's name for the agent."""
    program: ClassVar[str]
    environment: ClassVar[Mapping[str, str]] = {}
    can_be_sent_back: ClassVar[bool] = True
    """Whether a hook can refuse its stop."""
    person_says_yes: ClassVar[bool] = False
    """Whether somebody answers a hook's question. Otherwise the session is unattended."""

    def __init__(self, scratch: Scratch) -> None:
        self.scratch = scratch
        self._model = Model([])

    @staticmethod
    @abstractmethod
    def api(model: Model, path: str, request: Json) -> Response | None:
        """The model API that the agent speaks."""

    @abstractmethod
    def shell(self, command: str) -> Call: ...

    @abstractmethod
    def write(self, name: str, line: str) -> Call:
        """The call of the agent's own file tool that makes a one-line file in the project."""

    @abstractmethod
    def install_plugin(self) -> None:
        """Install hookward's plugin for this agent, in the agent's own way."""

    @abstractmethod
    def run_session(self, url: str) -> None:
        """Run one prompt against the model at `url`, with every tool allowed: only a hook stops a call."""

    def install_hooks(self) -> None:
        self.scratch.run(self.scratch.hookward, "install", self.name, "--yes")

    def plugin_directory(self) -> Path:
        return REPOSITORY / "plugins" / self.name

    def run(self, *arguments: str | Path, **env: str) -> str:
        return self.scratch.run(self.program, *arguments, env={**self.environment, **env})

    def play(self, *turns: Turn) -> Transcript:
        self._model = Model(turns)
        with serve(partial(self.api, self._model)) as url:
            self.run_session(url)
        return self._model.transcript
