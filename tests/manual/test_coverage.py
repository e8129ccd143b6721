"""Nothing that users can call is missing from the manual, and its links lead somewhere."""

import inspect
import re

import pytest
import typer
from helpers import ROOT
from manual import blocks, prose, sections

import facehull
from facehull.cli import app
from facehull.library.recognition.stream import Stream

COMMANDS = typer.main.get_command(app).commands
_GALLERY = inspect.getsource(facehull.Gallery)
FOR_FACEHULL_ITSELF = set(re.findall(r"def (\w+)", _GALLERY[_GALLERY.index("# For the pages") :]))
CALLS = {
    f"{prefix}.{name}": call
    for prefix, owner, names in (
        ("facehull", facehull, [name for name in facehull.__all__ if name.islower() or name == "Gallery"]),
        ("gallery", facehull.Gallery, set(dir(facehull.Gallery)) - FOR_FACEHULL_ITSELF),
        ("stream", Stream, dir(Stream)),
        ("core", facehull.core, facehull.core.__all__),
        ("estimators", facehull.estimators, facehull.estimators.__all__),
    )
    for name in sorted(names)
    if not name.startswith("_") and callable(call := getattr(owner, name))
}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_all_its_options_and_an_example(name):
    page = sections("command-line.md")
    options = {option for parameter in COMMANDS[name].params for option in parameter.opts if option.startswith("-")}
    described = set(re.findall(r"(?<=[` ])--?[a-z-]+", prose(page[name] + page["Shared options"])))
    in_its_table = re.findall(r"`(--?[a-z-]+)", "".join(re.findall(r"^\| `-.*?\|", page[name], re.MULTILINE)))
    assert options - described == set() == set(in_its_table) - options
    assert f"facehull {name}" in blocks(page[name], "sh")[0]


@pytest.mark.parametrize("name", CALLS)
def test_a_call_has_its_signature_its_parameters_and_an_example(name):
    page = sections("python.md")
    parameters = [
        each.replace(annotation=each.empty)
        for each in inspect.signature(CALLS[name]).parameters.values()
        if each.name != "self"
    ]
    (text,) = (text for text in page.values() if f"\n{name}{inspect.Signature(parameters)}\n" in text)
    shared = re.findall(r"^\|(.*?)\|", page["Shared parameters"], re.MULTILINE)
    described = set(re.findall(r"`(\w+)`", prose(text) + "".join(shared)))
    assert {each.name for each in parameters} - described == set()
    assert f"{name}(" in blocks(text, "pycon")[0]


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", prose(page.read_text())):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", prose(target.read_text()), re.MULTILINE)
            assert anchor in [re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings], path
