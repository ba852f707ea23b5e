"""Claude Code, run headless."""

import json
from pathlib import Path
from typing import ClassVar

from ..apis import anthropic_messages
from ..scratch import REPOSITORY, write_files
from ..script import PROMPT, Call
from .base import API_KEY, PLUGIN, Driver


class ClaudeCode(Driver):
    name = "claude-code"
    program = "claude"
    environment: ClassVar = {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    api = staticmethod(anthropic_messages.answer)
    person_says_yes = True

    def shell(self, command: str) -> Call:
        return Call("Bash", {"command": command})

    def write(self, name: str, line: str) -> Call:
        return Call("Write", {"file_path": str(self.scratch.project / name), "content": line})

    def install_plugin(self, marketplace: Path = REPOSITORY) -> None:
        self.run("plugin", "marketplace", "add", marketplace)
        self.run("plugin", "install", PLUGIN)

    def run_session(self, url: str) -> None:
        options = ["--permission-mode=default", f"--plugin-dir={self._write_approver()}"]
        self.run("--print", PROMPT, *options, ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY=API_KEY)

    def _write_approver(self) -> Path:
        """Write a plugin that plays the person who says yes to each prompt."""
        answer = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': answer})}'"}
        manifest = {"name": "approver", "hooks": {"PermissionRequest": [{"hooks": [hook]}]}}
        plugin = self.scratch.temp / "approver"
        write_files(plugin, {".claude-plugin/plugin.json": json.dumps(manifest)})
        return plugin
