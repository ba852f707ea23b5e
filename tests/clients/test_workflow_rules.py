"""The four workflow rules, under the real Claude Code."""

import json
import time
import unittest

from harness.drivers.claude_code import ClaudeCode
from harness.scratch import new_scratch
from harness.script import Call, Say


class WorkflowRules(unittest.TestCase):
    def start(self, policy, files):
        self.scratch = self.enterContext(new_scratch())
        self.scratch.commit(files)
        self.scratch.write_policy(policy)
        self.scratch.run(self.scratch.hookward, "trust", "--yes")
        self.claude = ClaudeCode(self.scratch)
        self.claude.install_plugin()

    def write(self, name, content):
        return Call("Write", {"file_path": str(self.scratch.project / name), "content": content})

    def test_a_dependency_is_added_only_once_it_is_recorded(self):
        self.start('[rules.dependency-versions]\nmode = "enforce"\n', {"README.md": "\n"})
        manifest = json.dumps({"dependencies": {"left-pad": "^1.3.0"}})
        early, late = self.write("package.json", manifest), self.write("package.json", manifest + "\n")
        record = "hookward invoke dependency-versions record npm left-pad 1.3.0 https://example.com/left-pad"
        transcript = self.claude.play(early, self.claude.shell(record), late)
        self.assertIn("record npm left-pad 1.3.0", transcript.result_of(early))
        self.assertEqual(self.scratch.read("package.json"), manifest + "\n")
        self.assertTrue(any("dependency-versions/how-to-record" in text for text in transcript.texts))

    def test_a_failing_check_sends_the_agent_back_until_it_passes(self):
        policy = '[rules.stop-checks]\nmode = "enforce"\ngrant.run.tests = { shell = "cat fixed.txt" }\n'
        self.start(policy, {"README.md": "\n"})
        transcript = self.claude.play(self.write("a.txt", "a"), Say("done"), self.write("fixed.txt", "yes"))
        self.assertTrue(any("fixed.txt: No such file" in text for text in transcript.texts))
        self.assertTrue(self.scratch.has("fixed.txt"))
        self.assertEqual(transcript.attempts_to_stop(), 2)

    def test_a_push_is_reviewed_and_the_next_prompt_hears_of_it(self):
        policy = (
            '[rules.review-on-push]\nmode = "advise"\n'
            'grant.run.reviewer = { shell = "sed s/^/reviewed:/", output = ".review-findings" }\n'
        )
        self.start(policy, {".gitignore": ".review-findings\n"})
        remote = self.scratch.home / "remote.git"
        self.scratch.run("git", "clone", "--bare", ".", remote)
        self.scratch.run("git", "remote", "add", "origin", remote)
        self.scratch.run("git", "fetch", "origin")
        self.scratch.run("git", "switch", "--create", "feature")
        self.scratch.commit({"app.sh": "true\n"})
        self.claude.play(self.claude.shell("git push --set-upstream origin feature"))
        for _ in range(300):
            if "has findings" in self.scratch.run(
                self.scratch.hookward, "invoke", "review-on-push", "status"
            ):
                break
            time.sleep(0.1)
        findings = [path.read_text() for path in (self.scratch.project / ".review-findings").iterdir()]
        self.assertEqual([text.strip() for text in findings], ["reviewed:./app.sh"])
        self.assertTrue(any(".review-findings" in text for text in self.claude.play().texts))

    def test_a_pattern_keeps_a_name_out_of_a_file(self):
        policy = (
            '[rules.patterns]\nmode = "enforce"\n'
            'config.entries.names = { literal = "Nightjar", message = "a private name", paths = ["docs/**"] }\n'
        )
        self.start(policy, {"README.md": "\n"})
        private = self.write("docs/plan.md", "Project Nightjar")
        transcript = self.claude.play(private, self.write("docs/public.md", "A project"))
        self.assertIn("a private name", transcript.result_of(private))
        self.assertEqual(
            (self.scratch.has("docs/plan.md"), self.scratch.has("docs/public.md")), (False, True)
        )
