"""WebVTT."""

import html
from collections.abc import Iterable


def webvtt(cues: Iterable[tuple[float, float, str]], note: str) -> str:
    """From each cue's start, end and text."""
    blocks = (f"{_stamp(start)} --> {_stamp(end)}\n{html.escape(text, quote=False)}\n" for start, end, text in cues)
    return "\n".join(["WEBVTT\n", *blocks, f"NOTE {note}\n"])


def _stamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"{minutes // 60:02}:{minutes % 60:02}:{milliseconds / 1000:06.3f}"
