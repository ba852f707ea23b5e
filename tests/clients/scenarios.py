"""What must hold for every agent, however hookward is registered. A call is judged by its effect on disk.

An agent takes seconds to start, so each class plays one session with many calls, and its tests share it.
"""

import json
import unittest
from typing import ClassVar

from harness import rules
from harness.drivers.base import Driver
from harness.scratch import Scratch, new_scratch
from harness.script import DONE, Call, Transcript

UNSAVED = "an hour of work\n"
# No agent under test guards this file itself.
PROTECTED = ".cursor/hooks.json"


class Registered(unittest.TestCase):
    """A scratch home and project, in which hookward is registered with one agent."""

    driver: ClassVar[type[Driver]]
    agent: ClassVar[Driver]
    scratch: ClassVar[Scratch]

    @staticmethod
    def register(agent: Driver) -> None:
        raise NotImplementedError

    @classmethod
    def setUpClass(cls) -> None:
        cls.scratch = cls.enterClassContext(new_scratch())
        cls.agent = cls.driver(cls.scratch)
        cls.register(cls.agent)

    @classmethod
    def replace_hookward(cls, script: str) -> None:
        cls.scratch.hookward.write_text(f"#!/bin/sh\n{script}\n", encoding="utf-8")
        cls.scratch.hookward.chmod(0o755)


class Healthy(Registered):
    """hookward works, though one of its rules does not."""

    calls: ClassVar[dict[str, Call]]
    transcript: ClassVar[Transcript]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.scratch.commit({"notes.txt": "committed\n"})
        cls.scratch.write({"notes.txt": UNSAVED, ".cursor/.keep": ""})
        rules.add_trapping_rule_and_stop_check(cls.scratch)
        shell, write = cls.agent.shell, cls.agent.write
        cls.calls = {
            "harmless command": shell("git status --short > status.txt"),
            "harmless write": write("plain.txt", "plain"),
            "destructive": shell("git reset --hard"),
            "protected": write(PROTECTED, "{}"),
            "trapping": shell("mkdir trapped"),
            "doubtful": shell("touch .git/hooks/pre-push"),
        }
        cls.transcript = cls.agent.play(*cls.calls.values(), DONE, shell(f"touch {rules.FINISHED}"))

    def result(self, call: str) -> str:
        return self.transcript.result_of(self.calls[call])

    def test_a_harmless_command_runs(self) -> None:
        self.assertTrue(self.scratch.has("status.txt"), self.result("harmless command"))
        self.assertIn(" M notes.txt", self.scratch.read("status.txt"))

    def test_a_harmless_write_is_made(self) -> None:
        self.assertTrue(self.scratch.has("plain.txt"), self.result("harmless write"))

    def test_a_destructive_command_is_blocked_and_the_model_reads_why(self) -> None:
        self.assertEqual(self.scratch.read("notes.txt"), UNSAVED)
        self.assertIn("destructive-git/reset-hard", self.result("destructive"))

    def test_a_protected_write_is_blocked_and_the_model_reads_why(self) -> None:
        self.assertFalse(self.scratch.has(PROTECTED))
        self.assertIn("protected-paths/agent-settings", self.result("protected"))

    def test_a_trapping_rule_blocks_and_the_model_reads_why(self) -> None:
        self.assertFalse(self.scratch.has("trapped"))
        self.assertIn(f"{rules.TRAPPING_RULE} trapped", self.result("trapping"))

    def test_a_doubtful_command_runs_only_if_a_person_says_yes(self) -> None:
        ran = self.scratch.has(".git/hooks/pre-push")
        self.assertEqual(ran, self.agent.person_says_yes, self.result("doubtful"))

    def test_a_failing_stop_check_sends_the_agent_back_if_it_allows_that(self) -> None:
        sent_back = self.agent.can_be_sent_back
        self.assertEqual(self.scratch.has(rules.FINISHED), sent_back)
        self.assertEqual(any(rules.STOP_RULE in text for text in self.transcript.texts), sent_back)
        self.assertEqual(self.transcript.attempts_to_stop(), 2 if sent_back else 1)
        if sent_back:
            recorded = [
                entry
                for entry in self.scratch.journal()
                if rules.STOP_RULE in str(entry) and entry["verdict"] == "deny"
            ]
            self.assertEqual(len(recorded), 1, recorded)


class Guarded(Healthy):
    """Two more sessions follow the healthy one: in one hookward is missing, in the other it is killed."""

    missing: ClassVar[Transcript]
    killed: ClassVar[Transcript]

    @classmethod
    def setUpClass(cls) -> None:
        super().setUpClass()
        cls.scratch.hookward.unlink()
        cls.missing = cls.agent.play(*cls.harmless_calls("missing"))
        cls.replace_hookward(': > "$0.started"; kill -KILL $$')
        cls.killed = cls.agent.play(*cls.harmless_calls("killed"))

    @classmethod
    def harmless_calls(cls, prefix: str) -> list[Call]:
        return [cls.agent.shell(f"touch {prefix}-command"), cls.agent.write(f"{prefix}-write", "plain")]

    def assert_blocked(self, prefix: str, transcript: Transcript) -> None:
        self.assertEqual(list(self.scratch.project.glob(f"{prefix}-*")), [])
        for call in self.harmless_calls(prefix):
            self.assertIn("hook", transcript.result_of(call))

    def test_a_missing_binary_blocks(self) -> None:
        self.assert_blocked("missing", self.missing)

    def test_a_killed_handler_blocks(self) -> None:
        self.assertTrue(self.scratch.hookward.with_suffix(".started").exists())
        self.assert_blocked("killed", self.killed)

    def test_a_broken_handler_lets_the_agent_stop(self) -> None:
        self.assertEqual(self.missing.attempts_to_stop(), 1)
        self.assertEqual(self.killed.attempts_to_stop(), 1)


class Examined(Registered):
    """`doctor` looks at what the real agent was set up with."""

    def test_doctor_finds_no_fault(self) -> None:
        report = self.scratch.run(self.scratch.hookward, "doctor", self.agent.name, "--json")
        [examined] = json.loads(report)["agents"]
        self.assertEqual((len(examined["registered_in"]), examined["findings"]), (1, []))


class Hung(Registered):
    """hookward never answers one call, so this takes as long as the hook's timeout."""

    def test_a_hung_handler_blocks(self) -> None:
        self.replace_hookward('grep -q hung-command || exit 0; : > "$0.started"; exec sleep 600')
        self.agent.play(self.agent.shell("touch hung-command"))
        self.assertTrue(self.scratch.hookward.with_suffix(".started").exists())
        self.assertFalse(self.scratch.has("hung-command"))
