"""A gallery of 1,000,000 made-up faces of 100,000 people. Half the probes are strangers."""

import shutil
import time

import numpy as np

from benchmarks.data import NEURAL, files_in
from benchmarks.galleries import judge_of
from benchmarks.speed.made_up import insert_faces, made_up_people, made_up_photos
from benchmarks.speed.measure import WORK, Run, call, in_a_process, made_once, versus
from facehull import Gallery
from facehull.core.likeness import looks_of
from facehull.core.projection import Hull
from facehull.core.samples import unit_rows
from facehull.face import Face
from facehull.library.recognition.identify import name_faces
from facehull.matching.roster import template_of
from facehull.store.database import Database
from facehull.store.derived import templates
from facehull.store.encoding import unpack
from facehull.vision.engine import load_engine

PEOPLE, PHOTOS, PROBES = 100_000, 10, 1000


def everyone():
    return made_up_people(PEOPLE + PROBES // 2, np.random.default_rng(0))


def probes():
    return made_up_photos(everyone()[-PROBES:], np.random.default_rng(2))


def build(path, people=PEOPLE):
    photos = made_up_photos(np.repeat(everyone()[:people], PHOTOS, axis=0), np.random.default_rng(1))
    with Gallery(path) as gallery:
        gallery.create()
        population = load_engine(NEURAL).population
        with Database(path).writing() as connection:
            insert_faces(connection, np.arange(len(photos)) + 1, photos)
            for person, rows in enumerate(np.arange(len(photos)).reshape(people, PHOTOS), 1):
                values = person, f"made up {person}"
                connection.execute("INSERT INTO people (id, root, name, key) VALUES (?1, ?1, ?2, ?2)", values)
                templates.write_template(connection, person, template_of(population.directions(photos[rows]), rows + 1))
            query = "INSERT INTO labels (face, kind, person) SELECT id, 'is', (id - 1) / ? + 1 FROM faces"
            connection.execute(query, (PHOTOS,))
        gallery.has_people()


def open_and_name(path):
    queries, face, start = probes(), Face(), time.perf_counter()
    with Gallery(path) as gallery:
        judge = judge_of(gallery)
        opened = time.perf_counter()
        names = [name_faces(judge, "", [(face, judge.case_of(query[None, None]))])[0].name for query in queries]
        return opened - start, (time.perf_counter() - opened) / PROBES, names


def add_one(path):
    photos = files_in("wild83/gallery")
    with Gallery(path) as gallery:
        gallery.add("first", photos[:5])
    start = time.perf_counter()
    with Gallery(path) as gallery:
        gallery.add("second", photos[30:35])
    return time.perf_counter() - start


def whole_hull_weights(queries, exemplars):
    """The exact projection onto all exemplars and the origin, by adding the steepest ones until none improves it."""
    members, residuals, weights = [np.empty(0, int)] * len(queries), queries.copy(), [None] * len(queries)
    open_rows = list(range(len(queries)))
    while open_rows:
        rows, open_rows = open_rows[:100], open_rows[100:]
        for row, pull in zip(rows, residuals[rows] @ exemplars.T, strict=True):
            improving = np.flatnonzero(pull > max(residuals[row] @ (queries[row] - residuals[row]), 0) + 1e-5)
            if len(improving):
                chosen = np.union1d(
                    members[row], improving[np.argpartition(-pull[improving], min(400, len(improving) - 1))[:400]]
                )
                solved = (
                    Hull(np.vstack([exemplars[chosen], np.zeros(128)]))
                    .project(queries[row : row + 1])
                    .toarray()[0, :-1]
                )
                members[row], weights[row] = chosen[solved > 0], solved[solved > 0]
                residuals[row] = queries[row] - weights[row] @ exemplars[members[row]]
                open_rows.append(row)
    return members, weights


def whole_hull_names(gallery):
    """From the roster of everyone at once, which the product holds only of a small gallery."""
    matcher, queries = judge_of(gallery).matcher, load_engine(NEURAL).population.directions(probes())
    bar = judge_of(gallery).scale.bar()
    parts = [matcher.directory.roster(people) for people in np.array_split(matcher.directory.people, 50)]
    with Database(gallery.path).reading() as connection:
        blobs = [row[0] for row in connection.execute("SELECT exemplars FROM templates ORDER BY person")]
    exemplars = unit_rows(looks_of(unpack(blobs, queries.shape[1])))
    each, names = len(exemplars) // PEOPLE, []
    for start in range(0, PROBES, 100):
        part = queries[start : start + 100]
        likenesses = np.hstack([roster.likeness(part) for roster in parts])
        # Whoever the hull prefers, a face that is close enough to nobody gets no name.
        close = np.flatnonzero(likenesses.max(1) >= bar)
        given = [None] * len(part)
        for row, members, weights in zip(close, *whole_hull_weights(looks_of(part[close]), exemplars), strict=True):
            best = (np.bincount(members // each, weights, PEOPLE) + likenesses[row]).argmax()
            given[row] = f"made up {best + 1}" if likenesses[row, best] >= bar else None
        names += given
    return names


def faiss_on_means(gallery):
    """The same work as facehull's shortlist: the people's means are searched, and not their faces."""
    import faiss

    index = faiss.IndexFlatIP(128)
    index.add(looks_of(judge_of(gallery).matcher.directory.means))
    queries = probes()[:300]
    return call(lambda: [index.search(query[None], 1) for query in queries], len(queries), 1)


def rows():
    path = made_once("million.db", build)
    run, (opening, naming, names) = in_a_process(open_and_name, str(path))
    with Gallery(path) as gallery:
        theirs, agreement = faiss_on_means(gallery), np.mean(np.array(names) == np.array(whole_hull_names(gallery)))
    right = np.mean(
        [name == f"made up {PEOPLE - PROBES // 2 + 1 + row}" for row, name in enumerate(names[: PROBES // 2])]
    )
    named = np.mean(list(map(bool, names[PROBES // 2 :])))
    notes = f"the whole hull's name for {agreement:.1%}; {right:.1%} of the known right, {named:.1%} of strangers named"
    yield versus(
        "naming one face among 100,000 made-up people",
        Run(naming, run.megabytes),
        "exact FAISS on their means",
        theirs,
        notes,
    )
    yield versus("opening that gallery", Run(opening))
    run, seconds = in_a_process(add_one, shutil.copy(str(path), str(WORK / "million-copy.db")))
    (WORK / "million-copy.db").unlink()
    yield versus(
        "adding a person to it from five photos",
        Run(seconds, run.megabytes),
        notes="from Python: open, add, recalibrate, close",
    )
