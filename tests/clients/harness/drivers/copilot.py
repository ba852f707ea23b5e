"""GitHub Copilot CLI, run in prompt mode."""

from pathlib import Path
from typing import ClassVar

from ..apis import openai_chat
from ..scratch import REPOSITORY
from ..script import PROMPT, Call
from .base import API_KEY, PLUGIN, Driver


class Copilot(Driver):
    name = program = "copilot"
    environment: ClassVar = {"COPILOT_AUTO_UPDATE": "false"}
    api = staticmethod(openai_chat.answer)

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})

    def write(self, name: str, line: str) -> Call:
        return Call("create", {"path": str(self.scratch.project / name), "file_text": line})

    def install_plugin(self, marketplace: Path = REPOSITORY) -> None:
        self.run("plugin", "marketplace", "add", marketplace)
        self.run("plugin", "install", PLUGIN)

    def run_session(self, url: str) -> None:
        self.run(
            f"--prompt={PROMPT}",
            "--allow-all",
            "--trust-folder",
            COPILOT_MODEL="mock",
            COPILOT_OFFLINE="true",
            COPILOT_PROVIDER_API_KEY=API_KEY,
            COPILOT_PROVIDER_BASE_URL=f"{url}/v1",
        )
