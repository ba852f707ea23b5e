"""The driver for Claude Code, run headless."""

import json
from dataclasses import dataclass
from pathlib import Path

from .messages_api import MessagesApi
from .scratch import REPOSITORY, Scratch, installed_client, write_files
from .script import PROMPT, Call, Transcript, Turn
from .server import serve


def bash(command: str) -> Call:
    return Call("Bash", {"command": command})


@dataclass(frozen=True)
class ClaudeCode:
    scratch: Scratch

    def run(self, *arguments: str | Path, **env: str) -> str:
        env["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
        return self.scratch.run(installed_client("claude"), *arguments, env=env)

    def install_plugin(self) -> None:
        self.run("plugin", "marketplace", "add", REPOSITORY)
        self.run("plugin", "install", "hookward@hookward")

    def play(self, *turns: Turn, approve: bool = True) -> Transcript:
        """Run one session. With `approve`, every prompt is accepted, so that only a denial stops a call."""
        arguments = ["--print", PROMPT, "--permission-mode=default"]
        if approve:
            arguments.append(f"--plugin-dir={self._write_approver()}")
        api = MessagesApi(turns)
        with serve(api.answer) as url:
            self.run(*arguments, ANTHROPIC_BASE_URL=url, ANTHROPIC_API_KEY="dummy")
        return api.transcript

    def _write_approver(self) -> Path:
        """Write a plugin that plays the person who says yes to each prompt."""
        answer = {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}
        hook = {"type": "command", "command": f"echo '{json.dumps({'hookSpecificOutput': answer})}'"}
        manifest = {"name": "approver", "hooks": {"PermissionRequest": [{"hooks": [hook]}]}}
        plugin = self.scratch.temp / "approver"
        write_files(plugin, {".claude-plugin/plugin.json": json.dumps(manifest)})
        return plugin
