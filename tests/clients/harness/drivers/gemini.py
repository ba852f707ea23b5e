"""Gemini CLI, run headless."""

import json
from typing import ClassVar

from ..apis import google_content
from ..scratch import Scratch, write_files
from ..script import PROMPT, Call
from .base import API_KEY, Driver


class Gemini(Driver):
    name = program = "gemini"
    environment: ClassVar = {
        "GEMINI_API_KEY": API_KEY,
        # Otherwise it starts twice, to give itself a larger heap.
        "GEMINI_CLI_NO_RELAUNCH": "true",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }
    api = staticmethod(google_content.answer)

    def __init__(self, scratch: Scratch) -> None:
        super().__init__(scratch)
        # A custom base URL needs the way to sign in spelled out, so `install` must keep this too.
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
        }
        write_files(scratch.home, {".gemini/settings.json": json.dumps(settings)})

    def shell(self, command: str) -> Call:
        return Call("run_shell_command", {"command": command})

    def write(self, name: str, line: str) -> Call:
        return Call("write_file", {"file_path": name, "content": line})

    def install_plugin(self) -> None:
        self.run("extensions", "install", self.plugin_directory(), "--consent")

    def run_session(self, url: str) -> None:
        options = ["--approval-mode=yolo", "--model=gemini-2.5-pro"]
        self.run(f"--prompt={PROMPT}", *options, GOOGLE_GEMINI_BASE_URL=url)
