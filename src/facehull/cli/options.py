"""Arguments and options that several commands share, each declared once."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

import facehull
from facehull.cli.output import Results, showing_progress
from facehull.options import Progress

if TYPE_CHECKING:
    from facehull.library.gallery import Gallery

Paths = Annotated[list[str], Argument(metavar="PATH...", help="Photos, clips or folders.", show_default=False)]
OptionalPaths = Annotated[
    list[str] | None, Argument(metavar="[PATH]...", help="Photos, clips or folders.", show_default=False)
]
Name = Annotated[str, Argument(metavar="NAME", show_default=False)]
Faces = Annotated[list[int] | None, Option("--face", metavar="NUMBER", help="A face's number. May be repeated.")]
Groups = Annotated[list[int] | None, Option("--group", metavar="NUMBER", help="A group's number. May be repeated.")]
At = Annotated[float | None, Option("--at", metavar="SECONDS", help="In a clip: a moment at which the face is seen.")]
NoMemory = Annotated[bool, Option("--no-memory", help="Search the files afresh, and keep them out of the library.")]
DryRun = Annotated[bool, Option("--dry-run", help="Say what would happen, and change nothing.")]
Archetypes = Annotated[
    int | None,
    Option(
        "--archetypes", "-m", metavar="M", help="Archetypes in each block. Default: a tenth of the faces, up to 2000."
    ),
]
Selector = Annotated[str, Option("--selector", metavar="seek|random|kmedoids", help="How archetypes are chosen.")]
Alpha = Annotated[
    float | None, Option("--alpha", metavar="A", help="Default: learned for each block with labels, else 0.16.")
]

_SHARED: dict[str, tuple[Any, Any, str | None, str]] = {
    "stranger_rate": (
        float | None,
        None,
        "SHARE",
        "The share of strangers that may get a name. Default: the gallery's.",
    ),
    "gallery": (Path | None, None, "FILE", "Default: FACEHULL_GALLERY, else facehull.db in your data folder."),
    "engine": (str | None, None, "neural|classic", "Default: the gallery's, else neural."),
    "descriptor": (str | None, None, "sface|mlbp|lbp|pixels", "Instead of the engine's own."),
    "method": (str | None, None, "hull|ranking|vote", "Default: the gallery's, else hull."),
    "model": (Path | None, None, "FILE", "A ranking model from `facehull train`."),
    "models": (Path | None, None, "DIR", "A folder with the two networks. Default: FACEHULL_MODELS, else a download."),
    "network": (Path | None, None, "DIR", "A folder with an ONNX embedding network of your own."),
    "aligned": (bool, False, None, "The pictures are already face crops."),
    "jobs": (int | None, None, "N", "Threads to use. Default: one for each core."),
    "scheduler": (str | None, None, "ADDRESS", "Spread the work over your own Dask cluster."),
    "json": (bool, False, None, "Print JSON, one line a record."),
    "csv": (bool, False, None, "Print CSV that is safe to open in a spreadsheet."),
}
"""Each one's type, default, placeholder and help."""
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

    @contextmanager
    def opening(self, **replaced: Any) -> "Iterator[tuple[Gallery, Progress]]":
        with (
            showing_progress() as progress,
            facehull.Gallery(self.gallery, **self.options | replaced, progress=progress) as gallery,
        ):
            yield gallery, progress

    @contextmanager
    def open(self, **replaced: Any) -> "Iterator[Gallery]":
        with self.opening(**replaced) as (gallery, _):
            yield gallery

    def results(self, columns: Sequence[str]) -> Results:
        return Results(columns, self.as_json, self.as_csv)


def taking(*names: str) -> Callable[[Command], Command]:
    """Gives a command these shared options, which reach it as its first parameter, a `Call`."""

    def decorate(command: Command) -> Command:
        @wraps(command)
        def run(**given: Any) -> None:
            shared = {name: given.pop(name) for name in set(names)}
            gallery, as_json, as_csv = (shared.pop(name, None) for name in ("gallery", "json", "csv"))
            command(Call(shared, gallery, bool(as_json), bool(as_csv)), **given)

        own = list(inspect.signature(command).parameters.values())[1:]
        parameters = own + [_parameter(name) for name in _SHARED if name in names]
        run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return run

    return decorate


def _parameter(name: str) -> inspect.Parameter:
    kind, default, placeholder, text = _SHARED[name]
    option = Option(f"--{name.replace('_', '-')}", metavar=placeholder, help=text)
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, option])
