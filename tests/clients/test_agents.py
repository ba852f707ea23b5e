"""Each agent against the shared scenarios, by each way to register hookward with it."""

import shutil

import scenarios
from harness.drivers.claude_code import ClaudeCode
from harness.drivers.codex import Codex
from harness.drivers.copilot import Copilot
from harness.drivers.gemini import Gemini
from harness.drivers.kimi import Kimi
from harness.drivers.opencode import OpenCode
from harness.scratch import REPOSITORY


def by_install(agent):
    agent.install_hooks()


def as_plugin(agent):
    agent.install_plugin()


def twice(agent):
    agent.install_hooks()
    agent.install_plugin()


def with_claude_codes_plugin(agent):
    """From a marketplace with nothing else in it, since the agent would prefer its own plugin."""
    marketplace = agent.scratch.home / "marketplace"
    for directory in (".claude-plugin", "plugins/claude-code"):
        shutil.copytree(REPOSITORY / directory, marketplace / directory)
    agent.install_plugin(marketplace)


EVERY_AGENT = (ClaudeCode, Codex, Gemini, Copilot, Kimi, OpenCode)
MATRIX = [
    (EVERY_AGENT, by_install, scenarios.Guarded),
    (EVERY_AGENT, as_plugin, scenarios.Guarded),
    (EVERY_AGENT, twice, scenarios.Healthy),
    (EVERY_AGENT, by_install, scenarios.Examined),
    (EVERY_AGENT, as_plugin, scenarios.Examined),
    (EVERY_AGENT, by_install, scenarios.Hung),
    ((Codex, Copilot), with_claude_codes_plugin, scenarios.Guarded),
]


def load_tests(loader, suite, _pattern):
    for drivers, register, tests in MATRIX:
        for driver in drivers:
            members = {"driver": driver, "register": staticmethod(register), "__module__": __name__}
            case = type(f"{driver.program}_{register.__name__}_{tests.__name__.lower()}", (tests,), members)
            suite.addTest(loader.loadTestsFromTestCase(case))
    return suite
