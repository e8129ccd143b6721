"""Handing over the originals that a search has found, as copies or links in one folder."""

import filecmp
import os
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable
from pathlib import Path

from facehull.errors import FacehullError, UsageError, cause_of
from facehull.files import check_as_indexed, replacing
from facehull.options import PathLike
from facehull.results import Delivered, MediaFile, Problem

_LONGEST_NAME = 255


def deliver(files: Iterable[MediaFile], folder: PathLike, *, link: bool = False) -> Delivered:
    """Copy these files into a folder, or make symbolic links to them. Nothing there is replaced, or made twice."""
    files = list(files)
    if not all(isinstance(file, MediaFile) for file in files):
        raise UsageError("deliver takes the results of a search, not paths")
    target, new, there, problems = _Folder(Path(folder)), [], 0, []
    for file in (file for file in files if file.appearances):
        source = Path(file.source).absolute()
        try:
            check_as_indexed(source, file.stamp, file.digest)
            if target.holds(source, link):
                there += 1
            else:
                new.append(str(target.take(source, link)))
        except (OSError, FacehullError) as error:
            problems.append(Problem(file.source, cause_of(error)))
    return Delivered(tuple(new), there, tuple(problems))


class _Folder:
    def __init__(self, path: Path) -> None:
        try:
            path.mkdir(parents=True, exist_ok=True)
            present = list(path.iterdir())
        except (OSError, ValueError) as error:
            raise UsageError(f"cannot use {path} as a folder: {cause_of(error)}") from error
        self._path, self._tries = path, Counter[str]()
        self._by_size: dict[int, list[Path]] = defaultdict(list)
        for each in filter(Path.is_file, present):
            self._by_size[each.stat().st_size].append(each)

    def holds(self, source: Path, link: bool) -> bool:
        """Where a copy is wanted, a link will not do."""
        candidates = (each for each in self._by_size[source.stat().st_size] if link or not each.is_symlink())
        return any(each.samefile(source) or filecmp.cmp(each, source, shallow=False) for each in candidates)

    def take(self, source: Path, link: bool) -> Path:
        target = self._path / source.name
        while os.path.lexists(target):
            self._tries[source.name] += 1
            ending = f"-{self._tries[source.name] + 1}{source.suffix}"
            stem = os.fsencode(source.stem)[: _LONGEST_NAME - len(os.fsencode(ending))].decode(errors="ignore")
            target = self._path / (stem + ending)
        if link:
            target.symlink_to(source)
        else:
            with replacing(target, nameless=True) as draft:
                shutil.copy2(source, draft)
        self._by_size[source.stat().st_size].append(target)
        return target
