"""Saying whether the files that are being published are those that were last built."""

from pkggen.build.manifest import Manifest
from pkggen.plan.output import Plan
from pkggen.targets.output import build_checksum


def build_report(plan: Plan, manifest: Manifest) -> str:
    advice = "`pkggen build --chroot` tries them as their users will"
    if not manifest.version:
        return f"these files have not been built here; {advice}"
    built = plan.only(manifest.variants)
    if manifest.local:
        options = " and ".join(f"--{name}" for name in manifest.local)
        return f"these files have not been built here, as the last build used {options}; {advice}"
    if not built.variants or manifest.checksum != build_checksum(built):
        last = f"{manifest.version}-{manifest.release}"
        return f"these files have changed since {last} was built here; {advice}"
    text = f"exactly these files were built {'in a clean root' if manifest.chroot else 'here'}"
    text += ", and verified" if manifest.verify else ", but not verified"
    if skipped := sum(result.get("status") == "not run" for result in manifest.verify):
        text += f", but for {skipped} of the checks, which this machine cannot run"
    if left := [variant.name for variant in plan.variants if variant not in built.variants]:
        text += f"; that build left out {', '.join(left)}"
    return text
