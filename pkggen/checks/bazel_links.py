"""A path in the tree that is nearly one of Bazel's links is a typo."""

import re
from collections.abc import Iterator

from pkggen.bash.values import SRCDIR
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.errors import nearest

NAME = "folder"
_LINKS = ("bazel-bin", "bazel-out", "bazel-testlogs", "bazel-genfiles")


def check(case: Case) -> Iterator[Finding]:
    if not case.build.bazels:
        return
    top = f"{SRCDIR}/{case.build.folder}/"
    right = (*_LINKS, f"bazel-{case.build.folder}")  # The last leads to Bazel's own copy.
    for call in case.commands:
        paths = [call.path(word) for word in call.words if "bazel-" in word]
        names = {path.removeprefix(top).partition("/")[0] for path in paths if path.startswith(top)}
        for name in sorted(names.difference(right)):
            if re.fullmatch("bazel-[a-z]+", name) and (meant := nearest(name, _LINKS, 0.85)):
                message, fix = f"Bazel makes no {name}", f'did you mean "{meant}"?'
                yield Finding("error", name, message, fix, origin=str(call.origin))
