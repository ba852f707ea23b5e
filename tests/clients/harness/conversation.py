"""Talking to a running agent: by JSON-RPC on its standard streams, or by typing at its terminal."""

import json
import os
import pty
import select
import subprocess
import termios
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from .scratch import TIMEOUT_SECONDS, Scratch
from .script import Json

ENTER = "\r"
DOWN = "\x1b[B"
PASTE_START, PASTE_END = "\x1b[200~", "\x1b[201~"


class Conversation:
    def __init__(self, reading: int, writing: int) -> None:
        self._reading, self._writing = reading, writing
        self._unread = b""
        self._last_id = 0

    def send(self, text: str) -> None:
        os.write(self._writing, text.encode())

    def read_until(self, text: str) -> bytes:
        """Wait until the agent prints `text`, and return what came before it."""
        while text.encode() not in self._unread:
            ready, _, _ = select.select([self._reading], [], [], TIMEOUT_SECONDS)
            printed = os.read(self._reading, 1 << 16) if ready else b""
            if not printed:
                raise RuntimeError(f"the agent never printed {text!r}, only {self._unread!r}")
            self._unread += printed
        before, _, self._unread = self._unread.partition(text.encode())
        return before

    def request(self, method: str, **params: object) -> Json:
        """Make a JSON-RPC request and return its result, passing over notifications."""
        self._last_id += 1
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        self.send(json.dumps(request) + "\n")
        while "id" not in (reply := json.loads(self.read_until("\n"))):
            pass
        if "result" not in reply:
            raise RuntimeError(f"{method} was answered with {reply}")
        return dict(reply["result"])


@contextmanager
def over_pipes(scratch: Scratch, *command: str | Path, env: Mapping[str, str]) -> Iterator[Conversation]:
    with scratch.start(command, env, subprocess.PIPE, subprocess.PIPE, subprocess.DEVNULL) as agent:
        assert agent.stdin and agent.stdout
        yield Conversation(agent.stdout.fileno(), agent.stdin.fileno())


@contextmanager
def at_terminal(scratch: Scratch, *command: str | Path, env: Mapping[str, str]) -> Iterator[Conversation]:
    keyboard, terminal = pty.openpty()
    # Wide enough that no awaited text is wrapped.
    termios.tcsetwinsize(terminal, (50, 400))
    try:
        with scratch.start(command, {**env, "TERM": "xterm"}, terminal, terminal, terminal):
            yield Conversation(keyboard, keyboard)
    finally:
        os.close(keyboard)
        os.close(terminal)
