"""Run the real agents' scenarios (test_*.py) with no network. `cargo xtask agents` calls this."""

import argparse
import os
import unittest
from pathlib import Path

from harness import isolation, scratch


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
    result = unittest.TextTestRunner(verbosity=2).run(loader.discover(str(Path(__file__).parent)))
    if not result.testsRun:
        raise SystemExit(f"no scenario's name contains {options.only!r}")
    raise SystemExit(not result.wasSuccessful())


if __name__ == "__main__":
    main()
