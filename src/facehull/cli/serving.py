"""serve."""

from contextlib import closing
from pathlib import Path

from facehull.cli import options as o
from facehull.cli.output import say
from facehull.extras import require

commands = o.Commands()


@commands.add(*(name for name in o.RECOGNISING if name != "aligned"))
def serve(
    call: o.Call,
    folder: Path | None = o.argument("[FOLDER]", "Photos and clips to take into the library."),
    host: str = o.option("--host ADDRESS", "0.0.0.0 lets other machines in, and needs FACEHULL_TOKEN.", "127.0.0.1"),
    port: int = o.option("--port PORT", "0 takes any free port.", 8137, min=0, max=65535),
    max_upload: int = o.option("--max-upload MB", "The largest request, in megabytes.", 4000, min=1),
    allow_host: list[str] | None = o.option(
        "--allow-host NAME[:PORT]", "Another name that it is called by. May be repeated."
    ),
    tls_cert: Path | None = o.option("--tls-cert FILE", "A certificate, for HTTPS."),
    tls_key: Path | None = o.option("--tls-key FILE", "The certificate's private key."),
    no_watch: bool = o.option("--no-watch", "Look for new files only at the start, and when asked to."),
) -> None:
    """Start the web app and its REST API, by default for this machine only."""
    for module in ("fastapi", "uvicorn", "python_multipart"):
        require(module, "web")
    from facehull.web.server import Listening, Server

    with call.open(progress=None) as known:
        server = Server(known, folder, Listening(host, port, allow_host or (), tls_cert, tls_key), max_upload * 10**6)
        with closing(call.progress):
            known.create(call.progress)  # Any trouble with the networks or the file is to show in the terminal.
        print(server.link, flush=True)
        how = "with ?token= and your FACEHULL_TOKEN after it" if server.is_service else "which holds the access token"
        say(f"Serving {known.path}. Open the link above, {how}; Ctrl+C stops.")
        server.run(watch=not no_watch)
