"""The `pkggen` program."""

import gc


def run() -> None:
    # Most commands are over in a tenth of a second, a sixth of which went on collecting
    # garbage among new modules: while importing them, and again at exit.
    gc.set_threshold(100_000)
    from pkggen.cli import main

    try:
        main(prog_name="pkggen")
    finally:
        gc.freeze()


if __name__ == "__main__":
    run()
