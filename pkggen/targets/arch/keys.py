"""A layer's common keys are a PKGBUILD's already, so this target has no table of its own."""

from pkggen.plan.targets import TargetKeys

KEYS = TargetKeys(takes_any_machine=True, has_clones=True, takes_pkgbuild_keys=True)
