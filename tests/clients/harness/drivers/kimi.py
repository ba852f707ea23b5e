"""Kimi Code, run over the Agent Client Protocol, since prompt mode exits without running stop hooks."""

import time
from typing import ClassVar

from ..apis import openai_chat
from ..conversation import DOWN, ENTER, PASTE_END, PASTE_START, at_terminal, over_pipes
from ..scratch import TIMEOUT_SECONDS
from ..script import PROMPT, Call
from .base import API_KEY, Driver

LINGER_SECONDS = 1
"""Time for an unwanted further turn to show itself. No passing test depends on it."""


class Kimi(Driver):
    name = program = "kimi"
    environment: ClassVar = {
        "KIMI_CODE_NO_AUTO_UPDATE": "1",
        "KIMI_DISABLE_TELEMETRY": "1",
        "KIMI_MODEL_API_KEY": API_KEY,
        "KIMI_MODEL_NAME": "mock",
        "KIMI_MODEL_PROVIDER_TYPE": "openai",
    }
    api = staticmethod(openai_chat.answer)

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write(self, name: str, line: str) -> Call:
        return Call("Write", {"path": name, "content": line})

    def install_plugin(self) -> None:
        """There is no subcommand for this, so type it."""
        with at_terminal(self.scratch, self.program, env=self.environment) as terminal:
            for awaited, keys in [
                ("Trust and continue", ENTER),
                ("No session yet", f"{PASTE_START}/plugins install {self.plugin_directory()}{PASTE_END}"),
                ("plugins/kimi", ENTER),
                ("Trust and install", DOWN + ENTER),
            ]:
                terminal.read_until(awaited)
                terminal.send(keys)
            terminal.read_until("Installed hookward")

    def run_session(self, url: str) -> None:
        env = {**self.environment, "KIMI_MODEL_BASE_URL": f"{url}/v1"}
        with over_pipes(self.scratch, self.program, "acp", env=env) as agent:
            agent.request("initialize", protocolVersion=1, clientCapabilities={})
            session = agent.request("session/new", cwd=str(self.scratch.project), mcpServers=[])["sessionId"]
            agent.request("session/set_mode", sessionId=session, modeId="auto")
            agent.request("session/prompt", sessionId=session, prompt=[{"type": "text", "text": PROMPT}])
            # It runs its stop hooks after that reply, and gives no sign when they are over.
            self._model.out_of_turns.wait(TIMEOUT_SECONDS)
            time.sleep(LINGER_SECONDS)
