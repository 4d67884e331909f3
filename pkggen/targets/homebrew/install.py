"""The body of a formula's `install`."""

import re

from pkggen.plan.output import Edit, Run
from pkggen.plan.source import Source
from pkggen.shell.bash import comment, indent, paragraphs
from pkggen.targets import steps
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.downloads import resources
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.homebrew.keys import System
from pkggen.targets.homebrew.ruby import string
from pkggen.targets.homebrew.script import bodies, build_function

_LIBRARY_TARGET = re.compile(r"(.*:)([\w+.-]+)\.so", re.ASCII)


def python_program(keg: Keg) -> str:
    return f"python{keg.python or 3}"


def variables(keg: Keg, script: str) -> dict[str, str]:
    """Ruby's value for each variable that the script reads."""
    known = {
        "VERSION": "version",
        "PYTHON": f'which("{python_program(keg)}")',
        "JOBS": "ENV.make_jobs",
        "DESTDIR": '""',
        "PREFIX": "prefix",
        "LIBDIR": "lib",
        "LICENSEDIR": "prefix",
        "SOURCES": 'work/"sources"',
        **{name: _staged(source) for name, source in keg.plan.extras.items()},
    }
    read = (line.removesuffix("=") for line in steps.mentioned(dict.fromkeys(known, ""), [script]))
    return {"STAGE": 'work/"stage"'} | {name: known[name] for name in read}


def install_lines(keg: Keg, script: str) -> list[str]:
    last = ['system "bash", script, "package"'] * ("package" in bodies(keg))
    last += ['pkgshare.install work.glob("stage/wheel/*.whl")'] * keg.has_wheel
    return paragraphs(
        [line for edit in keg.edits for line in _inreplace(edit)],
        _environment(keg),
        _work_folder(keg),
        _write_script(keg, script),
        *(_run(keg, run) for run in keg.runs if build_function(run) in bodies(keg)),
        last,
    )


def _inreplace(edit: Edit) -> list[str]:
    # In gsub's replacement a backslash would start a back-reference.
    texts = (edit.keys.file, edit.keys.find, edit.keys.replace.replace("\\", "\\\\"))
    return [*comment(edit.keys.why), *ruby.call("inreplace", [string(text) for text in texts])]


def _environment(keg: Keg) -> list[str]:
    env, bazel = steps.shared_env(keg.runs), []
    if steps.uses_bazel(keg.plan):
        if version := keg.plan.variants[0].scope.keys.bazel.version:
            env = {"USE_BAZEL_VERSION": version} | env
        bazel += ["# The compiler shims need variables that Bazel withholds from its actions."]
        bazel += ['ENV.remove "PATH", Superenv.shims_path if OS.linux?']
    tables = [package.scope.keys.homebrew for package in keg.plan.packages]
    return [
        *_assignments(env),
        *ruby.only_if("OS.mac?", _system_environment([table.macos for table in tables])),
        *ruby.only_if("OS.linux?", _system_environment([table.linux for table in tables])),
        *bazel,
    ]


def _system_environment(tables: list[System]) -> list[str]:
    folders = dict.fromkeys(f"opt/{folder}" for table in tables for folder in table.path)
    return [
        *_assignments({name: value for table in tables for name, value in table.env.items()}),
        *(f'ENV.prepend_path "PATH", HOMEBREW_PREFIX/{string(f)}' for f in reversed(folders)),
    ]


def _assignments(env: dict[str, str]) -> list[str]:
    return [f'ENV["{name}"] = {string(value)}' for name, value in env.items()]


def _work_folder(keg: Keg) -> list[str]:
    lines = ['work = buildpath/".pkggen"']
    if len(keg.runs) > 1:
        lines = ["tree = buildpath.children - [Pathname(Dir.home)]", *lines]
    lines += ['(work/"stage").mkpath']
    lines += ['(work/"sources").mkpath'] * bool(resources(keg))
    for name, source in resources(keg).items():
        start, place = f"resource({string(name)}).stage", _staged(source)
        if source.kind in ("archive", "git"):
            lines += [f"{start} {place}"]
        else:
            # The server has a say in what the download is called.
            lines += ruby.block(f"{start} do", [f'cp Dir["*"].first, {place}'])
    return lines


def _staged(source: Source) -> str:
    return f"work/{string(f'sources/{source.name}')}"


def _write_script(keg: Keg, script: str) -> list[str]:
    if not script:
        return []
    return [
        "# Not in ENV: build systems give some of these names a meaning of their own.",
        "variables = {",
        *indent(ruby.table(variables(keg, script))),
        "}",
        'assignments = variables.map { |key, value| "#{key}=#{value.to_s.shellescape}\\n" }',
        'script = work/"steps.sh"',
        "script.write assignments.join + bash_steps",
    ]


def _run(keg: Keg, run: Run) -> list[str]:
    arguments = _bazel_arguments(run)
    command = f'system "bash", script, "{build_function(run)}"' + ", *args" * bool(arguments)
    if len(keg.runs) == 1:
        return [*arguments, command]
    copy = 'cp_r tree, ".", preserve: true, dereference_root: false'
    return ruby.block(f'mkdir work/"tree-{run.name}" do', [copy, *arguments, command])


def _bazel_arguments(run: Run) -> list[str]:
    bazel = run.scope.keys.bazel
    if not bazel.targets:
        return []
    words = [
        *map(string, steps.bazel_flags(run)),
        *(_target(run, target) for target in bazel.targets),
    ]
    return [
        *ruby.array("args = ", ['"--jobs=#{ENV.make_jobs}"', *words]),
        'args.unshift "--macos_minimum_os=#{MacOS.version}" if OS.mac?',
    ]


def _target(run: Run, target: str) -> str:
    match = _LIBRARY_TARGET.fullmatch(target)
    if match and run.scope.keys.homebrew.dylib_targets:
        return f'"{ruby.escape(match[1])}#{{shared_library("{match[2]}")}}"'
    return string(target)
