"""Building with brew, from a tap that lasts as long as the build.

brew can only build into its own Cellar, so the keg is packed up and then uninstalled.
"""

import json
import os
import re
import shutil
import tarfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from pkggen.build import user
from pkggen.build.log import Reader
from pkggen.build.process import output_of, run_builder
from pkggen.build.request import Builder, Built, Request
from pkggen.build.status import say
from pkggen.build.work import remove
from pkggen.errors import PkggenError
from pkggen.files import write_together
from pkggen.plan.output import Plan
from pkggen.sources.gather import gather, place
from pkggen.targets.homebrew.keg import keg_of
from pkggen.targets.homebrew.target import formula_file, tap_files
from pkggen.targets.output import render

# A build must not update brew, remove anything of the user's, or ask GitHub about its tap.
_SWITCHES = ("AUTO_UPDATE", "AUTOREMOVE", "INSTALL_CLEANUP", "GITHUB_API", "COLOR", "ENV_HINTS")
# After a failure brew describes the formula and the machine, under headings that are no stages.
_REPORT = "==> Formula\n"
# Where it builds nothing there is no report, but headings of advice may follow its reason.
_REFUSAL = re.compile(r"^Error: .*(?:\n(?!==> ).+){0,4}", re.MULTILINE)
_NO_GEMS = re.compile(
    r"^Error: failed to (?:run `.*bundle \w+`|install the '.*' gem)", re.MULTILINE
)
_TEST_BLOCK = re.compile(rb"^ {0,2}test (?:do\b|\{)", re.MULTILINE)


@dataclass(frozen=True)
class _Brew:
    program: str
    name: str  # the formula's
    request: Request

    @property
    def tap(self) -> str:
        """The same for each build of a work folder, so that one can clear up after a killed one."""
        return f"pkggen/build-{self.request.work.name.rpartition('-')[2]}"

    @property
    def formula(self) -> str:
        """brew trusts a formula that is asked for by its full name."""
        return f"{self.tap}/{self.name}"

    def run(self, *arguments: str) -> None:
        work = self.request.work
        env = user.environment(work) | {f"HOMEBREW_NO_{name}": "1" for name in _SWITCHES}
        env["HOMEBREW_MAKE_JOBS"] = str(self.request.jobs)
        # Or `tap-new` and `test` would turn developer mode on for good.
        env["HOMEBREW_DEV_CMD_RUN"] = "1"
        if not user.drops_root():
            # brew's settings and its bottles are there. It gives the formula another home.
            env |= {k: v for k, v in os.environ.items() if k == "HOME" or k.startswith("XDG_")}
        run_builder([self.program, *arguments], work, env, self.request, self.name)

    def said_since(self, offset: int) -> str:
        return self.request.log.read_bytes()[offset:].decode(errors="replace")

    def folder(self, *question: str) -> Path:
        answer = Path(output_of([self.program, *question]))
        if not answer.is_absolute():
            raise PkggenError(f"`brew {' '.join(question)}` names no folder", "run `brew doctor`")
        return answer

    def kegs(self) -> dict[Path, bool]:
        """Each installed version of the formula, and whether it came from this tap."""
        rack = self.folder("--cellar") / self.name
        return {keg: _tap_of(keg) == self.tap for keg in sorted(rack.glob("*/"))}


def _build(plan: Plan, request: Request) -> Built:
    render(plan)  # This refuses a source that has no pin.
    brew = _Brew(_find_brew(plan), keg_of(plan).name, request)
    if not all(brew.kegs().values()):
        raise PkggenError(
            f"{brew.name} is already installed, and brew can only build it in that one's place",
            f"run `brew uninstall {brew.name}` first",
        )
    files = tap_files(plan, b"", _local_copies(plan, request))
    remove(results := request.work / "results")
    results.mkdir()
    with _temporary_tap(brew) as tap:
        write_together({tap / name: file for name, file in files.items()})
        user.hand_over(tap)
        _install(brew)
        for keg in brew.kegs():
            _keep(keg, results)
        # A workspace's own template may add a test, or leave it out.
        if _TEST_BLOCK.search(files[formula_file(plan)].content):
            _test(brew, results)
    version = output_of([brew.program, "--version"]).partition("\n")[0].removeprefix("Homebrew ")
    return Built(others=tuple(sorted(results.iterdir())), tools={"brew": version})


def _find_brew(plan: Plan) -> str:
    if program := shutil.which("brew"):
        return str(Path(program).absolute())
    raise PkggenError(
        f"{plan.output} is built by Homebrew, and brew is not on PATH",
        f"install it from https://brew.sh, or write the formula with `pkggen render {plan.output}`",
    )


def _local_copies(plan: Plan, request: Request) -> Mapping[str, str]:
    """brew takes the sources from here, so that the cache, --mirror and --offline hold for them."""
    remove(folder := request.work / "sources")
    gathered = gather([source for source in plan.sources if source.url], request.network)
    place(gathered, folder)
    user.hand_over(folder)
    return {source.key: (folder / source.name).as_uri() for source in gathered}


@contextmanager
def _temporary_tap(brew: _Brew) -> Iterator[Path]:
    folder = brew.folder("--repository", brew.tap)
    _clear_up(brew, folder)
    try:
        brew.run("tap-new", "--no-git", brew.tap)
        yield folder
    finally:
        try:
            _clear_up(brew, folder)
        except PkggenError as error:
            # Neither hours of work nor the reason for a failure should be lost to this.
            say(f"warning: cannot remove the tap {brew.tap}: {error}")


def _clear_up(brew: _Brew, tap: Path) -> None:
    if any(brew.kegs().values()):
        brew.run("uninstall", "--formula", brew.formula)
    if tap.exists():
        brew.run("untap", brew.tap)


def _install(brew: _Brew) -> None:
    start = brew.request.log.stat().st_size
    try:
        brew.run("install", "--build-from-source", "--include-test", "--verbose", brew.formula)
    except PkggenError:
        if not (failure := _failure(brew.said_since(start))):
            raise
        summary, lines = failure
        raise PkggenError(
            f"{brew.name}: {summary}", "\n".join([*lines, f"the whole log is {brew.request.log}"])
        ) from None


def _failure(said: str) -> tuple[str, list[str]] | None:
    """What went wrong with `brew install`, and the lines that say why."""
    build, report, _ = said.rpartition(_REPORT)
    if report:
        reader = Reader()
        for line in build.splitlines():
            reader.read(line)
        return f"brew failed in {reader.stage}", reader.first_error()
    if refusal := _REFUSAL.search(said):
        return "brew did not install it", refusal[0].splitlines()
    return None


def _tap_of(keg: Path) -> object:
    try:
        return json.loads((keg / "INSTALL_RECEIPT.json").read_bytes())["source"]["tap"]
    except (OSError, ValueError, LookupError, TypeError):
        return None


def _keep(keg: Path, results: Path) -> None:
    name = keg.parent.name
    with tarfile.open(results / f"{name}-{keg.name}.keg.tar.gz", "w:gz", compresslevel=3) as tar:
        tar.add(keg, f"{name}/{keg.name}")
    for wheel in (keg / "share" / name).glob("*.whl"):
        shutil.copyfile(wheel, results / wheel.name)


def _test(brew: _Brew, results: Path) -> None:
    start = brew.request.log.stat().st_size
    try:
        brew.run("test", "--verbose", brew.formula)
    except PkggenError as error:
        if _NO_GEMS.search(brew.said_since(start)):
            say(f"warning: the test of {brew.name} was not run: brew cannot download its own gems")
            return
        error.fix += f"\nwhat was built is in {results}"
        raise


BUILDER = Builder(_build, frozenset({"source"}))
