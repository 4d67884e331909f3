"""Makes `python -m installer` lay a wheel out as it does on Arch, whichever Python runs it."""

import sys
import sysconfig

if getattr(sys, "orig_argv", [])[1:3] == ["-m", "installer"]:
    get_paths = sysconfig.get_paths
    sysconfig.get_paths = lambda scheme=None, *args, **keys: get_paths(
        "posix_prefix", *args, **keys
    )
    sys.executable = "/usr/bin/python"
