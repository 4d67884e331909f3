"""Variables that the build sets and nothing reads: not the tree, a script or a common tool."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import translate

from pkggen.bash.values import shown
from pkggen.checks.advice import did_you_mean
from pkggen.checks.case import Case
from pkggen.checks.finding import Finding
from pkggen.checks.remedy import DropVariable
from pkggen.checks.simulation.srcdir import inside
from pkggen.checks.tree import Tree
from pkggen.sources.network import MIB
from pkggen.trace.arguments import is_unknown_program

NAME = "variable"
_OUTSIDE = """
    AR AS CC CPP CXX FC LD NM OBJCOPY OBJDUMP RANLIB STRIP *FLAGS LIBS LDLIBS CPATH *_INCLUDE_PATH
    LIBRARY_PATH PATH HOME USER SHELL TERM TMP TMPDIR TZ LANG LC_* XDG_* LD_* DYLD_* *_proxy
    *_PROXY SSL_* SOURCE_DATE_EPOCH PKG_CONFIG* JAVA_* _JAVA_* BAZEL* USE_BAZEL_* TEST_TMPDIR
    PYTHONPATH PYTHONHOME PYTHONHASHSEED PYTHONDONTWRITEBYTECODE PYTHONNOUSERSITE PYTHONWARNINGS
    PYTHONUNBUFFERED PYTHONUTF8 _PYTHON_* PIP_* SETUPTOOLS_* CMAKE_* NINJA* CCACHE_* CARGO_* RUST*
    CGO_* GO[A-Z0-9]* GIT_* DEB_* DH_* HOMEBREW_* MACOSX_* SDKROOT DEVELOPER_DIR
""".split()  # noqa: SIM905
_PROSE_AND_DATA = "md rst html ipynb svg png jpg jpeg gif bmp gz jar bin pb pbtxt mlir"
# Bazel hands a program only the variables that a build file or an option names.
_COMPILED = "c cc cpp cu h hpp inc m mm td go java proto"
_LARGEST = 2 * MIB  # no script is larger
_SETS = re.compile(rb"=(?!=)")
_NAME_PART = re.compile(rb"\w")


def check(case: Case, tree: Tree) -> Iterator[Finding]:
    outside = _globs([*_OUTSIDE, *case.keys.variables.outside])
    env = case.env
    if not _sees_every_reader(case):
        return
    own = [case.code, *(flag.text for flag in case.bazel.flags)]
    own += map(shown, case.build.env.values())
    own += [(content or b"").decode(errors="replace") for content in tree.changes.values()]
    text = "\n".join(own).encode(errors="replace")
    names = {name for name in env if not (outside.match(name) or _reads(text, name.encode()))}
    for name in sorted(names - _read_in_tree(case, tree, names)):
        fix = case.advice.drop(env[name].origin, "env", name)
        configure = "".join(tree.text(file) or "" for file in ("configure", "configure.py"))
        known = set(re.findall(r"\b[A-Z][A-Z0-9_]{3,}\b", configure)) - set(env)
        message = f"nothing in the tree or the steps reads {name}"
        fix = did_you_mean(name, known, fix, cutoff=0.9)
        origin = env[name].origin
        remedy = DropVariable(name, origin)
        yield Finding("warning", name, message, fix, origin=str(origin), remedy=remedy)


def _sees_every_reader(case: Case) -> bool:
    """Bazel hands on only what the tree names. Any other program may read variables of its own."""
    if case.build.bazels:
        return True
    for call in case.commands:
        is_of_the_tree = "/" in call.argv[0] and inside(call.path(call.argv[0]))
        if is_unknown_program(call) and not (is_of_the_tree or call.program in ("make", "patch")):
            return False
    return True


def _globs(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(translate, globs)) or "(?!)")


def _read_in_tree(case: Case, tree: Tree, names: set[str]) -> set[str]:
    """One search answers for every variant that has the same files."""
    skipped = f"{_PROSE_AND_DATA} {_COMPILED}" if case.bazel.targets else _PROSE_AND_DATA
    key = (NAME, skipped, case.keys.variables.skip, frozenset(tree.changes))
    answers = tree.memo.setdefault(key, {})
    assert isinstance(answers, dict)
    if names - answers.keys():
        every = {name for build in case.trace.builds for name in build.env}
        outside = _globs(_OUTSIDE)
        wanted = {name.encode() for name in every - answers.keys() if not outside.match(name)}
        unread = _search(tree, _files(case, tree, set(skipped.split())), wanted)
        answers |= {name.decode(): name not in unread for name in wanted}
    return {name for name in names if answers[name]}


def _files(case: Case, tree: Tree, endings: set[str]) -> list[str]:
    skip = _globs(case.keys.variables.skip)
    files = [
        path
        for path, size in tree.store.sizes.items()
        if size <= _LARGEST
        and path.rpartition(".")[2] not in endings
        and path not in tree.changes
        and not skip.match(path)
    ]
    # Most variables are read at the top or by build rules, and then the search ends early.
    return sorted(files, key=lambda path: ("/" in path, not path.endswith(".bzl")))


def _search(tree: Tree, files: list[str], names: set[bytes]) -> set[bytes]:
    """The names that none of the files reads."""
    for path in files:
        if not names:
            break
        text = tree.store.read(path)
        # Names tend to share a start, which one pass can rule out for all of them.
        starts = {start for start in {name[:3] for name in names} if start in text}
        names = names - {name for name in names if name[:3] in starts and _reads(text, name)}
    return names


def _reads(text: bytes, name: bytes) -> bool:
    """Whether the name stands in the text, other than in a comment or as NAME=value."""
    start = -1
    while (start := text.find(name, start + 1)) >= 0:
        end, before = start + len(name), text[text.rfind(b"\n", 0, start) + 1 : start]
        if _NAME_PART.match(before[-1:]) or _NAME_PART.match(text, end):
            continue
        is_set = _SETS.match(text, end) and not before.endswith(b"{")
        if not (is_set or before.lstrip().startswith(b"#")):
            return True
    return False
