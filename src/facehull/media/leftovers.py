"""What lies among photos without being any of the user's own: bins, snapshots, and other programs' previews."""

from collections.abc import Collection, Sequence
from itertools import pairwise

_SYSTEM_NAMES = frozenset({"thumbs.db", "desktop.ini", "__macosx", "system volume information"})
_FOLDERS = frozenset(
    {
        *("$recycle.bin", "recycler", "#recycle", "@recycle", "@sharebin", "network trash folder", "files_trashbin"),
        *("#snapshot", "@recently-snapshot", "@sharesnap", "~snapshot", "files_versions"),
        *("@eadir", "@__thumb", "@transcode"),
    }
)
_ENDINGS = (".thm", ".lrv", ".lrf", ".lrprev", ".lrdata", ".lrcat-data", ".cop", ".cot")
_EXIFTOOL_BACKUP = "_original"
_APPLE_LIBRARIES = (".photoslibrary", ".photolibrary", ".aplibrary", ".migratedphotolibrary")
_ORIGINALS = ("originals", "masters")
_MARKED_CACHES = {".immich": ("thumbs", "encoded-video", "profile"), ".ppstorage": ("cache", "sidecar", "storage")}


def is_system_name(name: str) -> bool:
    """These are not even counted."""
    return name.startswith(".") or name.lower() in _SYSTEM_NAMES


def is_leftover(name: str, folder_name: str) -> bool:
    name = name.lower()
    if folder_name.lower().endswith(_APPLE_LIBRARIES):
        return name not in _ORIGINALS
    return name in _FOLDERS or name.endswith(_ENDINGS) or ("." in name and name.endswith(_EXIFTOOL_BACKUP))


def is_cache(folder_name: str, names: Collection[str]) -> bool:
    """Whether a folder with these names in it says that it is one, or that it is to be left alone."""
    is_marked = any(mark in names and folder_name in caches for mark, caches in _MARKED_CACHES.items())
    is_nextclouds = folder_name.startswith("appdata_") and "preview" in names
    return is_marked or is_nextclouds or "CACHEDIR.TAG" in names or ".nomedia" in names


def is_wanted(path: Sequence[str]) -> bool:
    """Of a path that begins with the folder which the user gave."""
    return not any(is_system_name(name) or is_leftover(name, above) for above, name in pairwise(path))
