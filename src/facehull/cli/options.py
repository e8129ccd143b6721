"""Arguments and options that several commands share, each declared once."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import facehull
from facehull.cli.output import ProgressDisplay, Results
from facehull.networks import NETWORKS
from facehull.options import DESCRIPTORS

Paths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, clips or folders.")]
OptionalPaths = Annotated[list[str] | None, Argument(metavar="[PATH]...", help="Photos, clips or folders.")]
Name = Annotated[str, Argument(metavar="NAME")]
Faces = Annotated[list[int] | None, Option("--face", metavar="NUMBER", help="A face's number. May be repeated.")]
Groups = Annotated[list[int] | None, Option("--group", metavar="NUMBER", help="A group's number. May be repeated.")]
At = Annotated[float | None, Option("--at", metavar="SECONDS", help="In a clip: a moment at which the face is seen.")]
NoMemory = Annotated[bool, Option("--no-memory", help="Search the files afresh, and keep them out of the library.")]
Sidecars = Annotated[bool, Option("--xmp", help="Write the names into XMP sidecars beside the photos.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would happen, and change nothing.")]

_RESTRICTED = [name for name, network in NETWORKS.items() if network.restriction]
NETWORK_HELP = (
    f"{', '.join(NETWORKS)}, or a folder with an ONNX network of your own."
    f" {' and '.join(_RESTRICTED)} are for non-commercial research only."
)
_SHARED: dict[str, tuple[type, str, str]] = {
    "stranger_rate": (float, "SHARE", "The share of strangers that may get a name. Default: the gallery's."),
    "gallery": (Path, "FILE", "Default: FACEHULL_GALLERY, else facehull.db in your data folder."),
    "engine": (str, "neural|classic", "Default: the gallery's, else neural."),
    "descriptor": (
        str,
        "|".join(name for name in DESCRIPTORS if name not in _RESTRICTED),
        "Instead of the engine's own.",
    ),
    "method": (str, "hull|ranking|vote", "Default: the gallery's, else hull."),
    "model": (Path, "FILE", "A ranking model from `facehull train`."),
    "models": (Path, "DIR", "A folder with the networks' files. Default: FACEHULL_MODELS, else a download."),
    "network": (str, "NAME|DIR", NETWORK_HELP),
    "aligned": (bool, "", "The pictures are already face crops."),
    "jobs": (int, "N", "Threads to use. Default: one for each core."),
    "scheduler": (str, "ADDRESS", "Spread the work over your own Dask cluster."),
    "json": (bool, "", "Print JSON, one line a record."),
    "csv": (bool, "", "Print CSV that is safe to open in a spreadsheet."),
}
"""Each one's type, placeholder and help."""
GALLERY = ("gallery", "models")
"""Every command on a gallery takes these, needed or not, so that a script can pass the same to all."""
DESCRIBING = ("engine", "descriptor", "models", "network", "aligned", "jobs")
RECOGNISING = (*GALLERY, *DESCRIBING, "stranger_rate", "method", "model")
FORMATS = ("json", "csv")
Command = Callable[..., None]


@dataclass(frozen=True)
class Call:
    """The shared options that a command was given."""

    options: dict[str, Any]
    """Those that are keywords of the library."""
    gallery: Path | None
    as_json: bool
    as_csv: bool
    progress: ProgressDisplay

    @contextmanager
    def open(self, **replaced: Any) -> "Iterator[facehull.Gallery]":
        with closing(self.progress), facehull.Gallery(self.gallery, **self.options | replaced) as gallery:
            yield gallery

    def results(self, columns: Sequence[str]) -> Results:
        return Results(columns, self.as_json, self.as_csv)


class Commands(Typer):
    def add(self, *names: str) -> Callable[[Command], Command]:
        """Make a command with these shared options, which reach it as its first parameter, a `Call`."""

        def decorate(command: Command) -> Command:
            @wraps(command)
            def run(**given: Any) -> None:
                shared = {name: given.pop(name) for name in set(names)}
                gallery, as_json, as_csv = (shared.pop(name, None) for name in ("gallery", "json", "csv"))
                with closing(progress := ProgressDisplay()):
                    shared["progress"] = progress
                    command(Call(shared, gallery, bool(as_json), bool(as_csv), progress), **given)

            own = list(inspect.signature(command).parameters.values())[1:]
            parameters = own + [_parameter(name, *_SHARED[name]) for name in _SHARED if name in names]
            run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
            run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
            return self.command(command.__name__.rstrip("_"))(run)

        return decorate


def option(spelling: str, text: str, default: Any = None, **limits: Any) -> Any:
    """Spelled as in the manual: "--top N", or "--again" for a flag. With `...` as its default, it is required."""
    flags = [word for word in spelling.split() if word.startswith("-")]
    placeholder = spelling.split()[-1] if len(flags) < len(spelling.split()) else None
    return Option(default if placeholder else False, *flags, metavar=placeholder, help=text, **limits)


def argument(placeholder: str, text: str | None = None) -> Any:
    """In square brackets, it may be left out."""
    return Argument(None if placeholder.startswith("[") else ..., metavar=placeholder, help=text)


def _parameter(name: str, kind: type, placeholder: str, text: str) -> inspect.Parameter:
    declared = option(f"--{name.replace('_', '-')} {placeholder}", text)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=declared, annotation=kind | None)
