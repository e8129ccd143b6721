"""Grouping many descriptors, and running again over files that have not changed."""

import shutil
import time
from unittest.mock import patch

import numpy as np
from facehull.gallery import memory

import facehull
from benchmarks.closed_sets import bcubed
from benchmarks.data import DATA, NEURAL, scans
from benchmarks.speed.made_up import made_up_people, made_up_photos
from benchmarks.speed.measure import FACEHULL, Run, galleries, in_a_process, made_once, process, versus
from facehull.matching.grouping import group_directions
from facehull.vision.engine import load_engine

FOLDERS = ("lfw/images", "wild83/gallery")


def group_made_up(count):
    """As in an archive, a few people are in thousands of photos and most in one or two."""
    random, population = np.random.default_rng(0), load_engine(NEURAL).population
    people = np.unique((count / 4) ** random.random(count) // 1, return_inverse=True)[1]
    directions, start = (
        population.directions(made_up_photos(made_up_people(people.max() + 1, random)[people], random)),
        time.perf_counter(),
    )
    groups = group_directions(directions, population)
    return time.perf_counter() - start, int(people.max() + 1), bcubed(groups, people)[2]


def remember_all(path):
    """The first run, from the benchmarks' own scans of the same files."""
    known = {str(DATA / scan.source): scan for folder in FOLDERS for found in scans(folder).values() for scan in found}
    shutil.copy(galleries()[0], path)
    with (
        patch.object(memory, "scan_files", lambda items, *_: (known[item.label] for item in items)),
        facehull.Gallery(path) as gallery,
    ):
        facehull.group([DATA / folder for folder in FOLDERS], gallery=gallery)


def rows():
    run, (seconds, people, quality) = in_a_process(group_made_up, 100_000)
    yield versus(
        "grouping 100,000 made-up descriptors",
        Run(seconds, run.megabytes),
        notes=f"{people:,} people; BCubed F {quality}",
    )
    run = process(
        *FACEHULL,
        "group",
        *(DATA / folder for folder in FOLDERS),
        "--json",
        "--gallery",
        made_once("remembered.db", remember_all),
        best_of=2,
    )
    yield versus(f"`group` again over {len(run.records):,} unchanged files", run, notes="with 40 people enrolled")
