"""Reading a builder's output: how far it is, and what went wrong first."""

import re
from collections import deque
from dataclasses import dataclass, field

# makepkg, Homebrew and pkggen's scripts announce stages so; debhelper names its commands.
_STAGE = re.compile(
    r"==> (?!ERROR|WARNING)(?:Starting )?(.+?)(?:\.\.\.)?$|   (dh_\w+|debian/rules \w+)"
)
_ACTIONS = re.compile(r"\[([\d,]+) / ([\d,]+)\]")
_SUMMARY = re.compile(r"INFO: (\d+ process(?:es)?\b.*)")
# The most telling kind first: Bazel reports a failed action before the compiler's reason.
_ERRORS = (
    re.compile(r"^\S+:\d+(:\d+)?: (fatal )?error\b|undefined reference to|^CMake Error"),
    re.compile(r"^(ERROR|FATAL): |^(\w+\.)*\w+(Error|Exception): |FAILED at|command not found"),
    re.compile(r"^(\S+: )?(error|fatal): "),
)
_GIVING_UP = re.compile(r"==> ERROR|\s*Aborting|make(\[\d+\])?: \*\*\*|dpkg-buildpackage: error")
_COLOUR = re.compile(r"\x1b(\[[0-9;]*[A-Za-z]|\(B)")
_WIDTH = 400


@dataclass
class Reader:
    """Takes the output line by line, and keeps only what it may have to show."""

    stage: str = ""
    actions: str = ""
    summary: str = ""
    _errors: dict[int, str] = field(default_factory=dict)
    _last: deque[str] = field(default_factory=lambda: deque(maxlen=5))
    _verdict: str = ""

    def read(self, line: str) -> None:
        line = _COLOUR.sub("", line).rstrip()[:_WIDTH]
        if stage := _STAGE.match(line):
            # Whatever an earlier stage complained of did not stop it.
            self.stage, self.actions, self._errors = stage[1] or stage[2], "", {}
            self._last.clear()
        elif actions := _ACTIONS.match(line):
            self.actions = f"{actions[1]} of {actions[2]} actions"
        elif summary := _SUMMARY.match(line):
            self.summary, self.actions = summary[1], ""
        elif _GIVING_UP.match(line):
            self._verdict = self._verdict or line
        elif line:
            self._last.append(line)
            for rank, pattern in enumerate(_ERRORS):
                if pattern.search(line):
                    self._errors.setdefault(rank, line)

    def first_error(self) -> list[str]:
        """Or else the last words before the builder gave up."""
        if self._errors:
            return [self._errors[min(self._errors)]]
        return [*self._last, *filter(None, [self._verdict])]
