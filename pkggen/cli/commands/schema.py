import click
import msgspec

from pkggen.cli.report import echo_json
from pkggen.recipe.keys.top import RecipeFile


@click.command("schema")
def command() -> None:
    """Print the JSON Schema of recipes, for editors.

    Editors that use Taplo read it when a file starts with "#:schema PATH".

    \b
    Example:
      pkggen schema >recipe.schema.json
    """
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "pkggen recipe"}
    echo_json(dialect | msgspec.json.schema(RecipeFile))
