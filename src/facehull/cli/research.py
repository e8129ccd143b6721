"""train, evaluate and calibrate."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import facehull
from facehull.cli import options as o
from facehull.cli.output import count, finish, say, say_problems

commands = o.Commands()
_PEOPLE = o.argument("FOLDER", "One sub-folder a person.")
_NO_LABELS = o.option("--no-labels", "Learn without labels, even from sub-folders.")
_ARCHETYPES = o.option("--archetypes -m M", "Archetypes in each block. Default: a tenth of the faces, up to 2000.")
_SELECTOR = o.option("--selector seek|random|kmedoids", "How archetypes are chosen.", "seek")
_ALPHA = o.option("--alpha A", "Default: learned for each block with labels, else 0.16.")


@commands.add(*o.DESCRIBING, "scheduler", "json")
def train(
    call: o.Call,
    paths: o.Paths,
    output: Path = o.option("--output --out -o FILE", "The model file to write.", Path("facehull-model.npz")),
    no_labels: bool = _NO_LABELS,
    archetypes: int | None = _ARCHETYPES,
    selector: str = _SELECTOR,
    alpha: float | None = _ALPHA,
    block_sharpness: float = o.option("--block-sharpness LAMBDA", "0 gives the blocks equal weights.", 1.0),
    seed: int = o.option("--seed N", "", 0),
    pictures: Path | None = o.option("--pictures DIR", "Draw the archetype faces and the block weights."),
) -> None:
    """Learn an Archetype Hull Ranking model. Run again, it resumes after an interruption."""
    done = facehull.train(
        paths,
        output,
        labels=False if no_labels else None,
        archetypes=archetypes,
        selector=selector,
        alpha=alpha,
        block_sharpness=block_sharpness,
        seed=seed,
        pictures=pictures,
        **call.options,
    )
    say_problems(done.unreadable, "Cannot read ")
    if done.archetypes < max(done.people, 30):
        say(f"{count(done.archetypes, 'archetype')} a block are too few to tell people apart; use more faces, or -m.")
    if done.resumed_blocks:
        say(f"Resumed with {count(done.resumed_blocks, 'block')} already learned.")
    with call.results(["model", "faces", "people", "blocks", "archetypes"]) as results:
        row = [done.path, done.faces, done.people or "no labels", done.blocks, done.archetypes]
        results.add(asdict(done) | {"path": str(done.path)}, row)
    finish(done.unreadable)


@commands.add(*o.DESCRIBING, "stranger_rate", "model", *o.FORMATS)
def evaluate(
    call: o.Call,
    folder: Path = _PEOPLE,
    pairs: Path | None = o.option("--pairs FILE", "Verify the pairs of a file like LFW's pairs.txt."),
    probe: Path | None = o.option("--probe DIR", "Probe with these people; FOLDER is then the gallery."),
    enrol: int | None = o.option("--enrol N", "Enrol each person's first N files. Default: half."),
    train: Path | None = o.option("--train DIR", "Learn from these faces. Default: from the gallery."),
    no_labels: bool = _NO_LABELS,
    method: list[str] | None = o.option(
        "--method NAME", "hull (default), whitened, vote, ranking, ahr, basic, or a baseline. May be repeated."
    ),
    baselines: bool = o.option("--baselines", "Add plain, eigenfaces, fisherfaces and src."),
    out: Path | None = o.option("--out DIR", "Write results.json and the plots here."),
    archetypes: int | None = _ARCHETYPES,
    selector: str = _SELECTOR,
    alpha: float | None = _ALPHA,
    exemplars: list[str] | None = o.option(
        "--exemplars NAME", "Vote by random, kmeans, pca-kmeans, lle-kmeans, isomap-kmeans, spectral, hac or all."
    ),
    subspace: list[str] | None = o.option("--subspace NAME", "Vote in original, pca, lda, nlda or all."),
) -> None:
    """Measure identification, verification and the open set on photos sorted by person."""
    from facehull.research.systems import BASELINES

    results = call.results(["protocol", "system", "figure", "%", "95% interval"])
    default = [] if exemplars or subspace else ["ranking" if call.options["model"] else "hull"]
    done = facehull.evaluate(
        folder,
        methods=[*(method or default), *(BASELINES if baselines else ())],
        probe=probe,
        enrol=enrol,
        train=train,
        pairs=pairs,
        out=out,
        supervised=not no_labels,
        archetypes=archetypes,
        selector=selector,
        alpha=alpha,
        exemplars=exemplars or (),
        subspace=subspace or (),
        **call.options,
    )
    say_problems(done.unreadable, "Cannot read ")
    reports = done.reports
    with results:
        results.add({protocol: _without_answers(report) for protocol, report in reports.items()}, *done.rows())
    say(f"Counted {'; '.join(_counted(protocol, report) for protocol, report in reports.items() if report)}.")
    if reports.get("open_set"):
        say('Open-set thresholds were set afterwards, on these strangers. Only "hull, as shipped" set its own before.')
    if out:
        say(f"Wrote results.json and the plots to {out}.")
    finish(done.unreadable)


@commands.add("engine", "aligned", "jobs", *o.GALLERY)
def calibrate(
    call: o.Call,
    folder: Path | None = o.argument("[FOLDER]", "One sub-folder a person. Default: the gallery's own faces."),
    network: str = o.option("--network NAME|DIR", o.NETWORK_HELP, ...),
) -> None:
    """Fit what facehull must know of an embedding network, on photos sorted by person or on your library."""
    done = facehull.calibrate(folder, network, gallery=None if folder else call.gallery, **call.options)
    say_problems(done.unreadable, "Cannot read ")
    say(f"Wrote {done.path}. Of {done.people} people, each lies {done.separation} standard deviations from the others.")
    say("Galleries with this network need `facehull rebuild` now. Deleting that file takes the calibration back.")
    finish(done.unreadable)


def _without_answers(report: dict[str, Any]) -> dict[str, Any]:
    return {system: {key: row[key] for key in row if key != "answers"} for system, row in report.items()}


def _counted(protocol: str, report: dict[str, Any]) -> str:
    figures = next(iter(report.values()))
    number = count(figures["pairs"], "pair") if "pairs" in figures else count(figures["probes"], "probe")
    strangers = f", {figures['strangers']} of them strangers" if "strangers" in figures else ""
    return f"{number} for {protocol.replace('open_set', 'the open set')}{strangers}"
