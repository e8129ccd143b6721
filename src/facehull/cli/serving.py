"""serve."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

import facehull
from facehull.cli import options as o
from facehull.cli.output import say, showing_progress
from facehull.extras import require

commands = Typer()


@commands.command()
@o.taking(*(name for name in o.RECOGNISING if name != "aligned"))
def serve(
    call: o.Call,
    folder: Annotated[
        Path | None, Argument(metavar="[FOLDER]", help="Photos and clips to take into the library.", show_default=False)
    ] = None,
    port: Annotated[int, Option("--port", min=0, max=65535, metavar="PORT", help="0 takes any free port.")] = 8137,
    max_upload: Annotated[
        int, Option("--max-upload", min=1, metavar="MB", help="The largest request, in megabytes.")
    ] = 4000,
) -> None:
    """Start the web app and its REST API, on this machine only."""
    for module in ("fastapi", "uvicorn", "python_multipart"):
        require(module, "web")
    from facehull.web.server import Server

    with facehull.Gallery(call.gallery, **call.options) as known:
        server = Server(known, folder, port, max_upload * 10**6)
        with showing_progress() as progress:
            server.prepare(progress)
        print(server.link, flush=True)
        say(f"Serving {known.path}. Open the link above, which holds the access token; Ctrl+C stops.")
        server.run()
