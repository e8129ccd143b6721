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
    host: Annotated[
        str, Option("--host", metavar="ADDRESS", help="0.0.0.0 lets other machines in, and needs FACEHULL_TOKEN.")
    ] = "127.0.0.1",
    port: Annotated[int, Option("--port", min=0, max=65535, metavar="PORT", help="0 takes any free port.")] = 8137,
    max_upload: Annotated[
        int, Option("--max-upload", min=1, metavar="MB", help="The largest request, in megabytes.")
    ] = 4000,
    allow_host: Annotated[
        list[str] | None,
        Option("--allow-host", metavar="NAME[:PORT]", help="Another name that it is called by. May be repeated."),
    ] = None,
    tls_cert: Annotated[Path | None, Option("--tls-cert", metavar="FILE", help="A certificate, for HTTPS.")] = None,
    tls_key: Annotated[Path | None, Option("--tls-key", metavar="FILE", help="The certificate's private key.")] = None,
) -> None:
    """Start the web app and its REST API, by default for this machine only."""
    for module in ("fastapi", "uvicorn", "python_multipart"):
        require(module, "web")
    from facehull.web.server import Listening, Server

    with facehull.Gallery(call.gallery, **call.options) as known:
        server = Server(known, folder, Listening(host, port, allow_host or (), tls_cert, tls_key), max_upload * 10**6)
        with showing_progress() as progress:
            server.prepare(progress)
        print(server.link, flush=True)
        how = "with ?token= and your FACEHULL_TOKEN after it" if server.is_service else "which holds the access token"
        say(f"Serving {known.path}. Open the link above, {how}; Ctrl+C stops.")
        server.run()
