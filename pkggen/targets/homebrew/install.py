"""The body of a formula's `install`."""

import re

from pkggen.plan.actions import Edit
from pkggen.plan.variant import Run
from pkggen.shell.bash import comment, indent, paragraphs
from pkggen.targets.homebrew import ruby
from pkggen.targets.homebrew.downloads import resources
from pkggen.targets.homebrew.keg import Keg
from pkggen.targets.homebrew.keys import RunKeys, System
from pkggen.targets.homebrew.ruby import string
from pkggen.targets.homebrew.script import bodies, build_functions
from pkggen.targets.homebrew.variables import staged, variables_of

_LIBRARY_TARGET = re.compile(r"(.*:)([\w+.-]+)\.so", re.ASCII)


def variables(keg: Keg, script: str) -> dict[str, str]:
    return variables_of(keg.plan).read_by(["STAGE", script])


def install_lines(keg: Keg, script: str) -> list[str]:
    last = ['system "bash", script, "package"'] * ("package" in bodies(keg))
    last += ['pkgshare.install work.glob("stage/wheel/*.whl")'] * keg.has_wheel
    return paragraphs(
        [line for edit in keg.edits for line in _inreplace(edit)],
        _environment(keg),
        _work_folder(keg),
        _write_script(keg, script),
        *(_run(keg, run) for run in keg.plan.runs if build_functions(keg)[run.name] in bodies(keg)),
        last,
    )


def _inreplace(edit: Edit) -> list[str]:
    # In gsub's replacement a backslash would start a back-reference.
    texts = (edit.file, edit.find, edit.replace.replace("\\", "\\\\"))
    return [*comment(edit.why), *ruby.call("inreplace", [string(text) for text in texts])]


def _environment(keg: Keg) -> list[str]:
    env, bazel = {e.name: e.value for e in keg.exports}, []
    if keg.plan.uses_bazel:
        if version := keg.variant.bazel_version:
            env = {"USE_BAZEL_VERSION": version} | env
        bazel += ["# The compiler shims need variables that Bazel withholds from its actions."]
        bazel += ['ENV.remove "PATH", Superenv.shims_path if OS.linux?']
    tables = [keg.keys]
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
    if len(keg.plan.runs) > 1:
        lines = ["tree = buildpath.children - [Pathname(Dir.home)]", *lines]
    lines += ['(work/"stage").mkpath']
    lines += ['(work/"sources").mkpath'] * bool(resources(keg))
    for name, source in resources(keg).items():
        start, place = f"resource({string(name)}).stage", staged(source)
        if source.is_tree:
            lines += [f"{start} {place}"]
        else:
            # The server has a say in what the download is called.
            lines += ruby.block(f"{start} do", [f'cp Dir["*"].first, {place}'])
    return lines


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
    command = f'system "bash", script, "{build_functions(keg)[run.name]}"' + ", *args" * bool(
        arguments
    )
    if len(keg.plan.runs) == 1:
        return [*arguments, command]
    copy = 'cp_r tree, ".", preserve: true, dereference_root: false'
    return ruby.block(f'mkdir work/"tree-{run.name}" do', [copy, *arguments, command])


def _bazel_arguments(run: Run) -> list[str]:
    bazel = run.bazel
    if not bazel:
        return []
    words = [
        *map(string, bazel.options),
        *(_target(run, target.text) for target in bazel.targets),
    ]
    return [
        *ruby.array("args = ", ['"--jobs=#{ENV.make_jobs}"', *words]),
        'args.unshift "--macos_minimum_os=#{MacOS.version}" if OS.mac?',
    ]


def _target(run: Run, target: str) -> str:
    match = _LIBRARY_TARGET.fullmatch(target)
    if match and run.table(RunKeys).dylib_targets:
        return f'"{ruby.escape(match[1])}#{{shared_library("{match[2]}")}}"'
    return string(target)
