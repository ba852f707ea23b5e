"""Linux namespaces in which an agent reaches only loopback, and no process outlives the run.

The filesystem is not isolated.
"""

import fcntl
import os
import socket
import struct
import sys

SIOCSIFFLAGS = 0x8914
IFF_UP = 0x1
INSIDE_VARIABLE = "HOOKWARD_TEST_ISOLATED"


def enter() -> None:
    """Start this program over in new namespaces, with PATH as its whole environment."""
    if INSIDE_VARIABLE not in os.environ:
        command = ["unshare", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]
        if os.geteuid() != 0:
            command += ["--map-current-user", "--keep-caps"]
        environment = {"PATH": os.environ.get("PATH", os.defpath), INSIDE_VARIABLE: "1"}
        os.execvpe("unshare", [*command, sys.executable, *sys.orig_argv[1:]], environment)
    require()
    with socket.socket() as handle:
        fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))


def require() -> None:
    """Refuse to go on where an agent could reach a network."""
    if INSIDE_VARIABLE not in os.environ or [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("real agents run only without a network: use `cargo xtask agents`")
