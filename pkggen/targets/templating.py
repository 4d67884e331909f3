"""Rendering templates. They hold layout only: values reach them already quoted."""

import traceback
from collections.abc import Mapping
from pathlib import Path

import jinja2
from jinja2.sandbox import SandboxedEnvironment

from pkggen import bundled
from pkggen.errors import PkggenError
from pkggen.tomlfile import read_text


def render_template(name: str, values: Mapping[str, object], folder: Path | None = None) -> str:
    """`folder` is a workspace's templates/, whose files take the place of the bundled ones."""
    environment = _environment(folder) if folder and folder.is_dir() else _BUNDLED
    try:
        return environment.get_template(name).render(values)
    except (jinja2.TemplateError, TypeError, ValueError, ArithmeticError, RecursionError) as error:
        frames = traceback.extract_tb(error.__traceback__)
        own = [f for f in frames if folder and Path(f.filename).is_relative_to(folder)]
        if not (folder and own):
            raise
        file = Path(own[-1].filename).relative_to(folder.parent)
        problem = f"there is no {error}" if isinstance(error, jinja2.TemplateNotFound) else error
        raise PkggenError(
            f"{file}, line {own[-1].lineno}: {problem}",
            f"correct it, or delete it to use {bundled.TEMPLATES / name}",
        ) from error


def _environment(folder: Path | None) -> jinja2.Environment:
    def load(name: str) -> tuple[str, str, None] | None:
        # A workspace's templates/arch/PKGBUILD.j2 may also be plain templates/PKGBUILD.j2.
        own = [folder / name, folder / Path(name).name] if folder else []
        path = next(filter(Path.is_file, own), bundled.TEMPLATES / name)
        if ".." in Path(name).parts or name.startswith("/") or not path.is_file():
            return None
        return read_text(path, f"templates/{name}"), str(path), None

    # A clone's templates are somebody else's work, and `render` must run none of it.
    return SandboxedEnvironment(
        loader=jinja2.FunctionLoader(load),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        optimized=False,  # A template is filled once or twice, so that would only cost time.
        # The usual {# would also open in bash's ${#array[@]}.
        comment_start_string="{##",
        comment_end_string="##}",
    )


_BUNDLED = _environment(None)  # It keeps what it has compiled, for the next output.
