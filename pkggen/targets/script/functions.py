"""The function that builds one recipe of the stack."""

from pkggen.plan.output import Run
from pkggen.plan.source import Source
from pkggen.shell import bash
from pkggen.shell.bash import quote
from pkggen.targets import steps
from pkggen.targets.script.stack import BAZEL_SOURCE, Part


def locate(source: Source) -> str:
    """The bash word for where a source lies, once it has been fetched."""
    if source.kind == "checkout":
        return f'"$(_absolute {quote(source.folder)})"'
    return bash.under("_downloads" if source.url else "_here", quote(source.name))


def build_function(part: Part) -> str:
    plan, variant = part.plan, part.plan.variants[0]
    runs = [_run(part, run) for run in variant.runs]
    if len(runs) > 1:
        # No run may see another's environment. Bash 3.2 goes on after a subshell that failed,
        # though not after a function.
        runs = [["_one_run() (", *bash.indent(lines), ")", "_one_run"] for lines in runs]
    install = [line for package in plan.packages for line in steps.install_lines(package, locate)]
    body = bash.paragraphs(_variables(part), _bazel(part), *runs, install + _wheel(part))
    about = filter(None, [f"{part.name} {plan.version}", plan.packages[0].description])
    return bash.function(part.function, body, ": ".join(about))


def _variables(part: Part) -> list[str]:
    """What steps read, beyond those that are the same for every recipe."""
    plan = part.plan
    code = [step.text for step in steps.steps_of(plan)]
    variables = {
        "VERSION": quote(str(plan.version)),
        "LICENSEDIR": f'"$PREFIX/share/licenses/{part.name}"',
    }
    lines = steps.mentioned(variables, code)
    for name, source in plan.extras.items():
        if name == BAZEL_SOURCE and part.keys.bazel == "bootstrap":
            continue
        if source.kind in ("archive", "git"):
            lines += [
                f'{name}="$_scratch/sources/{part.name}/{name}"',
                _unpack(source, f'"${name}"'),
            ]
        else:
            lines += [f"{name}={locate(source)}"]
    return lines


def _unpack(source: Source, folder: str) -> str:
    if source.kind == "git":
        return f"_check_out {locate(source)} {quote(source.tag or '')} {folder}"
    if source.kind == "archive":
        return f"_unpack {locate(source)} {source.strip} {folder}"
    return f"_copy {locate(source)} {folder}"


def _bazel(part: Part) -> list[str]:
    plan, keys, version = part.plan, part.keys, quote(part.scope.keys.bazel.version)
    if not part.runs_bazel:
        return []
    if keys.bazel == "bootstrap":
        source = plan.extras[BAZEL_SOURCE]
        lines = [f"_bootstrap_bazel {version} {keys.jdk} {locate(source)} {source.strip}"]
    elif plan.bazel:
        lines = [f"_use_bazel_binary {locate(plan.bazel)}"]
    elif keys.bazel == "bazelisk":
        lines = [f"_use_bazelisk {version}"]
    else:
        lines = ["_use_bazel bazel"]
    if flags := [quote(f"--config={config}") for config in keys.macos_configs]:
        lines += ["if _on_macos; then", *bash.indent(bash.array("_bazel_flags+=", flags)), "fi"]
    return lines


def _run(part: Part, run: Run) -> list[str]:
    keys, source = run.scope.keys, part.plan.source
    tree = f'"$TREES/{"-".join(filter(None, [part.name, run.name]))}"'
    if part.keys.in_place:
        lines = [f"_link {locate(source)} {tree}", f"cd {tree}"]
    else:
        lines = [_unpack(source, tree), f"cd {tree}"]
    lines += [line for action in steps.prepare_actions(run, locate) for line in action]
    chooses_bazel = keys.bazel.targets and (keys.bazel.version or keys.script.bazel != "bazelisk")
    if chooses_bazel and not part.keys.in_place:
        lines += ["rm -f .bazelversion"]
    lines += ["_install_wheels"] * part.keys.needs_wheels
    if any("FLAGS" in step.text for step in steps.steps_of(part.plan)):
        lines += bash.array("FLAGS=", [quote(flag) for flag in keys.script.flags])
    return lines + steps.exports(keys.env, keys.tunable) + steps.build_lines(run)


def _wheel(part: Part) -> list[str]:
    if not (pattern := part.keys.wheel):
        return []
    glob = "*".join(piece and quote(piece) for piece in pattern.split("*"))
    retag = [f'_retag "$STAGE"/wheel/{glob}'] * part.keys.retag
    return [*retag, f'_keep_wheel "$STAGE"/wheel/{glob}']
