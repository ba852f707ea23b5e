"""Codex, run with `codex exec`."""

import json
from pathlib import Path

from ..apis import openai_responses
from ..conversation import over_pipes
from ..scratch import REPOSITORY, Scratch
from ..script import PROMPT, Call, Json
from .base import API_KEY, PLUGIN, Driver


class Codex(Driver):
    name = program = "codex"
    api = staticmethod(openai_responses.answer)

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        self._config = scratch.home / ".codex/config.toml"
        self._config.parent.mkdir(exist_ok=True)

    def shell(self, command: str) -> Call:
        return Call("exec_command", {"cmd": command, "login": False})

    def write(self, name: str, line: str) -> Call:
        return Call("apply_patch", f"*** Begin Patch\n*** Add File: {name}\n+{line}\n*** End Patch\n")

    def install_hooks(self) -> None:
        super().install_hooks()
        self._trust_hooks()

    def install_plugin(self, marketplace: Path = REPOSITORY) -> None:
        self.run("plugin", "marketplace", "add", marketplace)
        self.run("plugin", "add", PLUGIN)
        self._trust_hooks()

    def run_session(self, url: str) -> None:
        self.run(
            "exec",
            "--dangerously-bypass-approvals-and-sandbox",
            # The other models call their tools from JavaScript.
            "--model=gpt-5.5",
            "--config=model_provider=mock",
            f'--config=model_providers.mock={{name="mock",base_url="{url}/v1",env_key="OPENAI_API_KEY"}}',
            PROMPT,
            OPENAI_API_KEY=API_KEY,
        )

    def _trust_hooks(self) -> None:
        """Record what a person's review in `/hooks` does. Codex skips a hook until then."""
        hooks = self._list_hooks()
        with self._config.open("a", encoding="utf-8") as config:
            for hook in (hook for hook in hooks if hook["trustStatus"] != "trusted"):
                config.write(f"\n[hooks.state.{json.dumps(hook['key'])}]\n")
                # Only a plugin's hook has the second hash.
                keys = ("trusted_hash", "trusted_content_hash")
                for key, value in zip(keys, hook["currentHash"].split("/"), strict=False):
                    config.write(f'{key} = "{value}"\n')

    def _list_hooks(self) -> list[Json]:
        with over_pipes(self.scratch, self.program, "app-server", env={}) as server:
            server.request("initialize", clientInfo={"name": "test", "version": "1"})
            listing = server.request("hooks/list", cwds=[str(self.scratch.project)])
        return [hook for directory in listing["data"] for hook in directory["hooks"]]
