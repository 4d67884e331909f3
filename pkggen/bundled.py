"""Where the recipes, locks and templates that ship with pkggen are."""

from pathlib import Path

_PACKAGE = Path(__file__).parent
# A wheel has the data inside the package; a checkout has it beside the package.
_ROOT = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

VARIANTS = _ROOT / "variants"
CHECKSUMS = _ROOT / "checksums"
EXAMPLES = _ROOT / "examples"
TEMPLATES = _ROOT / "templates"
