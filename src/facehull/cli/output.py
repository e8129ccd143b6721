"""Results to standard output, as a table, JSON or CSV; messages and progress to standard error."""

import csv
import json
import re
import shlex
import sys
import time
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

import typer

from facehull.errors import UsageError
from facehull.results import Correction, Problem

DIFFERENT, FAILED = 1, 2
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_TABLE_PAGE, _MOST_DOUBTS = 200, 3
_QUIET_SECONDS, _LOG_EVERY = 1.5, 10.0


def plain(text: object) -> str:
    """A file name must not be able to drive the terminal."""
    return _CONTROL.sub(lambda found: ascii(found[0])[1:-1], str(text))


def say(message: str) -> None:
    print(plain(message), file=sys.stderr, flush=True)


def count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def finish(failed: object) -> None:
    if failed:
        raise typer.Exit(FAILED)


def say_problems(problems: Iterable[Problem], prefix: str = "") -> None:
    for problem in problems:
        say(f"{prefix}{problem.source}: {problem.cause}")


def say_unreadable(source: str, error: str | None, *, in_part: bool) -> None:
    if error:
        say(f"Cannot read {'all of ' if in_part else ''}{source}: {error}")


def say_passed_over(files: int) -> None:
    if files:
        what = count(files, "file or folder", "files or folders")
        say(f"Passed over {what}: other kinds of file, recycle bins, snapshots or previews.")


def say_doubts(correction: Correction) -> None:
    """No command prompts, so each question comes with the commands that answer it."""
    for question in correction.questions[:_MOST_DOUBTS]:
        name, (kind, number) = shlex.quote(question.name or ""), question.key.split()
        yes = f"check --keep {number}" if kind == "face" else f"name {name} --group {number}"
        no = f"--group {question.groups[0]}" if question.groups else f"--face {number}"
        is_its_cause = question.person in correction.people and correction.action != "reject"
        undo = " If it was a slip, run `facehull undo`." * is_its_cause
        say(f"{question.doubt} If so, run `facehull {yes}`; if not, `facehull reject {name} {no}`.{undo}")
    if correction.questions[_MOST_DOUBTS:]:
        say("`facehull check` lists the other doubts.")


class Results:
    """Takes each result both as a JSON record and as rows, and prints the form that was asked for."""

    def __init__(self, columns: Sequence[str], as_json: bool = False, as_csv: bool = False) -> None:
        if as_json and as_csv:
            raise UsageError("choose one of --json and --csv")
        self.is_table, self.is_csv = not (as_json or as_csv), as_csv
        self.columns, self._as_json = list(columns), as_json
        self._rows: list[list[str] | str] = []
        self._started = False

    def __enter__(self) -> "Results":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        if self.is_csv and failure is None:
            self._write_csv([])
        self._print_table()
        sys.stdout.flush()

    def add(self, record: Any, *rows: Sequence[object]) -> None:
        if self._as_json:
            print(json.dumps(record, default=asdict), flush=True)
        elif self.is_csv:
            self._write_csv(rows)
        else:
            self._rows += [["" if cell is None else plain(cell) for cell in row] for row in rows]
            if len(self._rows) >= _TABLE_PAGE:
                self._print_table()

    def note(self, text: str) -> None:
        """A line under the last row, in a table only."""
        if self.is_table:
            self._rows.append(f"    {plain(text)}")

    def _write_csv(self, rows: Iterable[Sequence[object]]) -> None:
        writer = csv.writer(sys.stdout, lineterminator="\n", quoting=csv.QUOTE_MINIMAL)
        if not self._started:
            self._started = True
            writer.writerow(self.columns)
        writer.writerows([_spreadsheet_text(cell) if isinstance(cell, str) else cell for cell in row] for row in rows)

    def _print_table(self) -> None:
        if not self._rows:
            return
        lines = self._rows if self._started else [self.columns, *self._rows]
        cells = (row for row in lines if isinstance(row, list))
        widths = [max(map(_width, column)) for column in zip(self.columns, *cells, strict=True)]
        for row in lines:
            padded = (cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
            print(row if isinstance(row, str) else "  ".join(padded).rstrip())
        self._rows, self._started = [], True


def _spreadsheet_text(text: str) -> str:
    """No cell may start a formula, also where a spreadsheet splits on semicolons."""
    return re.sub(r"(^|;)(?=[\s\"]*[=+\-@])", r"\1'", plain(text))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text if not unicodedata.combining(each))


class ProgressDisplay:
    """Silent for short work; then a bar on a terminal, or an occasional line in a log."""

    def __init__(self) -> None:
        self._next = time.monotonic() + (_QUIET_SECONDS if sys.stderr.isatty() else _LOG_EVERY)
        self._bar: Any = None

    def __call__(self, activity: str, done: float, total: float) -> None:
        downloading = activity.startswith("Downloading")
        if not sys.stderr.isatty():
            if time.monotonic() >= self._next or (downloading and done == total):
                self._next = time.monotonic() + _LOG_EVERY
                say(f"{activity}: {done / max(total, 1):.0%}")
        elif downloading or self._bar or time.monotonic() >= self._next:
            self._bar = self._bar or _start_bar()
            task = self._bar.tasks[0]
            if task.description != activity:
                self._bar.reset(task.id, description=activity)
            self._bar.update(task.id, completed=done, total=total)

    def close(self) -> None:
        if self._bar:
            self._bar.stop()
            self._bar = None


def _start_bar() -> Any:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, soft_wrap=True)
    bar = Progress(console=console, transient=True, redirect_stdout=sys.stdout.isatty(), refresh_per_second=4)
    bar.add_task("")
    bar.start()
    return bar
