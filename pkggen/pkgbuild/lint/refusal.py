from dataclasses import dataclass

from pkggen.plan.origin import Origin


@dataclass(frozen=True)
class Refusal:
    key: str  # the variable or the function
    message: str
    fix: str
    origin: Origin
    is_certain: bool = True  # False if only some releases of makepkg 7.1 refuse it
