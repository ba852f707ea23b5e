"""OpenCode, run with `opencode run`."""

import json
from typing import ClassVar

from ..apis import openai_chat
from ..script import PROMPT, Call
from .base import API_KEY, Driver


class OpenCode(Driver):
    name = program = "opencode"
    environment: ClassVar = {
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_DISABLE_LSP_DOWNLOAD": "1",
        "OPENCODE_DISABLE_MODELS_FETCH": "1",
        # It tries to install its plugin SDK as it starts. This makes that fail at once.
        "npm_config_offline": "true",
    }
    api = staticmethod(openai_chat.answer)
    can_be_sent_back = False

    def shell(self, command: str) -> Call:
        return Call("bash", {"command": command, "description": "Run a command"})

    def write(self, name: str, line: str) -> Call:
        return Call("write", {"filePath": str(self.scratch.project / name), "content": line})

    def install_plugin(self) -> None:
        self.run("plugin", "--global", self.plugin_directory())

    def run_session(self, url: str) -> None:
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"apiKey": API_KEY, "baseURL": f"{url}/v1"},
            "models": {"mock": {}},
        }
        config = {
            "enabled_providers": ["mock"],
            "model": "mock/mock",
            "permission": "allow",
            "provider": {"mock": provider},
            "share": "disabled",
        }
        self.run("run", *PROMPT.split(), OPENCODE_CONFIG_CONTENT=json.dumps(config))
