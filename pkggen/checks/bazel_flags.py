"""No option of Bazel's has a hyphen in its name, so one that is written so is misspelled."""

import re
from collections.abc import Iterator

from pkggen.checks.case import Case
from pkggen.checks.finding import Finding, Result

_HYPHENATED = re.compile(r"--(\w+(?:-\w+)+)(?:=.*)?")


def check(case: Case) -> Iterator[Result]:
    flags = case.run.stated_bazel.flags
    for before, flag in zip((None, *flags), flags, strict=False):
        # After an option like --linkopt, it may be that option's value.
        is_value = before and re.fullmatch(r"--\w+(opt|arg)", before.text)
        if (match := _HYPHENATED.fullmatch(flag.text)) and not is_value:
            message = f"Bazel has no option --{match[1]}"
            fix = f"write --{match[1].replace('-', '_')}"
            yield Finding("bazel-flag", "error", f"--{match[1]}", str(flag.origin), message, fix)
