"""Copying a clone's people, variants, install scripts, backup files, signing keys and the like."""

from pathlib import Path

from pkggen.aur.adopt.selection import Axes, package_words, selecting
from pkggen.aur.adopt.settings import Section, Settings, is_valid, is_valid_layer
from pkggen.bash.values import is_literal, shown
from pkggen.editing.git import Git
from pkggen.editing.toml_text import literal
from pkggen.pkgbuild.following import Pkgbuild
from pkggen.pkgbuild.people import people
from pkggen.pkgbuild.srcinfo import SrcInfo
from pkggen.plan.output import Plan
from pkggen.targets.arch.lint import is_entry

_FILES = ("install", "changelog")


def copy_people(pkgbuild: Pkgbuild, plan: Plan, settings: Settings) -> None:
    maintainers, contributors = people(pkgbuild.text)
    pairs = {
        "maintainers": (maintainers, plan.maintainers),
        "contributors": (contributors, plan.contributors),
    }
    for key, (theirs, ours) in pairs.items():
        if theirs and theirs != ours:
            settings.top[key] = list(theirs)
            names = [person.partition(" <")[0] for person in theirs]
            settings.report.kept.append(f"{key}: {', '.join(names)}")


def copy_variants(pkgbuild: Pkgbuild, plan: Plan, settings: Settings) -> Plan:
    """Give the plan with only the variants that the clone builds."""
    built, others = [], []
    for variant in plan.variants:
        if any(package.name in pkgbuild.info.packages for package in variant.packages):
            built.append(variant.name)
        else:
            others.append(variant.name)
    if not (built and others):
        return plan
    settings.top["without"] = others
    settings.report.kept.append(f"variants left out: {', '.join(others)}")
    return plan.only(built)


def copy_other_files(pkgbuild: Pkgbuild, known: list[str], settings: Settings) -> None:
    """`known` are the files and folders that the package has in any case."""
    downloads = {source.name for source in pkgbuild.info.sources(pkgbuild.machine) if source.url}
    keep = []
    for name in Git(settings.draft.root).tracked():
        is_known = name in downloads or any(Path(name).is_relative_to(each) for each in known)
        if not is_known and name.isprintable() and is_valid({"keep": [name]}):
            keep.append(name)
    if keep:
        settings.top["keep"] = keep
        settings.report.kept.append(f"other tracked files: {', '.join(keep)}")


def copy_attributes(
    clone: SrcInfo, ours: SrcInfo, plan: Plan, axes: Axes, settings: Settings
) -> None:
    """`ours` is what the recipe gives at the clone's version."""
    for key in (*_FILES, "backup", "groups"):
        for entry, packages in _beyond(clone, ours, key).items():
            if fault := _fault(key, entry, settings.draft.root):
                settings.report.to_decide.append(f'{key} has "{shown(entry)}", {fault}')
                continue
            for when in selecting(package_words(plan, axes), packages):
                layer = settings.layer(when, Section.METADATA)
                if key in _FILES:
                    layer[key] = literal(entry)
                else:
                    layer.setdefault(key, []).append(literal(entry))
            settings.report.kept.append(f"{key}: {entry}")


def _beyond(clone: SrcInfo, ours: SrcInfo, key: str) -> dict[str, list[str]]:
    """Each entry that the recipe lacks, with the packages that have it."""
    found: dict[str, list[str]] = {}
    for package in ours.packages:
        if package not in clone.packages:
            continue
        for entry in clone.all(key, package):
            if entry not in ours.all(key, package):
                found.setdefault(entry, []).append(package)
    return found


def _fault(key: str, entry: str, root: Path) -> str:
    keys = {key: entry if key in _FILES else [entry]}
    if not (is_literal(entry) and is_valid_layer(keys) and is_entry(key, entry)):
        return "which pkggen would refuse"
    if key in _FILES and not (root / entry).is_file():
        return "and there is no such file"
    return ""


def copy_keys(clone: SrcInfo, plan: Plan, settings: Settings) -> None:
    known = {key.fingerprint for key in plan.keys}
    for fingerprint in clone.all("validpgpkeys"):
        if fingerprint in known:
            continue
        if is_valid_layer({"validpgpkeys": [fingerprint]}):
            settings.layer("", Section.SOURCE).setdefault("validpgpkeys", []).append(fingerprint)
            settings.report.kept.append(f"validpgpkeys: {fingerprint}")
        else:
            fault = f'validpgpkeys has "{shown(fingerprint)}", which is not a fingerprint'
            settings.report.to_decide.append(fault)
