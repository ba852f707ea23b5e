"""A tool loop guarded by `hookward serve`. It reads one action a line, as a model would give them."""

import json
import os
import select
import subprocess
import sys
from typing import Any

Json = dict[str, Any]

# Longer than hookward's own deadline, so this is reached only if it hangs.
TIMEOUT_SECONDS = 30


class Guard:
    """Asks hookward about each action. If hookward is missing, dies or hangs, the action is blocked."""

    def __init__(self) -> None:
        self.child: subprocess.Popen[bytes] | None = None
        self.last_id = 0

    def objection(self, action: Json) -> str | None:
        """Why the action must not run, or None if it may."""
        self.last_id += 1
        request = {"id": self.last_id, "event": "pre_tool", "cwd": os.getcwd(), "action": action}
        try:
            reply = self.exchange(request)
        except (OSError, ValueError) as error:
            self.close()
            return f"hookward is not answering: {error}"
        return None if reply.get("block") is False else str(reply.get("reason"))

    def exchange(self, request: Json) -> Json:
        if self.child is None:
            self.child = subprocess.Popen(
                ["hookward", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
            )
        requests, replies = self.child.stdin, self.child.stdout
        assert requests and replies
        requests.write(json.dumps(request).encode() + b"\n")
        requests.flush()
        if not select.select([replies], [], [], TIMEOUT_SECONDS)[0]:
            raise TimeoutError("no reply")
        reply: Json = json.loads(replies.readline())
        if reply.get("id") != request["id"]:
            raise ValueError("the reply is to another request")
        return reply

    def close(self) -> None:
        if self.child is not None:
            self.child.kill()
            self.child.wait()
            self.child = None


def main() -> None:
    guard = Guard()
    for line in sys.stdin:
        action = json.loads(line)
        reason = guard.objection(action)
        # A real loop runs the tool here, or hands the reason to the model as the tool's error.
        print(json.dumps({"run": action} if reason is None else {"blocked": reason}), flush=True)
    guard.close()


if __name__ == "__main__":
    main()
