"""A formula's `test do`, from the recipe's `verify` table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from pkggen.bash.writing import quote
from pkggen.plan.variant import Package, Smoke
from pkggen.plan.verify import Verify
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.homebrew.ruby import string
from pkggen.targets.homebrew.variables import python_program
from pkggen.tomlfile import read_text

# By language: the file's ending, the heredoc's name and the compiler.
_LANGUAGES = {
    "C": ("c", "C", "ENV.cc"),
    "C++": ("cpp", "CPP", 'ENV.cxx, "-std=c++17"'),
    "Python": ("py", "PYTHON", ""),
}
_FOLDERS = ("bin", "include", "lib", "libexec", "sbin", "share")


@dataclass(frozen=True, kw_only=True)
class Program:
    file: str
    text: str  # a heredoc
    compiler: str  # empty for Python
    flags: str
    arguments: str  # runs it through `system`
    command: str  # runs it through a shell
    expected: str
    ends_with_version: bool

    @property
    def fits_one_line(self) -> bool:
        return ruby.fits(f"assert_match {self.expected}, shell_output({self.command})")


@dataclass(frozen=True, kw_only=True)
class TestBlock:
    assertions: tuple[str, ...]
    uses_pkgconfig: bool
    uses_venv: bool
    programs: tuple[Program, ...]


def test_block(keg: Keg) -> TestBlock | None:
    packages = keg.plan.packages
    assertions = tuple(line for package in packages for line in _assertions(package.verify))
    if not (assertions or keg.smoke):
        return None
    return TestBlock(
        assertions=assertions,
        uses_pkgconfig=any(smoke.pkgconfig for smoke in keg.smoke),
        uses_venv=keg.has_wheel and any(smoke.language == "Python" for smoke in keg.smoke),
        programs=tuple(_programs(keg)),
    )


def _assertions(verify: Verify) -> Iterator[str]:
    for name in verify.libraries:
        arguments = ", ".join(string(text) for text in (name, verify.soversion) if text)
        yield f"assert_path_exists lib/shared_library({arguments})"
    for patterns, word, opposite in (
        (verify.files, "assert", "refute"),
        (verify.absent, "refute", "assert"),
    ):
        for pattern in patterns:
            if re.search(r"[*?\[]", pattern):
                yield f"{opposite}_empty prefix.glob({string(pattern)})"
            else:
                yield f"{word}_path_exists {_in_keg(pattern)}"


def _in_keg(path: str) -> str:
    folder, _, rest = path.partition("/")
    return f"{folder}/{string(rest)}" if folder in _FOLDERS and rest else f"prefix/{string(path)}"


def _programs(keg: Keg) -> Iterator[Program]:
    python = "venv/bin/python" if keg.has_wheel else python_program(keg.plan)
    seen = Counter[str]()
    for package in keg.plan.packages:
        for smoke in package.smoke:
            ending, tag, compiler = _LANGUAGES[smoke.language]
            seen[ending] += 1
            file = f"test{seen[ending] if seen[ending] > 1 else ''}.{ending}"
            words = ["./test"] if compiler else [python, file]
            yield Program(
                file=string(file),
                text=ruby.heredoc(read_text(smoke.path, smoke.file), tag),
                compiler=compiler,
                flags=_flags(package, smoke) if compiler else "",
                arguments=", ".join(map(string, words)),
                command=string(" ".join(words)),
                expected=smoke.prints and ruby.with_version(smoke.prints, str(keg.plan.version)),
                ends_with_version=smoke.ends_with_version,
            )


def _flags(package: Package, smoke: Smoke) -> str:
    if smoke.pkgconfig:
        query = string(f"pkg-config --cflags --libs {quote(smoke.pkgconfig)}")
        return f"shell_output({query}).shellsplit"
    names = (name.removeprefix("lib") for name in package.verify.libraries)
    return ruby.array(['"-I#{include}"', '"-L#{lib}"', *(string(f"-l{name}") for name in names)])
