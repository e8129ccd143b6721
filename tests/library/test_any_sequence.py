"""Random sequences of changes on disk, imports, decisions, undo and erasure, against a plain model."""

import json
import shutil
import tempfile
import zlib
from contextlib import ExitStack
from copy import deepcopy
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path

from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule
from made_up import made_up_engine, seen, write_photo

from facehull import Gallery

PEOPLE = "abcd"
any_of = st.integers(0, 10**4)


@dataclass
class Said:
    """All that the user has said about one real person's faces."""

    names: set = field(default_factory=set)
    named: dict = field(default_factory=dict)
    rejected: set = field(default_factory=set)
    hidden: set = field(default_factory=set)
    split: set = field(default_factory=set)


def one(things, number):
    return sorted(things)[number % len(things)] if things else None


class Library(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.resources = ExitStack()
        self.folder = Path(self.resources.enter_context(tempfile.TemporaryDirectory()), "photos")
        self.searched = self.resources.enter_context(made_up_engine())
        self.gallery = self.resources.enter_context(Gallery(self.folder.with_name("g.db")))
        self.serial, self.disk, self.indexed = count(), {}, set()
        self.said, self.history = {person: Said() for person in PEOPLE}, []
        self.numbers, self.groups, self.erased = {}, {}, set()
        write_photo(self.folder / "no face.png")
        for people in ("a", "a", "ab", "b", "bc", "c"):
            self.take_photo(people)
        self.gallery.index(self.folder)
        self.after_indexing()

    def teardown(self):
        self.resources.close()

    def new_path(self):
        return self.folder / f"{next(self.serial)}.png"

    def take_photo(self, people):
        tokens = tuple(f"{person}{next(self.serial)}" for person in sorted(people))
        self.disk[path := write_photo(self.new_path(), *tokens)] = tokens, 0
        return path

    @rule(changes=st.lists(st.tuples(st.integers(0, 6), any_of, st.sets(st.sampled_from(PEOPLE))), max_size=4))
    def change_files_and_index(self, changes):
        touched = set()
        for kind, which, people in changes:
            path, other = one(self.disk, which), one(self.disk, which // 7)
            if kind < 2 or path is None:
                self.take_photo(people or "d")
                continue
            tokens, edits = self.disk[path]
            # One change to a picture between two runs: a file both moved and edited is a new file.
            if {tokens, self.disk[other][0]} & touched:
                continue
            touched |= {tokens, self.disk[other][0]}
            if kind == 2:
                self.disk[path.rename(self.new_path())] = self.disk.pop(path)
            elif kind == 3:
                self.disk[shutil.copy(path, self.new_path())] = self.disk[path]
            elif kind == 4 and list(self.disk.values()).count(self.disk[path]) == 1 and not self.erased & {*tokens}:
                self.disk[write_photo(path, *tokens, edit=edits + 1)] = tokens, edits + 1
            elif kind == 5 and path != other:
                aside = path.rename(self.new_path())
                other.rename(path)
                aside.rename(other)
                self.disk[path], self.disk[other] = self.disk[other], self.disk[path]
            elif kind == 6:
                path.unlink()
                del self.disk[path]
        self.searched.clear()
        self.gallery.index()
        assert sorted(self.disk[Path(path)] for path in self.searched) == sorted({*self.disk.values()} - self.indexed)
        self.after_indexing()

    @rule(which=any_of, how=st.sampled_from(["moved out", "excluded", "forgotten"]))
    def go_by_way_of_nowhere(self, which, how):
        """Half the photos leave the library, and come back in a new folder."""
        leaving = [path for path in sorted(self.disk) if zlib.crc32(f"{which} {self.disk[path]}".encode()) % 2]
        before, place = self.now, self.folder / f"place {next(self.serial)}"
        outside = self.folder.with_name(place.name) if how == "moved out" else place
        outside.mkdir()
        for path in leaving:
            path.rename(outside / path.name)
        if how == "forgotten":
            self.gallery.index()
            self.gallery.forget_scans(place)
        self.gallery.index(exclude=place.name if how == "excluded" else ())
        gone = {token for path in leaving for token in self.disk[path][0]}
        assert seen(self.gallery).keys() == before.keys() - gone
        outside.rename(place)
        self.gallery.index(include=place if how == "forgotten" else place.name if how == "excluded" else ())
        for path in leaving:
            self.disk[place / path.name] = self.disk.pop(path)
        for token in gone:  # Only what a decision bears on keeps its number.
            if token in before and not (before[token].name or before[token].label):
                del self.numbers[token]
        self.after_indexing()

    @rule(comes_back_elsewhere=st.booleans())
    def unplug_the_disk(self, comes_back_elsewhere):
        away = self.folder.rename(self.folder.with_name(f"disk {next(self.serial)}"))
        assert self.gallery.index().gone == 0 and seen(self.gallery).keys() == self.now.keys()
        self.searched.clear()
        if comes_back_elsewhere:
            self.disk = {away / path.relative_to(self.folder): each for path, each in self.disk.items()}
            self.folder = away
        else:
            away.rename(self.folder)
        assert not (self.gallery.index(self.folder).offline or self.searched)
        self.after_indexing()

    @rule(person=st.sampled_from(PEOPLE))
    def import_a_name(self, person):
        """Three new photos come with a name for someone of whom nothing has been said."""
        if self.said[person] == Said():
            name = self.fresh_name(person)
            for _ in range(3):
                fields = {"photoTakenTime": {}, "people": [{"name": name}]}
                Path(f"{self.take_photo(person)}.json").write_text(json.dumps(fields))
            assert self.gallery.index().placed.keys() == {name}
            self.history.append((person, Said(), None))
            self.after_indexing()
            self.said[person].names.add(name)
            self.said[person].named = {
                token: name for token, face in self.now.items() if face.name == name and face.label
            }

    def after_indexing(self):
        self.indexed = {*self.disk.values()}
        self.history = [(person, before, None) for person, before, _ in self.history]
        self.now = seen(self.gallery)

    def decide(self, token, act):
        """Gives the model of that face's person, to be changed as the gallery just was."""
        self.history.append((token[0], deepcopy(self.said[token[0]]), self.now))
        result = act()
        self.now = seen(self.gallery)
        return self.said[token[0]], result

    def fresh_name(self, token):
        return f"{token[0]}-{next(self.serial)}"

    @rule(which=any_of, anew=st.booleans())
    def name_face(self, which, anew):
        if token := one(self.now, which):
            name = (not anew and one(self.said[token[0]].names, which)) or self.fresh_name(token)
            if self.said[token[0]].named.get(token) != name:
                said, _ = self.decide(token, lambda: self.gallery.name(name, faces=[self.now[token].id]))
                said.names.add(name)
                said.named[token] = name
                said.hidden.discard(token)
                said.rejected.discard((token, name))

    @rule(which=any_of)
    def name_group(self, which):
        if token := one([token for token, face in self.now.items() if face.group and not face.name], which):
            name, group = self.fresh_name(token), self.now[token].group
            members = {face.id: each for each, face in self.now.items() if face.group == group}
            said, result = self.decide(token, lambda: self.gallery.name(name, groups=[group]))
            said.names.add(name)
            said.named |= {members[face]: name for face in result.faces}
            assert {*result.faces} <= members.keys()
            assert said.split or said.rejected or all(self.now[each].name for each in members.values())

    @rule(which=any_of)
    def reject(self, which):
        if token := one([token for token, face in self.now.items() if face.name], which):
            name = self.now[token].name
            said, _ = self.decide(token, lambda: self.gallery.reject(name, faces=[self.now[token].id]))
            said.rejected.add((token, name))
            said.named.pop(token, None)

    @rule(which=any_of)
    def hide(self, which):
        if token := one([token for token, face in self.now.items() if face.label != "hidden"], which):
            said, _ = self.decide(token, lambda: self.gallery.hide(faces=[self.now[token].id]))
            said.hidden.add(token)
            said.named.pop(token, None)

    @rule(which=any_of)
    def throw_out(self, which):
        if token := one([token for token, face in self.now.items() if face.group and not face.name], which):
            group = self.now[token].group
            said, _ = self.decide(token, lambda: self.gallery.split([self.now[token].id]))
            said.split.add((token, group))

    @rule(person=st.sampled_from(PEOPLE), which=any_of, merging=st.booleans())
    def rename_or_merge(self, person, which, merging):
        old = one(self.said[person].names, which)
        new = one(self.said[person].names - {old}, which) if merging else self.fresh_name(person)
        if old and new:
            before = self.now
            said, _ = self.decide(person, lambda: (self.gallery.merge if merging else self.gallery.rename)(old, new))
            said.names = said.names - {old} | {new}
            said.named = {token: new if name == old else name for token, name in said.named.items()}
            said.rejected = {
                (token, new if name == old else name)
                for token, name in said.rejected
                if not (merging and token in before and {name, before[token].name} == {old, new})
            }
            if merging:  # Which of these the merge has voided depends on guesses.
                said.split |= {(token, None) for token in before if token[0] == person}

    @rule()
    def undo(self):
        if self.history:
            person, before, shown = self.history.pop()
            self.said[person] = before
            self.gallery.undo()
            self.now = seen(self.gallery)
            assert shown is None or self.now == shown

    @rule(person=st.sampled_from(PEOPLE))
    def erase(self, person):
        said = self.said[person]
        if len(said.names) == 1 and said.named and not (said.rejected or said.split):
            self.gallery.remove(*said.names)
            self.erased |= {token for tokens, _ in self.disk.values() for token in tokens if token[0] == person}
            self.said[person] = Said()
            self.history = [(other, before, None) for other, before, _ in self.history if other != person]
            self.now = seen(self.gallery)
            assert f"<crop of {person}".encode() not in self.gallery.path.read_bytes()

    @invariant()
    def the_library_is_what_is_on_disk_under_lasting_numbers(self):
        assert self.now.keys() == {token for tokens, _ in self.disk.values() for token in tokens} - self.erased
        for token, face in self.now.items():
            assert token in self.disk[Path(face.source)][0]
            assert self.numbers.setdefault(token, face.id) == face.id
            assert not face.group or self.groups.setdefault(face.group, token[0]) == token[0]
        assert len({*self.numbers.values()}) == len(self.numbers)

    @invariant()
    def every_decision_holds_and_guesses_follow_it(self):
        assert {person.name for person in self.gallery.people()} == set().union(*(s.names for s in self.said.values()))
        for token, face in self.now.items():
            said = self.said[token[0]]
            assert face.name in (None, *said.names) and (token, face.name) not in said.rejected
            assert face.group is None or (token, face.group) not in said.split or token in said.named
            if token in said.hidden:
                assert (face.group, face.label) == (None, "hidden")
            elif token in said.named:
                assert (face.name, face.label) == (said.named[token], "is")
            elif said.named and len(self.gallery.people()) < 5 and not (said.rejected or said.split):
                # With more, one person's several names pass for look-alikes, and raise the threshold.
                assert face.name and face.label is None
            elif not said.named:
                assert face.name is None


TestLibrary = Library.TestCase
TestLibrary.settings = settings(max_examples=40, stateful_step_count=25, phases=[Phase.generate])
