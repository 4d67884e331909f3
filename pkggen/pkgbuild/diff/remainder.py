"""Differences in all that belongs to no field, tree or package. Most of it is compared as text."""

from collections.abc import Iterator

from pkggen.bash.complaints import complaint_about
from pkggen.bash.tokens import one_line
from pkggen.bash.values import is_known, spelled
from pkggen.pkgbuild.diff.commands import Commands, Describer, Item
from pkggen.pkgbuild.diff.difference import Difference, Pair, Topic, changed, listed
from pkggen.pkgbuild.diff.sequences import compare
from pkggen.pkgbuild.fields import ATTRIBUTES, RELATIONS, is_field, is_read_by_makepkg
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.operations import Interpreter
from pkggen.pkgbuild.reading import Reading, RunName
from pkggen.pkgbuild.trees import Tree, top_of
from pkggen.plan.source import Archive
from pkggen.trace import arguments, usage
from pkggen.trace.usage import Pipe

_MAIN = "the main source"
# With these, a copy of a folder is whole.
_USUAL_OPTIONS = {*"arRfpv", "--archive", "--recursive", "--reflink", "--force", "--preserve"}
_OF_PACKAGES = (*RELATIONS, *ATTRIBUTES)
_RECURSIVE = {*"arR", "--archive", "--recursive"}


def of_the_rest(pair: Pair) -> Iterator[Difference]:
    old, new = pair.old, pair.new
    if _is_invalid(old.pkgbuild) or _is_invalid(new.pkgbuild):
        yield from compare(_lines(old.pkgbuild), _lines(new.pkgbuild))
        return
    yield from compare(_other_commands(pair, old), _other_commands(pair, new))
    yield from compare(_unfollowed(pair, old.pkgbuild), _unfollowed(pair, new.pkgbuild))
    yield from listed("commands", "", _functions(old.pkgbuild), _functions(new.pkgbuild))
    before, after = _variables(pair, old.pkgbuild), _variables(pair, new.pkgbuild)
    for topic, name in {**before, **after}:
        yield from changed(topic, name, before.get((topic, name)), after.get((topic, name)))


def of_the_tree(pair: Pair, old: RunName, new: RunName) -> Iterator[Difference]:
    """Its name does not count, but what it is made from does."""
    before = _made_from(pair.old, pair.old.runs[old].tree)
    after = _made_from(pair.new, pair.new.runs[new].tree)
    if not (before and after):
        return
    # Only its content would tell which folder an archive unpacks to.
    for one, other, reading in ((before, after, pair.new), (after, before, pair.old)):
        if (
            one == _MAIN
            and isinstance(reading.trace.main, Archive)
            and other not in reading.sources
        ):
            return
    yield from changed("commands", "tree", pair.unversioned(before), pair.unversioned(after))


def _made_from(reading: Reading, tree: Tree) -> str:
    if not tree.names:
        return ""
    name = tree.names[-1]
    for pipe, copy in reading.trees.copies.items():
        if copy.new == name and (unpacked := arguments.extraction(pipe[0])):
            name = top_of(unpacked.archive) or unpacked.archive
    main = reading.trace.main
    return _MAIN if main and main.name == name else name


def _is_invalid(pkgbuild: Pkgbuild) -> bool:
    """What bash itself cannot read was not understood either."""
    return complaint_about(pkgbuild.text) is not None


def _lines(pkgbuild: Pkgbuild) -> Commands:
    lines = [line.strip() for line in pkgbuild.text.split("\n") if line.strip()]
    return Commands([Item("commands", "", line, line) for line in lines])


def _other_commands(pair: Pair, reading: Reading) -> Commands:
    """Every command that no run and no package has."""
    pkgbuild, trees = reading.pkgbuild, reading.trees
    taken = {pipe for work in reading.runs.values() for pipe in work.tree.pipes}
    taken.update(pipe for pipe in (*trees.copies, *trees.preparing) if _is_usual(pipe))
    of_packages = {f"package_{name}" for name in reading.packages}
    pipes = usage.pipes(call for call in pkgbuild.calls if call.phase not in of_packages)
    describer = Describer(pair, reading, Interpreter(pkgbuild, reading.sources, Tree(()), None))
    return Commands(describer.items(pipe for pipe in pipes if pipe not in taken))


def _is_usual(pipe: Pipe) -> bool:
    """Whether a command that makes a tree does so in a way that gives just the same files."""
    call = pipe[0]
    if call.conditions or call.may_fail or call.assignments or call.written:
        return False
    if unpacked := arguments.extraction(call):
        return unpacked.strip == 1
    options = arguments.options_of(call)
    is_whole = call.program not in ("cp", "rsync", "rm") or bool(options & _RECURSIVE)
    return is_whole and options <= _USUAL_OPTIONS


def _unfollowed(pair: Pair, pkgbuild: Pkgbuild) -> Commands:
    """Each statement's text, and that of every variable and function that it may use."""
    items, said = [], set()
    for each in pkgbuild.unfollowed:
        function = each.phase.partition("_")[0]
        topic: Topic = "install" if function == "package" else "commands"
        text = one_line(each.statement.text)
        if each.conditions:
            text = f"if {' && '.join(each.conditions)}; then {text}; fi"
        for need in each.needs:
            need = pair.unversioned(one_line(need))
            if (need, text) not in said:
                said.add((need, text))
                items.append(Item(topic, "", need, f"{need}, for {text}", frozenset()))
        items.append(Item(topic, "", text, f"{function}(): {text}"))
    return Commands(items)


def _functions(pkgbuild: Pkgbuild) -> dict[str, str]:
    """Those that were not followed, and that something may call all the same."""
    words = {word for call in pkgbuild.calls for word in call.argv}
    may_call_any = pkgbuild.is_lost or not is_known(*(call.argv[0] for call in pkgbuild.calls))
    has_known_names = is_known(*pkgbuild.written.all("pkgname")) and pkgbuild.is_complete
    found = {}
    for name, function in pkgbuild.functions.items():
        if name in pkgbuild.entered and name not in ("pkgver", "verify"):
            continue
        if name.startswith("package_") and has_known_names:
            continue  # makepkg calls it only for a package of that name.
        # One with another name may take the place of one of makepkg's own, or of a program.
        if may_call_any or name in words or not name.startswith("_"):
            text = one_line(function.text)
            found[text] = text
    return found


def _variables(pair: Pair, pkgbuild: Pkgbuild) -> dict[tuple[Topic, str], str]:
    """Those that are no fields, and that anything but the PKGBUILD's own commands may read."""
    found: dict[tuple[Topic, str], list[str]] = {}
    exported = set()
    seen: set[tuple[str, str | None]] = set()
    for call in pkgbuild.calls:
        if usage.is_export(call):
            exported.add((call.phase, usage.exported_name(call)))
        elif not (usage.is_message((call,)) or arguments.files_named(call) is not None):
            seen.update(call.env.items())
            seen.update((name, None) for name in call.unset)
    for phase, variables in pkgbuild.variables.items():
        for name, value in variables.items():
            text = pair.unversioned(" ".join(map(spelled, value))) if value else "(unset)"
            if (phase, name) in exported:
                # What a function exports shows in the commands that see it.
                if not phase or (name, next(iter(value), None)) not in seen:
                    found.setdefault(("environment", name), []).append(text)
            elif _matters(name, phase, pkgbuild):
                found.setdefault(("metadata", name), []).append(text)
    return {key: ", then ".join(dict.fromkeys(texts)) for key, texts in found.items()}


def _matters(name: str, phase: str, pkgbuild: Pkgbuild) -> bool:
    if is_field(name):
        # Fields are compared one by one, but a function may set one that no package has.
        is_of_a_package = phase.startswith("package_") and name.partition("_")[0] in _OF_PACKAGES
        return bool(phase) and not is_of_a_package
    if is_read_by_makepkg(name):
        return True
    if name == "@":
        return False
    if pkgbuild.is_lost:
        return not phase  # In the functions, every statement after that is compared as text.
    return not (name.startswith("_") or name in pkgbuild.read)
