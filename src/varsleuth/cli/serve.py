"""`varsleuth serve`."""

from contextlib import suppress
from pathlib import Path

import click

from varsleuth.cli import options


@click.command("serve")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    show_default=True,
    help="The port on 127.0.0.1, or 0 for any free one.",
)
@click.option(
    "--token",
    envvar="VARSLEUTH_TOKEN",
    show_envvar=True,
    help="What every request must carry. Default: a new random one.",
)
@click.option(
    "--runs",
    type=options.FOLDER,
    multiple=True,
    metavar="DIR",
    help="A folder from `varsleuth train`, to show on the Models page.",
)
@options.data
def command(port: int, token: str | None, runs: tuple[Path, ...], pack: Path | None) -> None:
    """Run the web app, for this machine and for you alone."""
    from varsleuth.reference.pack import open_data
    from varsleuth.web.server import serve

    def announce(address: str) -> None:
        click.echo(f"Open {address}")
        click.echo("Keep the address to yourself. Ctrl+C stops the app and deletes its cases.")

    with suppress(KeyboardInterrupt):
        serve(open_data(pack), port, token, runs, announce)
