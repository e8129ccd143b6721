"""Which faces a redacted copy may show. Doubt always falls on the side of hiding."""

import zlib
from collections.abc import Sequence
from dataclasses import replace

from facehull.arrays import Matrix
from facehull.errors import UsageError
from facehull.face import Face
from facehull.library.recognition.identify import Judges, hear, name_faces
from facehull.library.recognition.kin import Kin
from facehull.library.recognition.marks import marks_on
from facehull.library.session import Session
from facehull.matching.grouping import looks_poor
from facehull.matching.judge import Judge
from facehull.matching.levels import Level
from facehull.media.photo import Photo
from facehull.media.sources import Item
from facehull.names import People, listed
from facehull.options import STRANGER_RATE, Setup
from facehull.results import Appearance
from facehull.store import people
from facehull.vision.engine import load_engine


class Consent:
    """Everyone is hidden; or everyone but those to `keep`; or `only` some, and whoever might be one of them."""

    def __init__(self, session: Session, judges: Judges, keep: People, only: People) -> None:
        keep, only, options = listed(keep), listed(only), session.options
        if keep and only:
            raise UsageError("choose one of --keep and --only")
        self.jobs = options.jobs
        self._database = session.database
        self._people: set[int] = set()
        self._judge: Judge | None = None
        self._kin: Kin | None = None
        if not (keep or only):
            self.engine = load_engine(Setup("neural", models=options.setup.models), options.progress)
            return
        chosen = {session.database.read(people.person_meant, who): who for who in keep + only}
        self.engine, self._people, judge = session.engine(), set(chosen), judges()
        if self.engine.setup.engine != "neural" or self.engine.setup.aligned:
            raise UsageError("only the neural engine finds enough faces; run `facehull rebuild --engine neural`")
        self._judge = replace(judge, rate=min(judge.rate, STRANGER_RATE))
        for person in self._people - judge.known:
            raise UsageError(f"{chosen[person]} has no face in use, and cannot be recognised; add a photo of them")
        if only:
            self._kin = self._database.read(Kin, self._people, judge.matcher.population)

    @property
    def hides_everyone(self) -> bool:
        return self._judge is None

    @property
    def hiding(self) -> str:
        """A word that is the same only for the same wish."""
        wish = bool(self._kin), sorted(self._people), self._database.identity
        return "all" if self.hides_everyone else f"{zlib.crc32(repr(wish).encode()):08x}"

    def visible(self, source: str, found: Sequence[Face]) -> list[Appearance | None]:
        """For each face of a file: who it is, if it may be seen."""
        described, judge = [face for face in found if face.samples], self._judge
        if judge is None or not described:
            return [None] * len(found)
        level = Level.IS if self._kin else Level.BEYOND_DOUBT
        named = iter(name_faces(judge, source, hear(judge, described), level=level))
        answers = ((face, next(named) if face.samples else None) for face in found)
        return [seen if seen and self._may_show(judge, face, seen) else None for face, seen in answers]

    def moments(self, seen: Appearance, descriptors: Matrix) -> list[bool]:
        """Of a track that may be seen, the frames that say so by themselves. Someone else may have faded in."""
        assert self._judge
        if self._kin:
            return self._judge.frames_without(descriptors, self._people).tolist()
        return self._judge.frames_with(descriptors, seen.group or 0).tolist()

    def marked(self, item: Item, digest: bytes, now: Photo | tuple[int, int]) -> list[Face]:
        """The faces of this photo, or clip of that size, that the library says must be hidden, whatever is found."""
        if not self._database.exists():
            return []
        return self._database.read(marks_on, item, digest, now, self._must_be_hidden)

    def _must_be_hidden(self, seen: Appearance, is_drawn: bool) -> bool:
        if self._kin:
            return seen.group in self._people or (seen.id in self._kin.faces and not seen.label)
        return seen.group not in self._people and (is_drawn or seen.label in ("is", "not"))

    def _may_show(self, judge: Judge, face: Face, seen: Appearance) -> bool:
        if not self._kin:
            return seen.group in self._people
        if seen.group in self._people or looks_poor(face, judge.matcher.population):
            return False
        if not seen.name and self._kin.resemble(face.descriptors):
            return False
        return not judge.might_be_one_of(face.descriptors, self._people, is_named=bool(seen.name))
