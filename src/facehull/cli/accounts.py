"""The account that `index` gives of a run."""

import sys

from facehull.cli.options import Call
from facehull.cli.output import count, plain, say, say_passed_over, say_problems
from facehull.results import Indexed

_MOST_NAMED, _MOST_LISTED = 20, 5


def report(call: Call, account: Indexed) -> None:
    call.progress.close()
    if call.as_json:
        call.results([]).add(account)
    else:
        for line in (*_files_and_faces(account), *_imports(account)):
            print(plain(line))
        sys.stdout.flush()
        _advise(account)
    say_problems(account.unreadable, "Cannot read ")
    say_problems(account.unread_tags, "No face tags taken from ")
    say_problems(account.lost_boxes, "In ")
    say_passed_over(account.passed_over)


def _files_and_faces(account: Indexed) -> list[str]:
    counts = {kind: getattr(account, kind) for kind in ("new", "changed", "moved", "copied", "gone", "unchanged")}
    counts |= {"offline": sum(each.files for each in account.offline), "unreadable": len(account.unreadable)}
    lines = [f"Files: {', '.join(f'{number} {kind}' for kind, number in counts.items())}. Searched {account.searched}."]
    found = _with_counts(account.found)
    if account.groups:
        faces, groups = sum(account.groups.values()), len(account.groups)
        found.append(f"{count(faces, 'face')} in {count(groups, 'group')} without a name")
    found += [f"{count(account.loose, 'face')} in no group"] if account.loose else []
    lines += [f"Found: {', '.join(found)}."] if found else []
    lines += [f"Took {count(account.excluded, 'excluded file')} out of the library."] if account.excluded else []
    return lines


def _imports(account: Indexed) -> list[str]:
    read = ", ".join(f"{source} for {count(files, 'file')}" for source, files in account.imported.items())
    lines = {
        f"Read names from {read}.": read,
        f"Took the names of {count(account.tagged, 'face')} from face tags.": account.tagged,
        f"Worked out whose faces are meant by: {', '.join(_at_most(list(account.placed)))}.": account.placed,
        f"Dated {count(account.dated, 'file')} by a sidecar, by Takeout or by name.": account.dated,
    }
    unclear = [f"Unclear: group {each.groups[0]} may be {' or '.join(each.offered)}." for each in account.unclear]
    return [line for line, applies in lines.items() if applies] + unclear[:_MOST_LISTED]


def _advise(account: Indexed) -> None:
    for each in account.offline[:_MOST_LISTED]:
        say(f"Offline: {each.folder} ({count(each.files, 'file')}).")
    if account.offline:
        say(
            "Nothing of an offline folder is dropped. If it has moved, index its new place; if it is gone for good,"
            " run `facehull index --forget FOLDER`."
        )
    if account.exclusions:
        say(f"Excluded: {', '.join(account.exclusions)}. `--include` takes that back.")
    if account.unmatched:
        say(f"Nothing matches {' or '.join(map(repr, account.unmatched))}, so nothing was left out for that.")
    if account.tagged or account.placed:
        say("`facehull undo` takes the imported names back.")
    if account.unclear[_MOST_LISTED:]:
        say("`facehull check` lists all the groups that are unclear.")
    if account.groups or account.unclear:
        say("`facehull group` lists the groups, and `facehull name NAME --group NUMBER` names one.")


def _with_counts(faces: dict[str, int]) -> list[str]:
    return _at_most([f"{name} ({number})" for name, number in faces.items()])


def _at_most(people: list[str]) -> list[str]:
    return [*people[:_MOST_NAMED], f"{len(people) - _MOST_NAMED} more people"] if people[_MOST_NAMED:] else people
