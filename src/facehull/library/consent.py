"""Which faces a redacted copy may show. Doubt always falls on the side of hiding."""

from collections.abc import Sequence
from dataclasses import replace

from facehull.errors import UsageError
from facehull.face import Face
from facehull.library.finding import Names, listed
from facehull.library.identification import Namer
from facehull.library.session import Session
from facehull.matching.grouping import is_poor
from facehull.matching.matcher import pooled
from facehull.media.sources import Item
from facehull.options import STRANGER_RATE, Setup
from facehull.results import Match
from facehull.store import faces, files, people, views
from facehull.vision.engine import load_engine

KEEPING_RATE = 0.001
"""The most strangers that may be taken for someone who is kept, and so be shown."""
SUSPECTING_RATE = 0.1
"""With `only`, about this share of other people is hidden too, for looking a little like someone who must be."""


class Consent:
    """Everyone is hidden; or everyone but those to `keep`; or `only` some, and whoever might be one of them."""

    def __init__(self, session: Session, keep: Names, only: Names) -> None:
        keep, only, options = listed(keep), listed(only), session.options
        if keep and only:
            raise UsageError("choose one of --keep and --only")
        self.jobs, self._namer, self._hides_only = options.jobs, None, bool(only)
        self._database, self._people = session.database, dict[int, str]()
        if not (keep or only):
            self.engine = load_engine(Setup("neural", models=options.setup.models), options.progress)
            return
        with session.database.reading() as connection:
            self._people = {people.person_named(connection, name): name for name in keep + only}
        self.engine = Namer.engine_for(session)
        if self.engine.setup.engine != "neural" or self.engine.setup.aligned:
            raise UsageError(
                "only the neural engine finds enough faces to hide; run `facehull rebuild --engine neural`"
            )
        self._namer = replace(
            Namer.of(session), rate=min(options.stranger_rate, STRANGER_RATE if only else KEEPING_RATE)
        )
        if unusable := self._people.keys() - set(self._namer.matcher.directory.people.tolist()):
            raise UsageError(
                f"{self._people[unusable.pop()]} has no face in use, and cannot be recognised; add a photo of them"
            )

    @property
    def hides_everyone(self) -> bool:
        return self._namer is None

    def visible(self, source: str, found: Sequence[Face]) -> list[Match | None]:
        """For each face of a file: who it is, if it may be seen."""
        described = [face for face in found if face.samples]
        if self._namer is None or not described:
            return [None] * len(found)
        matches = iter(
            self._namer.matches(source, described, [self._namer.decide(face.descriptors) for face in described])
        )
        return [match if face.samples and self._may_show(face, match := next(matches)) else None for face in found]

    def marked(self, item: Item) -> list[Face]:
        """The faces of this file that the library says must be hidden, whatever a new search makes of them."""
        if not self._database.exists():
            return []
        digest = item.digest()
        with self._database.reading() as connection:
            if (file := files.find_file(connection, digest)) is None:
                return []
            drawn = {face.id for face in faces.faces_of_file(connection, file.id, drawn=True)}
            answers, paths = views.answers_in(connection, [file.id]), faces.paths_in(connection, file.id)
        if self._hides_only:
            hidden = [each.face for each in answers if each.group in self._people]
        else:
            others = (each for each in answers if each.group not in self._people)
            hidden = [each.face for each in others if each.face.id in drawn or each.label in ("is", "not")]
        return [replace(face, path=paths.get(face.id or 0, ())) for face in hidden]

    def _may_show(self, face: Face, match: Match) -> bool:
        assert self._namer is not None
        matcher, is_chosen = self._namer.matcher, match.name in map(self._namer.snapshot.names.get, self._people)
        if not self._hides_only:
            return is_chosen
        if is_chosen or is_poor(face.box[2] - face.box[0], face.score, face.samples[0].strength, matcher.population):
            return False
        # Someone else's name clears a face of a slight likeness, but not of one that would pass `verify`.
        sure, vectors = matcher.strangers.threshold(KEEPING_RATE), matcher.vectors(face.descriptors)
        doubt = sure if match.name else matcher.strangers.threshold(SUSPECTING_RATE, len(self._people))
        scores = (matcher.likenesses(vectors, person) for person in self._people)
        return all(pooled(each[:, None])[0] < doubt and each.max() < sure for each in scores)
