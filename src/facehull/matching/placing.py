"""Whose face a name belongs to, where photos say who is in them but not where, and leave some people out.

A name goes to the group that is in the photos with that name, and in few others. Each name that is placed accounts for
its photos, which leaves less doubt about the next. Two people who are only ever seen together stay unplaced.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

_LISTED, _LEFT_OUT, _SOMEONE_ELSES = 3.0, -1.4, -3.0
"""The logarithm of the odds that a photo adds for a group to have a name: if it lists the name, if it does not, and if
another face in it has the name. They follow from one name in four being left out, and one in 25 being wrong."""
_LEAD, _LEAD_OVER_A_SWAP = 4.0, 5.0
"""More than one photo gives, since any one may be wrong, or hold a face that was left out of its group."""
_SHARE_OF_LEAD = 0.2
"""Where only one of two rivals would get a name, chance makes a lead that grows with their photos."""
_PLAIN_PHOTOS, _SHARE_OF_NAME = 3, 1 / 3
"""A group needs so many photos with nobody else to take the name, or else this share of all with the name."""
_MIXED = 0.15
"""The share of its photos from which a subject may have a second name, or be two people."""
_MOST_OFFERED = 3


class Scene(NamedTuple):
    """One photo or clip. A subject is a person, a group, or a face that is in none."""

    subjects: frozenset[int]
    names: frozenset[int]


class Placing:
    """`held` has the names of each subject that is spoken for."""

    def __init__(self, scenes: Sequence[Scene], held: Mapping[int, set[int]]) -> None:
        self._scenes, self._held = scenes, {subject: set(names) for subject, names in held.items()}
        self._mentions = Counter(name for scene in scenes for name in scene.names)
        self._rows: dict[int, list[int]] = defaultdict(list)
        for row, scene in enumerate(scenes):
            for subject in scene.subjects:
                self._rows[subject].append(row)
        self.placed: list[tuple[int, int]] = []
        """Subjects, each with a name: their first, or one that someone has in the other program."""
        while found := list(self._round()):
            self.placed += found
            for subject, name in found:
                self._held.setdefault(subject, set()).add(name)

    def unclear(self) -> dict[int, list[int]]:
        """For the subjects that are not spoken for, the names that may be theirs, the likeliest first."""
        return {
            subject: [name for name, odds in ranked.most_common(_MOST_OFFERED) if 3 * odds >= max(ranked.values())]
            for subject, ranked in self._odds.items()
            if subject not in self._held and ranked
        }

    def _round(self) -> Iterator[tuple[int, int]]:
        self._open = [self._unaccounted(scene) for scene in self._scenes]
        with_open = {
            subject
            for scene, names in zip(self._scenes, self._open, strict=True)
            if names
            for subject in scene.subjects
        }
        self._odds = {subject: self._odds_for(subject) for subject in sorted(with_open)}
        best = [(*odds.most_common(1)[0], subject) for subject, odds in self._odds.items() if odds]
        taken: dict[int, set[int]] = defaultdict(set)
        for name, odds, subject in sorted(best, key=lambda each: -each[1]):
            rows = [row for row in self._rows[subject] if name in self._open[row]]
            if odds > _LEAD and taken[name].isdisjoint(rows) and self._is_clear(subject, name, rows):
                taken[name].update(rows)
                yield subject, name

    def _unaccounted(self, scene: Scene) -> frozenset[int]:
        return scene.names.difference(*(self._held.get(subject, ()) for subject in scene.subjects))

    def _odds_for(self, subject: int) -> Counter[int]:
        """Only those above zero. Someone who has a name may have a second, if the two are not listed together."""
        own, rows = self._held.get(subject, set()), self._rows[subject]
        unlisted = [row for row in rows if own.isdisjoint(self._scenes[row].names)]
        listed = Counter(name for row in unlisted for name in self._open[row])
        anywhere = Counter(name for row in unlisted for name in self._scenes[row].names)
        beside_own = Counter(name for row in {*rows}.difference(unlisted) for name in self._scenes[row].names)
        odds = {
            name: _LISTED * count
            + _SOMEONE_ELSES * (anywhere[name] - count)
            + _LEFT_OUT * (len(unlisted) - anywhere[name])
            for name, count in listed.items()
            if 10 * beside_own[name] < count
        }
        return +Counter(dict(sorted(odds.items())))

    def _is_clear(self, subject: int, name: int, rows: list[int]) -> bool:
        plain = sum(len(self._free_in(row)) <= len(self._open[row]) for row in rows)
        if plain < _PLAIN_PHOTOS and len(rows) < _SHARE_OF_NAME * self._mentions[name]:
            return False
        if subject in self._held and len(rows) < _MIXED * len(self._rows[subject]):
            return False
        odds, alone = self._odds[subject], max(_LEAD, _SHARE_OF_LEAD * self._odds[subject][name])
        company = Counter(other for row in rows for other in self._scenes[row].subjects if other != subject)
        spoken_for = {name}
        for rival in (self._odds[other] for other, shared in company.items() if 2 * shared >= len(rows)):
            other_name, other_odds = _best_but(rival, name)
            swapped = rival[name] + _best_but(odds, name)[1]
            if rival[name] and odds[name] + other_odds - swapped < (_LEAD_OVER_A_SWAP if other_odds else alone):
                return False
            spoken_for |= {other_name} if other_odds else set()
        has_second = any(odds[name] - odds[other] < alone for other in odds.keys() - spoken_for)
        return not (has_second or self._is_mixed(subject, name))

    def _is_mixed(self, subject: int, name: int) -> bool:
        """Whether many of its photos can only mean another name by it, as when it holds two look-alikes."""
        rows = self._rows[subject]
        lone = (row for row in rows if name not in self._open[row] and self._free_in(row) == [subject])
        others = Counter(other for row in lone for other in self._open[row])
        return max(others.values(), default=0) >= max(_PLAIN_PHOTOS, _MIXED * len(rows))

    def _free_in(self, row: int) -> list[int]:
        return [subject for subject in self._scenes[row].subjects if subject not in self._held]


def _best_but(odds: Counter[int], name: int) -> tuple[int, float]:
    return next((each for each in odds.most_common(2) if each[0] != name), (name, 0.0))
