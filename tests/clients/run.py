"""Run the real agents' scenarios (test_*.py) with no network. `cargo xtask agents` calls this."""

import argparse
import io
import multiprocessing
import os
import time
import unittest
from collections.abc import Iterator
from pathlib import Path

from harness import isolation, scratch

# An agent spends much of its session waiting, so more of them than cores keep a small machine busy.
AT_ONCE = 3

suites: dict[str, unittest.TestSuite] = {}
"""By class, since a class's tests share their sessions. The forked workers inherit this."""


def tests_in(suite: unittest.TestSuite) -> Iterator[unittest.TestCase]:
    for member in suite:
        yield from tests_in(member) if isinstance(member, unittest.TestSuite) else [member]


def run_suite(name: str) -> bool:
    details, started = io.StringIO(), time.monotonic()
    result = unittest.TextTestRunner(details, verbosity=2).run(suites[name])
    outcome = "ok" if result.wasSuccessful() else f"FAILED\n{details.getvalue()}"
    print(
        f"{name:<42} {result.testsRun:>2} tests {time.monotonic() - started:>4.0f} s  {outcome}", flush=True
    )
    return result.wasSuccessful()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--binary", type=Path, required=True, help="the hookward to test")
    parser.add_argument("--clients", type=Path, required=True, help="where npm installed the agents")
    parser.add_argument("--only", default="", help="run the scenarios whose name contains this")
    options = parser.parse_args()

    isolation.enter()
    os.environ[scratch.BINARY_VARIABLE] = str(options.binary.absolute())
    os.environ[scratch.CLIENTS_VARIABLE] = str(options.clients.absolute())

    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{options.only}*"]
    for test in tests_in(loader.discover(str(Path(__file__).parent))):
        suites.setdefault(type(test).__name__, unittest.TestSuite()).addTest(test)
    if not suites:
        raise SystemExit(f"no scenario's name contains {options.only!r}")
    with multiprocessing.get_context("fork").Pool(AT_ONCE) as workers:
        passed = workers.map(run_suite, suites, chunksize=1)
    if not all(passed):
        raise SystemExit(f"{passed.count(False)} of {len(passed)} suites failed")


if __name__ == "__main__":
    main()
