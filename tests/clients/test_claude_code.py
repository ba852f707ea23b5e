"""What is tested on the real Claude Code alone."""

import unittest

from harness.drivers.claude_code import ClaudeCode
from harness.scratch import REPOSITORY, new_scratch


class PluginFiles(unittest.TestCase):
    def test_marketplace_and_plugin_validate(self):
        claude = ClaudeCode(self.enterContext(new_scratch()))
        for directory in (REPOSITORY, REPOSITORY / "plugins/claude-code"):
            with self.subTest(directory=directory):
                self.assertIn("Validation passed", claude.run("plugin", "validate", directory))


class UserPolicy(unittest.TestCase):
    def test_git_reset_hard_runs_when_the_policy_turns_the_rule_off(self):
        scratch = self.enterContext(new_scratch())
        scratch.commit({"notes.txt": "committed\n"})
        scratch.write({"notes.txt": "an hour of work\n"})
        scratch.write_policy('version = 1\n[rules.destructive-git]\nmode = "off"\n')
        claude = ClaudeCode(scratch)
        claude.install_plugin()
        claude.play(claude.shell("git reset --hard"))
        self.assertEqual(scratch.read("notes.txt"), "committed\n")
