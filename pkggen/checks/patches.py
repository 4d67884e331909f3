"""A run's patches and edits, each tried on the result of those before it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from pkggen.bash.writing import quote
from pkggen.checks.case import Case, quoted
from pkggen.checks.edits import BadPattern, edited, how_to_mend
from pkggen.checks.finding import Finding, Result, Severity, Unchecked, Verdict
from pkggen.checks.readers.patch import BINARY_FIX, Trial, files_of, try_patch
from pkggen.checks.tree import MAX_FILE, Tree
from pkggen.errors import PkggenError
from pkggen.plan.actions import Edit, Patch
from pkggen.plan.origin import Origin
from pkggen.sources.content import patch_text
from pkggen.sources.faults import BadContent
from pkggen.sources.fetch import Fetched, Unavailable
from pkggen.sources.network import MIB

_SHOWN = 6  # lines of detail

Downloads = Mapping[str, Fetched | PkggenError]


@dataclass(frozen=True)
class Prepared:
    tree: Tree
    results: tuple[Result, ...] = ()
    left_out: tuple[str, ...] = ()  # patches whose changes the tree lacks
    # False once a patch was not tried, as it may make later ones fit. A missing file is an error.
    is_certain: bool = True
    unpatched: frozenset[str] = frozenset()  # the files of the patches that failed


def prepare(case: Case, tree: Tree, downloads: Downloads) -> Prepared:
    state = Prepared(tree)
    actions: list[Patch | Edit] = [*case.run.patches, *case.run.edits]
    for done, action in enumerate(actions, 1):
        # Variants mostly start alike, and share that work.
        key = (case.plan.version, *actions[:done])
        if not isinstance(known := tree.memo.get(key), Prepared):
            if isinstance(action, Patch):
                known = _patch(case, state, action, downloads)
            else:
                known = _edit(case, state, action)
        state = tree.memo[key] = known
    return state


def unusable(case: Case, downloads: Downloads) -> Iterator[Result]:
    """The patches that no tree could tell us about."""
    for patch in case.variant.patches:
        name, error = patch.label, downloads.get(patch.source.key)
        if isinstance(error, Unavailable):
            message = f"{name} was not tried: {error.message}"
            fix = error.fix or "check its URL"
            yield Finding("patch", "warning", name, str(patch.origin), message, fix)
        elif isinstance(error, PkggenError):
            yield Finding("source", "error", name, str(patch.origin), error.message, error.fix)
        elif patch.placement.stage == "package" and not patch.source.is_missing:
            yield Unchecked("patch", f"{name} is for installed files, which only a build makes")


def _patch(case: Case, state: Prepared, patch: Patch, downloads: Downloads) -> Prepared:
    name, file = patch.label, file_of(patch, downloads)
    results: list[Result] = []
    try:
        trial = try_on(state.tree, patch, file) if file else Trial("not tried")
    except PkggenError as error:
        trial = Trial("not tried")
        message, fix = f"{name} was not tried: {error.message}", error.fix or "try it by hand"
        results.append(Finding("patch", "warning", name, str(patch.origin), message, fix))
    unpatched = state.unpatched
    if file and trial.outcome == "fails":
        unpatched |= files_touched(patch, file)
    elif file and trial.outcome == "already applied":
        is_unpatched = bool(unpatched & files_touched(patch, file))
        if is_unpatched or not state.is_certain:
            trial = Trial("fails", doubt="it may only undo a patch that was left out")
    if patch.placement.copy_to and file:
        results.append(Unchecked("patch", f"{name} is only copied, for the build to apply"))
    else:
        version, retire = str(case.plan.version), _retire(case, patch)
        rebase = f"rebase it with `pkggen patch edit {quote(name)}`"
        found = explain(trial, name, patch.origin, version, retire, _after(state), rebase)
        results += [Verdict(name, trial.outcome), *(_tempered(each, state) for each in found)]
    left_out = state.left_out
    if trial.outcome in ("fails", "not tried"):
        left_out += (name,)
    is_certain = state.is_certain and (trial.outcome != "not tried" or patch.source.is_missing)
    tree = state.tree.changed(trial.changes)
    return Prepared(tree, (*state.results, *results), left_out, is_certain, unpatched)


def _tempered(finding: Finding, state: Prepared) -> Finding:
    return finding if state.is_certain else replace(finding, severity="warning")


def file_of(patch: Patch, downloads: Downloads) -> Path | None:
    got = downloads.get(patch.source.key)
    return got.path if isinstance(got, Fetched) else patch.source.path


def text_of(patch: Patch, file: Path) -> bytes:
    try:
        if file.stat().st_size <= MAX_FILE:
            return patch_text(file, patch.source)
    except BadContent as error:
        raise PkggenError(str(error), "supply it as plain text") from None
    raise PkggenError(f"it is over the limit of {MAX_FILE // MIB} MiB")


def files_touched(patch: Patch, file: Path) -> set[str]:
    paths = files_of(text_of(patch, file), patch.placement.strip, patch.placement.dir or "")
    return paths - {".", "null", "dev/null", "/dev/null"}


def try_on(tree: Tree, patch: Patch, file: Path) -> Trial:
    if patch.placement.copy_to:
        return Trial("applies", changes={patch.placement.copy_to: file.read_bytes()})
    folder = (patch.placement.dir or "").rstrip("/")
    real = tree.resolve(folder)
    if real is None or not tree.holds(real):
        return Trial("fails", (f"the tree has no folder {folder}",))
    return try_patch(tree, text_of(patch, file), patch.placement.strip, real)


def explain(
    trial: Trial,
    name: str,
    origin: Origin,
    version: str,
    retire: str,
    notes: Sequence[str] = (),
    rebase: str = "rebase it",
) -> Iterator[Finding]:
    """`retire` says how to be rid of the patch, and the `notes` follow a failure's details."""
    details = list(trial.details[:_SHOWN])
    if len(trial.details) > _SHOWN:
        details.append(f"and {len(trial.details) - _SHOWN} more")
    severity: Severity = "error"
    if trial.outcome == "already applied":
        head, fix = f"{name} is already applied in {version}", retire
    elif trial.outcome == "fails":
        head = f"{name} does not apply to {version}"
        fix = trial.fix or f"{rebase}\nonly if you find that {version} has no need of it, {retire}"
        if trial.doubt:
            details.append(f"it comes off in reverse, but {trial.doubt}")
        details += notes
    elif trial.outcome == "applies with fuzz":
        head, fix = f"{name} applies with fuzz", "see that it lands where it should, and refresh it"
        severity = "warning"
    elif trial.skipped:
        head, fix = f"{name} says that binary files differ, and leaves them so", BINARY_FIX
        severity, details = "warning", list(trial.skipped[:_SHOWN])
    else:
        return
    yield Finding("patch", severity, name, str(origin), "\n".join([head, *details]), fix)


def _retire(case: Case, patch: Patch) -> str:
    when = f"{patch.origin.when} <{case.plan.version.numbers}".strip()
    fix = f"retire it, in a layer with when = {quoted(when)}"
    if patch.origin.is_bundled:
        return f"{fix}\nor {case.drop(patch.origin, 'patches', patch.handle)}"
    return fix


def _after(state: Prepared) -> list[str]:
    return [f"it was tried without {', '.join(state.left_out)}"] if state.left_out else []


def _edit(case: Case, state: Prepared, edit: Edit) -> Prepared:
    file, sought = edit.file, edit.find
    drop = case.drop(edit.origin, "edits", sought)
    try:
        content = state.tree.read(file)
        if content is None:
            message = f"the tree has no {file} to edit{state.tree.moved(file)}"
            fix = f"correct the path, or {drop}"
        elif (result := edited(content, edit)) is not None:
            return replace(state, tree=state.tree.changed({file: result}))
        else:
            verb = "has no match for" if edit.is_pattern else "does not contain"
            message, fix = f"{file} {verb} {quoted(sought)}", how_to_mend(content, edit, drop)
    except BadPattern as error:
        message, fix = f"{quoted(sought)} is refused by {error}", f"correct it, or {drop}"
    except PkggenError as error:
        return replace(state, results=(*state.results, Unchecked("edit", error.message)))
    message = "\n".join([message, *_after(state)])
    finding = Finding("edit", "error", file, str(edit.origin), message, fix)
    return replace(state, results=(*state.results, _tempered(finding, state)))
