"""The end of every build: verifying what it made, and handing that over."""

from collections.abc import Mapping
from pathlib import Path

import click

from pkggen.build.deliver import Subject, deliver
from pkggen.build.made import record_made
from pkggen.build.request import Built, Request
from pkggen.build.status import say
from pkggen.build.tally import Tally, tally
from pkggen.cli.report import report, shown, warn
from pkggen.cli.results import echo_results
from pkggen.errors import PkggenError
from pkggen.plan.output import Plan
from pkggen.verify.linked import linked
from pkggen.verify.package import PackageFile
from pkggen.verify.previous import previous
from pkggen.verify.result import Result
from pkggen.verify.run import Job, verify
from pkggen.verify.verifier import verifier_of


def verify_and_deliver(
    built: Built,
    subject: Subject,
    plan: Plan | None,
    request: Request,
    *,
    local: Mapping[str, Path | None],
    checksum: str,
    no_verify: bool,
) -> None:
    for path in built.packages:
        record_made(path, request.network.cache)
    has_remote = bool(request.remote_cache or request.remote_executor)
    actions = tally(request.log, has_remote=has_remote) if request.log.exists() else None
    _report_actions(actions, request)
    packages = [verifier_of(path).read(path) for path in built.packages]
    results = []
    if packages and not no_verify:
        results = _verify(subject, plan, packages, request, built.untidied)
    if any(result.status == "failed" for result in results):
        lines = [
            f"they are in {built.packages[0].parent}, until the next build:",
            *(f"  {package.name}" for package in built.packages),
            f"the build's log is {shown(request.log)}",
            f"with --no-verify, they go to {shown(request.folder)} all the same",
        ]
        raise PkggenError("the packages failed verification", "\n".join(lines))
    verdicts = [{k: v for k, v in vars(each).items() if k != "messages"} for each in results]
    for path in deliver(
        subject, request, built, local, linked(packages), verdicts, actions, checksum
    ):
        click.echo(f"wrote {shown(path)}")


def _report_actions(actions: Tally | None, request: Request) -> None:
    if actions:
        say(f"Bazel's actions: {actions}")
    if not request.remote_executor or (actions and (actions.remote or actions.remote_cache)):
        return
    why = "Bazel had nothing to compile; --clean starts anew"
    if actions and actions.here:
        why = "the tree's rules or flags keep them here, as no-remote does"
    warn([f"no action ran on the remote executor or came from its cache: {why}"])


def _verify(
    subject: Subject,
    plan: Plan | None,
    packages: list[PackageFile],
    request: Request,
    untidied: Path | None,
) -> list[Result]:
    say(f"{subject.output}: verifying")
    earlier = list(previous(packages, request.folder))
    if earlier:
        report("note", f"comparing with {', '.join(shown(package.path) for package in earlier)}")
    verifier = verifier_of(packages[0].path)
    job = Job(
        verifier, packages, request.network.cache, plan, earlier, request.python, untidied=untidied
    )
    return echo_results(verify(job))
