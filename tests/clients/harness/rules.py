"""The rules that the scenarios add to the default ones."""

import json

from .scratch import REPOSITORY, Scratch

TRAPPING_RULE = "trap-on-mkdir"
STOP_RULE = "stop-checks"
FINISHED = "finished"
"""The stop check fails until this file exists."""


def add_trapping_rule_and_stop_check(scratch: Scratch) -> None:
    component = json.dumps(str(REPOSITORY / f"tests/guests/{TRAPPING_RULE}.wasm"), ensure_ascii=False)
    scratch.write_policy(f"""version = 1

[rules.{TRAPPING_RULE}]
source = {component}

[rules.{STOP_RULE}]
mode = "enforce"
grant.run.tests = {{ shell = "test -e {FINISHED}" }}
""")
    scratch.run(scratch.hookward, "trust", "--yes")
