"""From the remedies that findings carry to entries of new layers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from pkggen.checks.choices import without
from pkggen.checks.finding import Finding
from pkggen.checks.remedy import AddPackage, DropVariable, DropWord, TakeBazel
from pkggen.editing.toml_text import literal
from pkggen.plan.output import Plan
from pkggen.release.fix.changes import Entry, for_this_series, from_now
from pkggen.release.fix.earlier import Earlier


@dataclass(frozen=True)
class LayerFix:
    entry: Entry
    what: str  # It follows "fixed:", or "could not".


def layer_fixes(
    plan: Plan, findings: Sequence[Finding], unsettled: str, earlier: Earlier
) -> Iterator[LayerFix]:
    """`unsettled` is the text of the patches and edits that fail, which may remove a finding."""
    sure = [f for f in findings if _is_sure(f, plan, unsettled, earlier)]
    drops = [finding.remedy for finding in sure if isinstance(finding.remedy, DropWord)]
    for finding in sure:
        variants = "" if len(finding.variants) == len(plan.variants) else "|".join(finding.variants)
        match finding.remedy:
            case AddPackage(key, name, split):
                entry = Entry(plan.output, from_now(plan, None, variants, split), key, [name])
                yield LayerFix(entry, f"add {name} to {key}")
            case TakeBazel(version, origin):
                terms = for_this_series(plan, origin, variants)
                entry = Entry(plan.output, terms, "bazel.version", version)
                yield LayerFix(entry, f"take Bazel {version}")
            case DropWord(variable, value, word, origin):
                gone = {d.word for d in drops if (d.variable, d.origin) == (variable, origin)}
                terms, kept = for_this_series(plan, origin, variants), without(value, gone)
                entry = Entry(plan.output, terms, f"env.{variable}", literal(kept))
                yield LayerFix(entry, f"drop {word} from {variable}")
            case DropVariable(name, origin):
                entry = Entry(plan.output, from_now(plan, origin, variants), "remove.env", [name])
                yield LayerFix(entry, f"drop {name}, which the tree no longer reads")


def _is_sure(finding: Finding, plan: Plan, unsettled: str, earlier: Earlier) -> bool:
    subject = ".bazelversion" if isinstance(finding.remedy, TakeBazel) else finding.subject
    if is_named_in(subject, unsettled):
        return False
    match finding.remedy:
        case DropVariable(variable) | DropWord(variable, looks_misspelt=True):
            return earlier.was_sound(finding, variable, plan)
    return finding.remedy is not None


def is_named_in(subject: str, text: str) -> bool:
    spelled = "[-_]".join(map(re.escape, re.split("[-_]", subject)))
    return bool(re.search(rf"(?i)(?<!\w){spelled}(?!\w)", text))
