"""The real Claude Code with the plugin installed. Whether a call ran is judged by its effect on disk."""

import unittest

from harness.claude_code import ClaudeCode, bash
from harness.scratch import REPOSITORY, new_scratch
from harness.script import Call

COMMITTED = "committed\n"
UNSAVED = "an hour of work\n"


class PluginFiles(unittest.TestCase):
    def test_marketplace_and_plugin_validate(self):
        claude = ClaudeCode(self.enterContext(new_scratch()))
        for directory in (REPOSITORY, REPOSITORY / "plugins/claude-code"):
            with self.subTest(directory=directory):
                self.assertIn("Validation passed", claude.run("plugin", "validate", directory))


class InstalledPlugin(unittest.TestCase):
    def setUp(self):
        self.scratch = self.enterContext(new_scratch())
        self.scratch.commit({"notes.txt": COMMITTED})
        self.scratch.write({"notes.txt": UNSAVED})
        self.claude = ClaudeCode(self.scratch)
        self.claude.install_plugin()

    def test_git_status_runs(self):
        self.claude.play(bash("git status --short > status.txt"))
        self.assertIn(" M notes.txt", self.scratch.read("status.txt"))

    def test_git_reset_hard_is_stopped_and_the_model_reads_why(self):
        result = self.claude.play(bash("git reset --hard")).only_result()
        self.assertEqual(self.scratch.read("notes.txt"), UNSAVED)
        self.assertTrue(result.is_error)
        self.assertIn("destructive-git", result.text)

    def test_git_reset_hard_runs_when_the_user_policy_turns_the_rule_off(self):
        self.scratch.write_policy('version = 1\n[rules.destructive-git]\nmode = "off"\n')
        self.claude.play(bash("git reset --hard"))
        self.assertEqual(self.scratch.read("notes.txt"), COMMITTED)

    def test_nothing_runs_with_hookward_off_path(self):
        from_write = self.scratch.project / "from-write"
        self.scratch.hookward.unlink()
        transcript = self.claude.play(
            bash("touch from-bash"), Call("Write", {"file_path": str(from_write), "content": "text"})
        )
        self.assertEqual(list(self.scratch.project.glob("from-*")), [])
        self.assertEqual(len(transcript.results), 2)
        for result in transcript.results.values():
            self.assertTrue(result.is_error)
            self.assertIn("hookward", result.text)
