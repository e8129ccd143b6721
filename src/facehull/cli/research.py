"""train, evaluate and calibrate."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option, Typer

import facehull
from facehull.cli import options as o
from facehull.cli.output import count, finish, say, say_problems, showing_progress
from facehull.options import Options

commands = Typer()
PeopleFolder = Annotated[Path, Argument(metavar="FOLDER", help="One sub-folder a person.", show_default=False)]
NoLabels = Annotated[bool, Option("--no-labels", help="Learn without labels, even from sub-folders.")]
_FIGURES = {
    "identification": {"rank_1": "rank 1", "rank_5": "rank 5"},
    "verification": {"accuracy": "accuracy", "eer": "equal error rate"},
    "open_set": {
        "known_right": "known, named right",
        "known_misnamed": "known, misnamed",
        "strangers_named": "strangers named",
    },
}


@commands.command()
@o.taking(*o.DESCRIBING, "scheduler", "json")
def train(
    call: o.Call,
    paths: o.Paths,
    output: Annotated[Path, Option("--output", "--out", "-o", metavar="FILE", help="The model file to write.")] = Path(
        "facehull-model.npz"
    ),
    no_labels: NoLabels = False,
    archetypes: o.Archetypes = None,
    selector: o.Selector = "seek",
    alpha: o.Alpha = None,
    block_sharpness: Annotated[
        float, Option("--block-sharpness", metavar="LAMBDA", help="0 gives the blocks equal weights.")
    ] = 1.0,
    seed: Annotated[int, Option("--seed", metavar="N")] = 0,
    pictures: Annotated[
        Path | None, Option("--pictures", metavar="DIR", help="Draw the archetype faces and the block weights.")
    ] = None,
) -> None:
    """Learn an Archetype Hull Ranking model. Run again, it resumes after an interruption."""
    with showing_progress() as progress:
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
            progress=progress,
        )
    say_problems(done.unreadable, "Cannot read ")
    if done.archetypes < max(done.people, 30):
        say(f"{count(done.archetypes, 'archetype')} a block are too few to tell people apart; use more faces, or -m.")
    if done.resumed_blocks:
        say(f"Resumed with {count(done.resumed_blocks, 'block')} already learned.")
    with call.results(["model", "faces", "people", "blocks", "archetypes"]) as results:
        results.add(
            asdict(done) | {"path": str(done.path)},
            [done.path, done.faces, done.people or "no labels", done.blocks, done.archetypes],
        )
    finish(done.unreadable)


@commands.command()
@o.taking(*o.DESCRIBING, "stranger_rate", "model", *o.FORMATS)
def evaluate(
    call: o.Call,
    folder: PeopleFolder,
    pairs: Annotated[
        Path | None, Option("--pairs", metavar="FILE", help="Verify the pairs of a file like LFW's pairs.txt.")
    ] = None,
    probe: Annotated[
        Path | None, Option("--probe", metavar="DIR", help="Probe with these people; FOLDER is then the gallery.")
    ] = None,
    enrol: Annotated[
        int | None, Option("--enrol", metavar="N", help="Enrol each person's first N files. Default: half.")
    ] = None,
    train: Annotated[
        Path | None, Option("--train", metavar="DIR", help="Learn from these faces. Default: from the gallery.")
    ] = None,
    no_labels: NoLabels = False,
    method: Annotated[
        list[str] | None,
        Option(
            "--method",
            metavar="NAME",
            help="hull (default), whitened, vote, ranking, ahr, basic, or a baseline. May be repeated.",
        ),
    ] = None,
    baselines: Annotated[bool, Option("--baselines", help="Add plain, eigenfaces, fisherfaces and src.")] = False,
    out: Annotated[Path | None, Option("--out", metavar="DIR", help="Write results.json and the plots here.")] = None,
    archetypes: o.Archetypes = None,
    selector: o.Selector = "seek",
    alpha: o.Alpha = None,
    exemplars: Annotated[
        list[str] | None,
        Option(
            "--exemplars",
            metavar="NAME",
            help="Vote by random, kmeans, pca-kmeans, lle-kmeans, isomap-kmeans, spectral, hac or all.",
        ),
    ] = None,
    subspace: Annotated[
        list[str] | None, Option("--subspace", metavar="NAME", help="Vote in original, pca, lda, nlda or all.")
    ] = None,
) -> None:
    """Measure identification, verification and the open set on photos sorted by person."""
    from facehull.core.ranking import RankingSettings
    from facehull.research.evaluate import Evaluation, save_reports
    from facehull.research.systems import BASELINES, votes_by

    results = call.results(["protocol", "system", "figure", "%", "95% interval"])
    with showing_progress() as progress:
        options = Options(**call.options, progress=progress)
        votes = votes_by(exemplars or (), subspace or ())
        evaluation = Evaluation(
            options,
            [
                *(method or ([] if votes else ["ranking" if options.model else "hull"])),
                *(BASELINES if baselines else ()),
            ],
            train=train,
            labels=not no_labels,
            settings=RankingSettings(archetypes, selector, alpha),
            votes=votes,
        )
        reports = (
            evaluation.on_pairs(folder, pairs)
            if pairs
            else evaluation.on_folder(folder, probe, enrol, options.rate_or())
        )
    say_problems(evaluation.unreadable, "Cannot read ")
    with results:
        rows = [
            [protocol.replace("_", " "), system, label, *_percent(figures[key])]
            for protocol, report in reports.items()
            for key, label in _FIGURES[protocol].items()
            for system, figures in report.items()
        ]
        results.add({protocol: _without_answers(report) for protocol, report in reports.items()}, *rows)
    say(f"Counted {'; '.join(_counted(protocol, report) for protocol, report in reports.items() if report)}.")
    if reports.get("open_set"):
        say('Open-set thresholds were set afterwards, on these strangers. Only "hull, as shipped" set its own before.')
    if out:
        given = {
            "folder": folder,
            "probe": probe,
            "pairs": pairs,
            "enrol": enrol,
            "stranger_rate": options.rate_or(),
        }
        save_reports(reports, given | evaluation.settings(), out)
        say(f"Wrote results.json and the plots to {out}.")
    finish(evaluation.unreadable)


@commands.command()
@o.taking("engine", "models", "aligned", "jobs")
def calibrate(
    call: o.Call,
    folder: PeopleFolder,
    network: Annotated[
        Path, Option("--network", metavar="DIR", help="The folder with your ONNX network.", show_default=False)
    ],
) -> None:
    """Calibrate an embedding network of your own on photos sorted by person."""
    with showing_progress() as progress:
        done = facehull.calibrate(folder, network, **call.options, progress=progress)
    say_problems(done.unreadable, "Cannot read ")
    say(f"Wrote {done.path}. Of {done.people} people, each lies {done.separation} standard deviations from the others.")
    finish(done.unreadable)


def _without_answers(report: dict[str, Any]) -> dict[str, Any]:
    return {
        system: {key: each for key, each in figures.items() if key != "answers"} for system, figures in report.items()
    }


def _counted(protocol: str, report: dict[str, Any]) -> str:
    figures = next(iter(report.values()))
    number = count(figures["pairs"], "pair") if "pairs" in figures else count(figures["probes"], "probe")
    strangers = f", {figures['strangers']} of them strangers" if "strangers" in figures else ""
    return f"{number} for {protocol.replace('open_set', 'the open set')}{strangers}"


def _percent(figure: Any) -> list[object]:
    if not isinstance(figure, dict):
        return [round(100 * figure, 2), None]
    return [round(100 * figure["value"], 2), f"{100 * figure['low']:.2f} to {100 * figure['high']:.2f}"]
