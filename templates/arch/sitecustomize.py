"""Makes `python -m installer` lay a wheel out as it does on Arch, whichever Python runs it."""

import sys
import sysconfig

argv = getattr(sys, "orig_argv", None)
if argv is None:  # before Python 3.10
    with open("/proc/self/cmdline", errors="replace") as words:  # noqa: PTH123
        argv = words.read().split("\0")
if argv[1:3] == ["-m", "installer"]:
    get_paths = sysconfig.get_paths
    sysconfig.get_paths = lambda scheme=None, *args, **keys: get_paths(
        "posix_prefix", *args, **keys
    )
    sys.executable = "/usr/bin/python"
