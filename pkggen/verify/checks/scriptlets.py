"""A package's .INSTALL can be read by bash, and makes no file that the package should own."""

from collections.abc import Iterator
from contextlib import suppress

from pkggen.bash.calls import Call
from pkggen.bash.complaints import complaint_about
from pkggen.bash.parser import parse
from pkggen.bash.script import Script
from pkggen.bash.shell import Shell
from pkggen.bash.tracer import TooInvolved, Tracer
from pkggen.bash.values import shown
from pkggen.checks.finding import Finding
from pkggen.errors import PkggenError
from pkggen.sources.faults import BadContent
from pkggen.trace import arguments
from pkggen.verify.contents import read_metadata
from pkggen.verify.installed import Installed
from pkggen.verify.package import PackageFile
from pkggen.verify.result import Verdict

_FILE = ".INSTALL"


def check(installed: Installed) -> Iterator[Verdict]:
    if packages := [p for p in installed.release.packages if _FILE in installed.scripts(p)]:
        findings = (finding for package in packages for finding in _findings(package))
        yield Verdict("scriptlet", "the install script, as it reads", findings)


def _findings(package: PackageFile) -> Iterator[Finding]:
    try:
        with package.open(package.path) as reader:
            text = read_metadata(reader, _FILE)
        complaint = complaint_about(text)
    except (BadContent, PkggenError) as error:
        yield Finding("unchecked", package.name, f"{package.name}'s {_FILE} was not read: {error}")
        return
    if complaint:
        message = f"bash cannot read line {complaint.line} of {package.name}'s {_FILE}"
        yield Finding("error", package.name, f"{message}: {complaint.text}")
        return
    for call in _calls(Script(_FILE, text)):
        copy = arguments.transfer(call)
        if copy and (path := shown(call.path(copy.destination))).startswith("/usr/"):
            message = f"{package.name}'s {_FILE} makes {path}, which no package then owns"
            yield Finding("warning", path, message, "put it in the package itself")


def _calls(script: Script) -> list[Call]:
    tracer = Tracer(Shell({"@": ()}, is_open=True))
    with suppress(TooInvolved, RecursionError):
        tracer.follow(parse(script))
        for function in ("post_install", "post_upgrade"):
            tracer.enter(function, function)
    return tracer.calls
