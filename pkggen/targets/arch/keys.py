"""A layer's common keys are a PKGBUILD's already, so this target has no table of its own."""

from pkggen.plan.targets import BY_MACHINE, TargetKeys

KEYS = TargetKeys(
    takes_any_machine=True,
    by_machine=(*BY_MACHINE, "source", "prefix"),
    has_clones=True,
    takes_pkgbuild_keys=True,
)
