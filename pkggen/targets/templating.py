"""The Jinja environment. Templates hold layout only: values reach them already quoted."""

from functools import cache

import jinja2

from pkggen import bundled


@cache
def _environment() -> jinja2.Environment:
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


def fill_template(template: str, /, **values: object) -> str:
    return _environment().get_template(template).render(values)
