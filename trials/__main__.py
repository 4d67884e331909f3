"""Print a table of how the recipe fares on each release in a clone of TensorFlow."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from trials.trees import export, first_of_each_series
from trials.trial import try_output

OUTPUTS = ("tensorflow-rocm", "tensorflow-cpu", "tensorflow-official")


@click.command()
@click.argument("clone", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("releases", metavar="[VERSION[=REVISION]]...", nargs=-1)
@click.option("--output", "outputs", multiple=True, default=OUTPUTS, help="Only this. Repeatable.")
def main(clone: Path, releases: tuple[str, ...], outputs: tuple[str, ...]) -> None:
    """Try each Arch output on every minor release in CLONE, or on those that are named.

    2.20.0=master tries the settings of 2.20.0 on that branch. Patches are downloaded as for
    any pkggen command, so PKGGEN_MIRROR works. The exit status is 1 if anything was found.
    """
    named = (release.partition("=") for release in releases)
    revisions = {version: revision or f"v{version}" for version, _, revision in named}
    revisions = revisions or first_of_each_series(clone)
    if not revisions:
        raise click.UsageError(f"{clone} has no release tag; name a revision, like 2.20.0=HEAD")
    work = Path(tempfile.mkdtemp(prefix="pkggen-trials-"))
    click.echo(f"The logs are in {work}", err=True)
    click.echo("| release | output | patches | runs | Bazel | found |\n" + "| --- " * 6 + "|")
    is_clean = True
    for version, revision in revisions.items():
        export(clone, revision, work / "tree")
        archive = work / "tree.tar"
        subprocess.run(["bsdtar", "-cf", archive, "-C", work, "tree"], check=True)
        shutil.rmtree(work / "tree")
        for output in outputs:
            trial = try_output(output, version, archive, work / version / output)
            found = "; ".join(trial.faults) or "nothing"
            cells = (version, output, trial.patches, trial.runs, trial.bazel or "not run", found)
            click.echo(f"| {' | '.join(map(str, cells))} |")
            is_clean = is_clean and not trial.faults
        archive.unlink()
    sys.exit(0 if is_clean else 1)


if __name__ == "__main__":
    main(prog_name="scripts/try-trees")
