"""The `pkggen` program."""

from pkggen.cli import main


def run() -> None:
    main(prog_name="pkggen")


if __name__ == "__main__":
    run()
