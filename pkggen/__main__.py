"""The `pkggen` program."""

import gc
import io
import sys


def run() -> None:
    # Most of what a command makes lives until it ends, so to look for garbage often, or once more
    # on the way out, only takes time.
    gc.set_threshold(200_000)
    from pkggen.cli import main

    # A recipe's text may hold what the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        main(prog_name="pkggen")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
