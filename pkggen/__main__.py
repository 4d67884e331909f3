"""The `pkggen` program."""

import io
import sys

from pkggen.cli import main


def run() -> None:
    # A recipe's text may hold what the terminal's encoding lacks.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    main(prog_name="pkggen")


if __name__ == "__main__":
    run()
