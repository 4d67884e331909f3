"""Saying whether the files that are being published are those that were last built."""

from collections.abc import Sequence

from pkggen.build.manifest import Manifest
from pkggen.plan.output import Plan
from pkggen.targets.output import build_checksum


def build_report(plan: Plan, manifest: Manifest) -> str:
    built = plan.only(manifest.variants)
    left = [variant.name for variant in plan.variants if variant not in built.variants]
    return report_on(manifest, build_checksum(built) if built.variants else None, left)


def report_on(manifest: Manifest, checksum: str | None, left: Sequence[str] = ()) -> str:
    """`checksum` is that of the files now, and `left` are the variants that were not built."""
    advice = "`pkggen build --chroot` tries them as their users will"
    if not manifest.version:
        return f"these files have not been built here; {advice}"
    if manifest.local:
        options = " and ".join(f"--{name}" for name in manifest.local)
        return f"these files have not been built here, as the last build used {options}; {advice}"
    if manifest.checksum != checksum:
        last = f"{manifest.version}-{manifest.release}"
        return f"these files have changed since {last} was built here; {advice}"
    text = f"exactly these files were built {'in a clean root' if manifest.chroot else 'here'}"
    text += ", and verified" if manifest.verify else ", but not verified"
    if skipped := sum(result.get("status") == "not run" for result in manifest.verify):
        text += f", but for {skipped} of the checks, which this machine cannot run"
    if left:
        text += f"; that build left out {', '.join(left)}"
    return text
