"""Reading a builder's output: how far it is, and what went wrong first."""

import re
from collections import deque
from dataclasses import dataclass, field

# The proxy of a Bazel that must not download. Its name in an error shows what the cause is.
NO_NETWORK = "offline://pkggen"
ANALYSIS = "the analysis of"  # how the name of such a stage starts

# makepkg, Homebrew and pkggen's scripts announce stages so; debhelper names its commands, and
# sbuild draws a box.
_STAGE = re.compile(
    r"==> (?!ERROR|WARNING|Missing dependencies)(?:Starting )?(.+?)(?:\.\.\.)?(?:done)?$"
    r"|   (dh_\w+|debian/rules \w+)"
    r"|\| (Update chroot|Install package build dependencies|Build) +\|$"
)
_ACTIONS = re.compile(r"\[([\d,]+) / ([\d,]+)\]")
_SUMMARY = re.compile(r"INFO: ([1-9]\d* process(?:es)?\b(?!: \d+ internal\.$).*)")
# The most telling kind first: Bazel reports a failed action before the compiler's reason.
_ERRORS = (
    re.compile(r"^\S+:\d+(:\d+)?: (fatal )?error\b|undefined reference to|^CMake Error"),
    re.compile(r"^(ERROR|FATAL): |^(\w+\.)*\w+(Error|Exception): |FAILED at|command not found"),
    re.compile(r"^(\S+: )?(error|fatal): |^The following packages have unmet dependencies"),
    re.compile(r"^E: "),
)
_GIVING_UP = re.compile(
    r"==> ERROR|\s*Aborting|make(\[\d+\])?: \*\*\*|dpkg-buildpackage: error|E: Build failure"
)
_BAZEL_GOES_ON = re.compile(
    r"(INFO|WARNING|ERROR|FATAL|DEBUG|FAILED|Loading|Analyzing): |Target \S+ failed|Use --"
)
# Between Bazel's error and its cause stand a traceback, or the command that failed.
_BAZEL_ASIDE = re.compile(r"\s|# (Configuration|Execution platform)|Execution platform: ")
_BAZEL_CLUTTER = re.compile(
    r"(?:class )?(?:java|com\.google)\.[\w.]+Exception:? |(?<=\]) to /\S+(?=: )"
)
_WRONG_SUM = re.compile(r"WARNING: Download from (\S+) failed: .*(Checksum was .*)")
_COLOUR = re.compile(r"\x1b(\[[0-9;]*[A-Za-z]|\(B)")
_WIDTH = 400
_HEIGHT = 9


@dataclass
class Reader:
    """Takes the output line by line, and keeps only what it may have to show."""

    stage: str = ""
    actions: str = ""
    summary: str = ""
    _errors: dict[int, list[str]] = field(default_factory=dict)
    _open: list[str] | None = None  # the error that the next line may belong to
    _wrong_sums: dict[str, str] = field(default_factory=dict)  # by URL
    _last: deque[str] = field(default_factory=lambda: deque(maxlen=5))
    _verdict: list[str] = field(default_factory=list)

    def read(self, line: str) -> None:
        line = _shortened(_COLOUR.sub("", line[:4096]).rstrip())
        if not line:
            return
        error, self._open = self._open, None
        if stage := _STAGE.match(line):
            # Whatever an earlier stage complained of did not stop it.
            self.stage, self.actions = stage[1] or stage[2] or stage[3], ""
            self._errors, self._verdict = {}, []
            self._last.clear()
        elif actions := _ACTIONS.match(line):
            self.actions = f"{actions[1]} of {actions[2]} actions"
        elif summary := _SUMMARY.match(line):
            self.summary, self.actions = summary[1], ""
        elif _GIVING_UP.match(line):
            self._verdict = self._verdict or [*self._last, line]
        else:
            self._last.append(line)
            if error and _goes_on(error, line):
                self._open = error
                if len(error) < _HEIGHT and not _is_aside(error, line):
                    error.append(line)
            self._notice(line)

    def first_error(self) -> list[str]:
        """With the lines that give its cause. Or else the last words before the builder gave up."""
        if not self._errors:
            return self._verdict or [*self._last]
        lines = self._errors[min(self._errors)]
        text = "\n".join(lines)
        # Of several mirrors, Bazel's error gives only the last one's fault.
        sums = (
            f"{url}: {s}" for url, s in self._wrong_sums.items() if url in text and s not in text
        )
        return [*lines, *sums]

    def _notice(self, line: str) -> None:
        if wrong := _WRONG_SUM.match(line):
            self._wrong_sums[wrong[1]] = wrong[2]
        for rank, pattern in enumerate(_ERRORS):
            if rank not in self._errors and pattern.search(line):
                self._errors[rank] = self._open = [line]


def _goes_on(error: list[str], line: str) -> bool:
    if _is_bazels(error):
        return not _BAZEL_GOES_ON.match(line)
    return error[0].startswith(("CMake Error", "The following")) and line.startswith(" ")


def _is_aside(error: list[str], line: str) -> bool:
    if line.startswith("\tat "):  # a frame of Java's
        return True
    return _is_bazels(error) and len(error) == 1 and _BAZEL_ASIDE.match(line) is not None


def _is_bazels(error: list[str]) -> bool:
    return error[0].startswith(("ERROR: ", "FATAL: "))


def _shortened(line: str) -> str:
    """The middle goes, since Bazel puts the cause at the end."""
    line = _BAZEL_CLUTTER.sub("", line) if "Exception" in line else line
    half = _WIDTH // 2
    return line if len(line) <= _WIDTH else f"{line[:half]} ... {line[-half:]}"
