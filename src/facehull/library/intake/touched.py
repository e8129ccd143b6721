"""Files whose size and time are as they were, while the rest of their stamps is not.

New permissions do that to a whole archive at once, and so does plugging in an exFAT disk. If a few of them prove to be
unchanged, the rest are trusted without being read. Their content is then checked before any is handed out.
"""

from collections import defaultdict
from contextlib import suppress

from facehull.core.samples import evenly_spaced
from facehull.errors import UnreadableError
from facehull.files import size_and_time
from facehull.library.intake.survey import Entry, Survey
from facehull.library.session import Session
from facehull.store import files

_CHECKED = 4


def trust_touched(session: Session, survey: Survey) -> None:
    """The survey's entries are brought into line."""
    touched = {path: entry for path, entry in survey.entries.items() if _is_touched(entry)}
    if len(touched) <= _CHECKED:
        return
    holding = defaultdict(set)
    for known in (entry.known for entry in survey.entries.values() if entry.known):
        holding[size_and_time(known.stamp)].add(known.file)
    # Two files of one size and time may have changed places.
    touched = {path: entry for path, entry in touched.items() if len(holding[size_and_time(entry.stamp or "")]) == 1}
    media = [entry for entry in touched.values() if entry.known and entry.known.file]
    if not all(_is_unchanged(session, media[row]) for row in evenly_spaced(len(media), _CHECKED)):
        return
    with session.database.writing() as connection:
        files.trust_stamps(connection, {path: entry.stamp or "" for path, entry in touched.items()})
    for path, (item, stamp, was) in touched.items():
        survey.entries[path] = Entry(item, stamp, was and was._replace(stamp=stamp or "", is_trusted=True))


def _is_touched(entry: Entry) -> bool:
    """Not one whose stamp never had more than its size and time."""
    before, now = entry.known and entry.known.stamp, entry.stamp
    return bool(before and now and before != now and size_and_time(now) == size_and_time(before) != before)


def _is_unchanged(session: Session, entry: Entry) -> bool:
    with suppress(UnreadableError):
        file = session.database.read(files.find_file, entry.item.digest())
        return bool(file and entry.known and file.id == entry.known.file)
    return False
