"""Writing each person's crops into a folder of their own, which `add` reads back."""

from collections.abc import Iterable
from pathlib import Path

from facehull.errors import UsageError
from facehull.files import escape_name, write_file
from facehull.store import faces, labels, people
from facehull.store.database import Database


def export(database: Database, folder: Path, names: Iterable[str] | None) -> int:
    if folder.exists() and not (folder.is_dir() and not any(folder.iterdir())):
        raise UsageError(f"{folder} is in use; export into a new or empty folder")
    everyone = database.read(people.read_names)
    chosen = everyone if names is None else [database.read(people.person_named, name) for name in names]
    count = 0
    for person in chosen:
        with database.reading() as connection:
            in_use = {row.id: row.face for row in labels.labelled_samples(connection, person) if not row.set_aside}
            crops = faces.read_crops(connection, in_use)
        written: set[int] = set()
        for sample, crop in crops.items():
            name = f"{in_use[sample]:06}{f'-{sample}' if in_use[sample] in written else ''}.jpg"
            write_file(folder / escape_name(everyone[person]) / name, crop.jpeg)
            written.add(in_use[sample])
        count += len(crops)
    return count
