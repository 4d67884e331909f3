"""Print the table of `bazel build`'s options that `check` reads, by asking real Bazels.

Usage: python -m trials.options > pkggen/checks/readers/bazel_options.txt
"""

import base64
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from tests.support.real import cached
from trials.bazels import _install

VERSIONS = ("4.2.2", "5.4.1", "6.6.0", "7.7.1", "8.7.0", "9.0.0")
# The fields of `bazel help flags-as-proto` that matter here.
_SCHEMA = """
syntax = "proto2";
message Option {
  optional string name = 1;
  optional bool negatable = 2;
  repeated string command = 4;
}
message Options { repeated Option option = 1; }
"""

Ask = Callable[..., subprocess.CompletedProcess[str]]


def main() -> None:
    folders = {v: cached(f"bazel-{v}", lambda f, v=v: _install(v, f)) for v in VERSIONS}
    protoc = folders[VERSIONS[-1]] / "prefix/bin/protoc"
    listed = {version: _listed(folder / "bazel", protoc) for version, folder in folders.items()}
    names = sorted({name for options in listed.values() for name in options})
    majors: dict[str, list[str]] = {name: [] for name in names}
    for version, folder in folders.items():
        major = version.partition(".")[0]
        with _server(folder / "bazel") as ask:
            for name in names:
                # An option that was renamed still works by its old name, which Bazel lists from 8.
                if name in listed[version] or (int(major) < 8 and _is_taken(ask, name)):
                    majors[name].append(major)
    print("# The options of `bazel build`, each with the major versions that take it.")
    print(f"# trials/options.py asked these Bazels: {' '.join(VERSIONS)}")
    for name in names:
        is_switch = any(options.get(name) for options in listed.values())
        print(f"[no]{name}" if is_switch else name, *majors[name])


def _listed(bazel: Path, protoc: Path) -> dict[str, bool]:
    """Each option, and whether `no` may stand before it."""
    with _server(bazel) as ask, tempfile.TemporaryDirectory() as folder:
        encoded = base64.b64decode(ask("help", "flags-as-proto").stdout)
        Path(folder, "options.proto").write_text(_SCHEMA)
        argv = [protoc, "--decode=Options", "options.proto"]
        text = subprocess.check_output(argv, input=encoded, cwd=folder).decode()
    options = {}
    for entry in re.findall(r"(?ms)^option \{$.*?^\}$", text):
        if 'command: "build"' in entry:
            # Field 11 is the old name, from Bazel 8.
            for name in re.findall(r'(?m)^  (?:name|11): "([\w:-]+)"$', entry):
                options[name] = "negatable: true" in entry
    return options


def _is_taken(ask: Ask, name: str) -> bool:
    """The last words are no option, so that nothing is ever built."""
    said = ask("build", f"--{name}", "--no_option", "--no_option").stderr
    return f"--{name} :: Unrecognized option" not in said


@contextmanager
def _server(bazel: Path) -> Iterator[Ask]:
    with tempfile.TemporaryDirectory() as folder:
        workspace = Path(folder, "workspace")
        workspace.mkdir()
        for name in ("WORKSPACE", "MODULE.bazel"):
            (workspace / name).touch()

        def ask(*words: str) -> subprocess.CompletedProcess[str]:
            argv = [bazel, f"--output_base={folder}/base", "--ignore_all_rc_files", *words]
            return subprocess.run(argv, cwd=workspace, capture_output=True, text=True)

        try:
            yield ask
        finally:
            ask("shutdown")


if __name__ == "__main__":
    main()
