"""A throwaway home and git project, and running programs in them with a scrubbed environment."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import isolation

BINARY_VARIABLE = "HOOKWARD_TEST_BINARY"
CLIENTS_VARIABLE = "HOOKWARD_TEST_CLIENTS"
REPOSITORY = Path(__file__).resolve().parents[3]
TIMEOUT_SECONDS = 180


def installed_client(name: str) -> Path:
    return Path(os.environ[CLIENTS_VARIABLE], "node_modules", ".bin", name)


def write_files(directory: Path, files: Mapping[str, str]) -> None:
    for name, text in files.items():
        path = directory / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


@dataclass(frozen=True)
class Scratch:
    home: Path
    project: Path
    temp: Path
    hookward: Path
    """The only hookward on PATH. A scenario may remove or replace it."""

    def write_policy(self, text: str) -> None:
        write_files(self.home, {".config/hookward/policy.toml": text})

    def write(self, files: Mapping[str, str]) -> None:
        write_files(self.project, files)

    def read(self, name: str) -> str:
        return (self.project / name).read_text(encoding="utf-8")

    def commit(self, files: Mapping[str, str]) -> None:
        self.write(files)
        self.run("git", "add", "--", *files)
        self.run("git", "commit", "--message=Add files")

    def run(self, *command: str | Path, env: Mapping[str, str] | None = None) -> str:
        """Run a program in the project and return all that it printed. It must succeed in time."""
        # A file, since a child that outlives the program would hold a pipe open.
        with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as output:
            process = subprocess.Popen(
                command,
                cwd=self.project,
                env={**self._environment(), **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
            try:
                failure = f"exited with {process.returncode}" if process.wait(TIMEOUT_SECONDS) else None
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
                failure = f"was still running after {TIMEOUT_SECONDS} s"
            output.seek(0)
            printed = output.read()
        if failure:
            raise RuntimeError(f"{command} {failure}:\n{printed}")
        return printed

    def _environment(self) -> dict[str, str]:
        inherited = [entry for entry in os.get_exec_path() if not shutil.which("hookward", path=entry)]
        return {
            "PATH": os.pathsep.join([str(self.hookward.parent), *inherited]),
            "HOME": str(self.home),
            "TMPDIR": str(self.temp),
            "LANG": "C.UTF-8",
        }


@contextmanager
def new_scratch() -> Iterator[Scratch]:
    isolation.require()
    # Home and project stay out of the temp directory, which rules treat differently.
    with (
        tempfile.TemporaryDirectory(prefix="scratch-", dir=os.environ[CLIENTS_VARIABLE]) as root,
        tempfile.TemporaryDirectory() as temp,
    ):
        scratch = Scratch(Path(root, "home"), Path(root, "project"), Path(temp), Path(root, "bin/hookward"))
        scratch.project.mkdir()
        scratch.hookward.parent.mkdir()
        shutil.copy(os.environ[BINARY_VARIABLE], scratch.hookward)
        write_files(scratch.home, {".gitconfig": "[user]\nname = test\nemail = test@example.com\n"})
        scratch.run("git", "init", "--initial-branch=main")
        yield scratch
