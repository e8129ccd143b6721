import re

from helpers import ROOT, released_file


def text_of(page, version="today"):
    return (ROOT / "docs" / page).read_text() if version == "today" else released_file(version, f"docs/{page}")


def sections(page, version="today"):
    """The text under each second-level heading."""
    _, *parts = re.split(r"^## (.*)\n", text_of(page, version), flags=re.MULTILINE)
    return dict(zip(parts[::2], parts[1::2], strict=True))


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def prose(text):
    return re.sub(r"```.*?```", "", text, flags=re.DOTALL)
