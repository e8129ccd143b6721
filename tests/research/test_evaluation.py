"""`evaluate` measures what `identify` does."""

import json
import shutil

import pytest
from helpers import records, run

import facehull
from facehull.core.selectors import SELECTORS


def copy_of(folder, people, files, target):
    for person in sorted(folder.iterdir())[:people]:
        (target / person.name).mkdir(parents=True)
        for file in sorted(person.iterdir())[:files]:
            shutil.copy(file, target / person.name)
    return target


def evaluated(out, *arguments):
    done = run("evaluate", *arguments, "--out", out)
    return json.loads((out / "results.json").read_text()), done.stderr


@pytest.mark.parametrize("engine", ["neural", "classic"])
def test_every_method_answers_as_identify_does(models, data, tmp_path, engine):
    people = copy_of(data / "wild83/gallery", 12, 4, tmp_path / "people")
    probes = copy_of(data / "wild83/probe", 12, 4, tmp_path / "probes")
    methods = [word for method in ("hull", "vote", "ranking") for word in ("--method", method)]
    results, said = evaluated(tmp_path / "out", people, "--probe", probes, "--engine", engine, *methods)
    assert "48 probes for identification" in said
    assert (results["settings"]["engine"], results["versions"]["facehull"]) == (engine, facehull.__version__)
    with facehull.Gallery(tmp_path / "g.db", engine=engine) as gallery:
        gallery.add_people(people)
    for method, figures in results["identification"].items():
        with facehull.Gallery(gallery.path, method=method, stranger_rate=1) as forced:
            given = {each.source: each.matches for each in forced.identify_each(probes) if len(each.matches) < 2}
        answers = {each["source"]: each["answer"] for each in figures["answers"] if each["source"] in given}
        assert answers == {source: matches[0].name if matches else None for source, matches in given.items()}, method
        right = sum(each["answer"] == each["truth"] for each in figures["answers"])
        assert figures["rank_1"]["value"] == right / 48 and len(answers) > 40


def test_the_open_set_as_shipped_is_the_gallerys_own(models, data, tmp_path):
    people = copy_of(data / "wild83/gallery", 5, 3, tmp_path / "people")
    probes = copy_of(data / "wild83/probe", 10, 5, tmp_path / "probes")
    results, _ = evaluated(tmp_path / "out", people, "--probe", probes)
    run("add", people, "--gallery", tmp_path / "g.db")
    given = records(run("identify", probes, "--json", "--gallery", tmp_path / "g.db"))
    named = {each["source"]: face["name"] for each in given for face in each["faces"] if face["name"]}
    answers = results["open_set"]["hull, as shipped"]["answers"]
    assert {each["source"]: each["answer"] for each in answers if each["answer"]} == named and len(named) > 15


def test_a_clip_is_one_probe_in_every_cell_of_the_exemplar_papers_table(data, tmp_path):
    people, probes = (copy_of(data / f"pointing04/series{n}", 5, 1, tmp_path / f"{n}") for n in (1, 2))
    table = ("--exemplars", "all", "--subspace", "pca", "--subspace", "nlda")
    paper = ("--engine", "classic", "--descriptor", "pixels")
    cells = evaluated(tmp_path / "out", people, "--probe", probes, *paper, *table)[0]["identification"]
    assert list(cells) == [f"vote: {selector}, {space}" for selector in SELECTORS for space in ("pca", "nlda")]
    assert {figures["probes"] for figures in cells.values()} == {5}
    right = [figures["rank_1"]["value"] for figures in cells.values()]
    assert min(right) >= 0.6 and sum(right) / len(right) >= 0.8, "chance is 0.2"
    assert "exemplars must be one of" in run("evaluate", people, "--exemplars", "best", code=2).stderr
