"""The body of a formula's `test do`, from the recipe's `verify` table."""

import re
from collections import Counter
from collections.abc import Iterator

from pkggen.plan.variant import Package, Smoke
from pkggen.shell.bash import paragraphs, quote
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


def smoke_lines(keg: Keg) -> list[str]:
    programs = [(package, program) for package in keg.plan.packages for program in package.smoke]
    start = [line for package in keg.plan.packages for line in _files(package)]
    if any(program.pkgconfig for _, program in programs):
        start += ['ENV.prepend_path "PKG_CONFIG_PATH", lib/"pkgconfig"']
    if keg.has_wheel and any(program.language == "Python" for _, program in programs):
        start += [f'system "{python_program(keg.plan)}", "-m", "venv", "venv"']
        start += ['system "venv/bin/python", "-m", "pip", "install", *pkgshare.glob("*.whl")']
    seen = Counter[str]()
    tests = []
    for package, program in programs:
        ending, tag, _ = _LANGUAGES[program.language]
        seen[ending] += 1
        file = f"test{seen[ending] if seen[ending] > 1 else ''}.{ending}"
        text = read_text(program.path, program.file)
        write = ruby.heredoc(f'(testpath/"{file}").write ', text, tag)
        tests.append([*write, *_try(keg, package, program, file)])
    return paragraphs(start, *tests)


def _files(package: Package) -> Iterator[str]:
    keys = package.verify
    for name in keys.libraries:
        arguments = ", ".join(string(text) for text in (name, keys.soversion) if text)
        yield f"assert_path_exists lib/shared_library({arguments})"
    for patterns, word, opposite in (
        (keys.files, "assert", "refute"),
        (keys.absent, "refute", "assert"),
    ):
        for pattern in patterns:
            if re.search(r"[*?\[]", pattern):
                yield f"{opposite}_empty prefix.glob({string(pattern)})"
            else:
                yield f"{word}_path_exists {_in_keg(pattern)}"


def _in_keg(path: str) -> str:
    folder, _, rest = path.partition("/")
    return f"{folder}/{string(rest)}" if folder in _FOLDERS and rest else f"prefix/{string(path)}"


def _try(keg: Keg, package: Package, program: Smoke, file: str) -> list[str]:
    if program.language == "Python":
        lines, command = _python(keg, file)
    else:
        lines, command = _compile(package, program, file), ["./test"]
    if not program.prints:
        return [*lines, f"system {', '.join(map(string, command))}"]
    expected = ruby.with_version(program.prints, str(keg.plan.version))
    output = f'shell_output("{" ".join(command)}")'
    if not program.ends_with_version:
        return [*lines, *ruby.call("assert_match", [expected, output])]
    # A longer version, like a nightly's, contains this one too.
    return [
        *lines,
        f"expected = {expected}",
        rf"assert_match(/#{{Regexp.escape(expected)}}(?![-+.]?\w)/, {output})",
    ]


def _python(keg: Keg, file: str) -> tuple[list[str], list[str]]:
    if keg.has_wheel:
        return [], ["venv/bin/python", file]
    python = python_program(keg.plan)
    packages = f'prefix/Language::Python.site_packages("{python}")'
    return [f'ENV.prepend_path "PYTHONPATH", {packages}'], [python, file]


def _compile(package: Package, program: Smoke, file: str) -> list[str]:
    if module := program.pkgconfig:
        query = string(f"pkg-config --cflags --libs {quote(module)}")
        lines = [f"flags = shell_output({query}).shellsplit"]
    else:
        names = (name.removeprefix("lib") for name in package.verify.libraries)
        words = ['"-I#{include}"', '"-L#{lib}"', *(string(f"-l{name}") for name in names)]
        lines = ruby.array("flags = ", words)
    compiler = _LANGUAGES[program.language][2]
    return [*lines, f'system {compiler}, "{file}", *flags, "-Wl,-rpath,#{{lib}}", "-o", "test"']
