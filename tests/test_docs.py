import inspect
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer

import mien
from benchmarks.headlines import headlines
from mien import methods
from mien.cli.main import app
from tests.conftest import ROOT

PAGES = {
    page.relative_to(ROOT).as_posix(): page.read_text("utf-8")
    for page in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])
}
COMMAND = typer.main.get_command(app)


def fences(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.S | re.M)


def command_lines(page):
    lines = (
        shlex.split(line, comments=True)
        for fence in fences(page, "sh")
        for line in fence.split("\n")
    )
    return [words[1:] for words in lines if words[:1] == ["mien"]]


@pytest.mark.parametrize("page", [page for page in PAGES if fences(page, "python")])
def test_python_examples_run(page, examples):
    names = {}
    for code in fences(page, "python"):
        exec(compile(code, page, "exec"), names)


def test_the_guide_can_be_followed(examples):
    for words in command_lines("docs/guide.md"):
        done = subprocess.run([sys.executable, "-m", "mien", *words], capture_output=True)
        assert done.returncode == 0, (words, done.stderr)
    assert sorted(os.listdir("by-person")) == ["Ada Lovelace", "Grace Hopper"]  # noqa: PTH208


@pytest.mark.parametrize("page", [page for page in PAGES if command_lines(page)])
def test_commands_in_examples_exist_with_their_options(page):
    for words in command_lines(page):
        name = next(word for word in words if word in COMMAND.commands)
        known = {
            flag for one in (*COMMAND.params, *COMMAND.commands[name].params) for flag in one.opts
        }
        assert {word for word in words if word.startswith("-")} <= known


@pytest.mark.parametrize("name", COMMAND.commands)
def test_every_command_has_an_example_and_its_options_in_the_reference(name):
    command = COMMAND.commands[name]
    assert f"Example: mien {name}" in command.help
    (usage,) = re.findall(rf"^\| `{name}\b[^`]*`", PAGES["docs/commands.md"], re.M)
    flags = {one.opts[0] for one in command.params if one.opts[0].startswith("-")}
    assert set(re.findall(r"--[\w-]+", usage)) == flags - {"--json"}


def test_every_public_call_is_in_the_manual():
    manual = "".join(PAGES[f"docs/{name}.md"] for name in ("python", "review", "methods/README"))
    library = [name for name, _ in inspect.getmembers(mien.Library) if not name.startswith("_")]
    public = *mien.__all__, *methods.__all__, *library
    assert [name for name in public if not re.search(rf"`(mien\.)?{name}\b", manual)] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_somewhere_and_tables_are_filled(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (ROOT / page).parent / (file or Path(page).name)
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
    assert not re.search(r"<!-- table: \S+ -->\n<!-- end", PAGES[page])


def test_the_readme_repeats_the_manuals_figures():
    for table in headlines():
        assert table.markdown() in PAGES["README.md"]
