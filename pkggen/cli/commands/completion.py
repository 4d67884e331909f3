import click
from click import shell_completion

_SHELLS = {
    "bash": shell_completion.BashComplete,
    "zsh": shell_completion.ZshComplete,
    "fish": shell_completion.FishComplete,
}


@click.command("completion")
@click.argument("shell", type=click.Choice(list(_SHELLS)))
@click.pass_context
def command(ctx: click.Context, shell: str) -> None:
    """Print the completion script for a shell.

    \b
    Examples:
      pkggen completion bash >~/.local/share/bash-completion/completions/pkggen
      pkggen completion zsh >"${fpath[1]}/_pkggen"
      pkggen completion fish >~/.config/fish/completions/pkggen.fish
    """
    click.echo(_SHELLS[shell](ctx.find_root().command, {}, "pkggen", "_PKGGEN_COMPLETE").source())
