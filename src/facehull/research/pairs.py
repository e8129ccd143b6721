"""Pairs of photos for verification: read from a file like LFW's `pairs.txt`, or drawn from a set."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from facehull.arrays import Indices
from facehull.core.samples import group_rows
from facehull.errors import UsageError, cause_of
from facehull.media.sources import Item

FOLDS = 10
MAX_FILE_BYTES = 100_000_000
_MOST_DRAWN = 3000


@dataclass(frozen=True, eq=False)
class Pairs:
    first: Indices
    second: Indices
    same: Indices

    @property
    def folds(self) -> Indices:
        """Each kind of pair is cut into ten runs, which for LFW gives the official folds."""
        folds = np.empty(len(self.same), int)
        for kind in (self.same, ~self.same):
            folds[kind] = np.arange(kind.sum()) * FOLDS // kind.sum()
        return folds


def read_pairs(path: Path, items: Sequence[Item]) -> tuple[list[Item], Pairs]:
    """The photos that the file names, and the pairs as positions among them.

    A line is `NAME N M` or `NAME N NAME M`, where N is the number that ends a photo's name in that person's folder.
    """
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise ValueError(f"larger than the limit of {MAX_FILE_BYTES // 10**6} MB")
        lines = path.read_text("utf-8-sig").splitlines()
    except (OSError, ValueError) as error:
        raise UsageError(f"cannot read {path} ({cause_of(error)}); it should be UTF-8 text") from error
    photos = {
        (_folded(item.below[-2]), int(digits[1])): item
        for item in items
        if len(item.below) > 1 and item.must_be_media and (digits := re.search(r"(\d{1,9})\D*$", Path(item.label).stem))
    }
    used: dict[Item, int] = {}
    rows: list[tuple[int, int, bool]] = []
    for line_number, line in enumerate(lines, 1):
        cells = re.split("[\t,;|]", line) if re.search("[\t,;|]", line) else line.split()
        fields = [cell.strip(" \"'\xa0") for cell in cells]
        sides = _sides([field for field in fields if field])
        if sides is None:
            if rows and any(fields):
                raise UsageError(
                    f"{path}, line {line_number}: expected NAME N M or NAME N NAME M, not {line.strip()[:60]!r}"
                )
            continue
        for name, number in sides:
            if (_folded(name), number) not in photos:
                raise UsageError(f"{path}, line {line_number}: the folder has no photo {number} of {name}")
        first, second = (used.setdefault(photos[_folded(name), number], len(used)) for name, number in sides)
        rows.append((first, second, _folded(sides[0][0]) == _folded(sides[1][0])))
    same = sum(row[2] for row in rows)
    if min(same, len(rows) - same) < FOLDS:
        raise UsageError(
            f"{path} needs {FOLDS} or more pairs of each kind, and has {same} matching and {len(rows) - same} others"
        )
    table = np.array(rows)
    return list(used), Pairs(table[:, 0], table[:, 1], table[:, 2].astype(bool))


def draw_pairs(labels: Indices, seed: int = 0) -> Pairs | None:
    """As many matching as other pairs, ordered by person so that folds share few people. None if there are too few."""
    random, people = np.random.default_rng(seed), group_rows(labels)
    matching = []
    for rows in people:
        chosen = random.permutation(rows)[:100]
        first, second = np.triu_indices(len(chosen), 1)
        taken = random.permutation(len(first))[: max(1, _MOST_DRAWN // len(people))]
        matching.append(np.column_stack([chosen[first[taken]], chosen[second[taken]]]))
    same = np.vstack(matching)
    if len(same) < FOLDS or len(people) < 2:
        return None
    own = np.unique(labels, return_inverse=True)[1][same[:, 0]]
    strangers = (own + random.integers(1, len(people), len(own))) % len(people)
    others = [random.choice(people[person]) for person in strangers]
    return Pairs(np.tile(same[:, 0], 2), np.append(same[:, 1], others), np.arange(2 * len(same)) < len(same))


def _sides(fields: list[str]) -> list[tuple[str, int]] | None:
    if len(fields) == 3:
        fields = [fields[0], fields[1], fields[0], fields[2]]
    if len(fields) != 4 or not all(re.fullmatch(r"[0-9]{1,9}", number) for number in fields[1::2]):
        return None
    return [(fields[0], int(fields[1])), (fields[2], int(fields[3]))]


def _folded(name: str) -> str:
    return unicodedata.normalize("NFKC", name).casefold().replace(" ", "_")
