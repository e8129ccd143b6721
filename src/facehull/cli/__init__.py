"""The command line: arguments, words and exit codes. Commands import what they need, so that `--help` is quick."""

import atexit
import gc
import io
import os
import signal
import sys
import warnings

import typer

from facehull import __version__
from facehull.cli import correcting, finding, library, managing, recognising, research, serving, taking_away
from facehull.cli.output import FAILED, say
from facehull.errors import FacehullError, FallbackWarning, LicenceWarning, cause_of

app = typer.Typer(
    help='Face recognition for photos, sets of photos and video. It says "unknown" when it should.',
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for module in (library, finding, recognising, taking_away, correcting, managing, research, serving):
    app.add_typer(module.commands)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"facehull {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: bool = typer.Option(False, "--version", callback=_print_version, is_eager=True, help="Show the version."),
) -> None:
    pass


def main() -> None:
    _prepare_process()
    try:
        sys.exit(app(prog_name="facehull"))
    except FacehullError as error:
        cause = str(error)
    except OSError as error:
        cause = f"{error.filename}: {cause_of(error)}" if error.filename else cause_of(error)
    except MemoryError:
        cause = "out of memory; try fewer --jobs, or less input at a time"
    except Exception as error:  # Python's own exit code, 1, would read as a verdict of `verify`.
        if os.environ.get("FACEHULL_DEBUG"):
            raise
        cause = f"internal error ({type(error).__name__}: {cause_of(error)}); FACEHULL_DEBUG=1 shows where"
    say(f"facehull: {cause}")
    sys.exit(FAILED)


def _prepare_process() -> None:
    """Settings that belong to a whole process, and that the library therefore leaves alone."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Windows gives a pipe a code page that lacks most letters. A terminal knows what it can show.
            stream.reconfigure(encoding=None if stream.isatty() else "utf-8", errors="backslashreplace")
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))  # So that half-written files are removed.
    # facehull keeps the cores busy itself, and idle library threads that spin would take time from it.
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "12")
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    sys.modules.setdefault("openvino.tools.ovc", None)  # type: ignore[arg-type]  # Its model converter, slow to import.
    atexit.register(gc.freeze)  # Collecting garbage at the end would take a tenth of a short command.
    warnings.simplefilter("ignore")
    warnings.simplefilter("default", FallbackWarning)
    warnings.simplefilter("once", LicenceWarning)
    warnings.showwarning = lambda message, *_, **__: say(f"facehull: {message}")
