"""Filling templates. They hold layout only: values reach them already quoted."""

from functools import cache
from typing import TYPE_CHECKING

from pkggen import bundled

if TYPE_CHECKING:
    import jinja2


@cache
def _environment() -> "jinja2.Environment":
    import jinja2

    return jinja2.Environment(
        loader=jinja2.FileSystemLoader(bundled.TEMPLATES),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        # The usual {# would also open in bash's ${#array[@]}.
        comment_start_string="{##",
        comment_end_string="##}",
    )


def fill_blanks(template: str, /, **values: str) -> str:
    """For a template with only {names}. Importing Jinja would add a third to `render`'s time."""
    return (bundled.TEMPLATES / template).read_text(encoding="utf-8").format_map(values)


def fill_template(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
