"""The command that opens the review page."""

from typing import Annotated

import typer

from mien.cli.common import Settings, say


def review(
    context: typer.Context,
    port: Annotated[
        int,
        typer.Option(
            min=0, max=65535, metavar="N", show_default=False, help="By default a free one."
        ),
    ] = 0,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
) -> None:
    """Name people, correct faces and find photos in your browser.

    Example: mien review
    """
    from mien.web import serve

    def announce(address: str) -> None:
        print(address, flush=True)
        say("The page is at this address, on this computer only. Ctrl-C ends it.")

    settings: Settings = context.obj
    serve(
        settings.library,
        port=port,
        browser=not no_browser,
        ready=announce,
        model=settings.model,
        models=settings.models,
    )


COMMANDS = [review]
