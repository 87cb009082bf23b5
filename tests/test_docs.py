"""The manual's examples run as written.

A page runs top to bottom in one directory. `csv NAME` blocks become files; then the `hustings` commands of
`sh` blocks, and all `python` blocks, are run.
"""

import re
import shlex
from pathlib import Path

import pytest

from hustings.cli import app

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
ARCHIVE_PAGE_NAMES = ("backtest", "congress", "data", "seats")
OPTION_PATTERN = r"(?<![\w-])--[a-z][a-z-]*"


def find_code_blocks(page):
    return re.findall(r"^```(\w+) ?(\S*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def parse_commands(text):
    lines = [shlex.split(line, comments=True) for line in text.replace("\\\n", " ").splitlines()]
    return [words[1:] for words in lines if words[:1] == ["hustings"] and "download" not in words]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if find_code_blocks(page)], ids=lambda page: page.stem
)
def test_documented_examples_run(page, run_cli, request, tmp_path, monkeypatch):
    if page.stem in ARCHIVE_PAGE_NAMES:
        request.getfixturevalue("archive")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "example"}
    for kind, file, text in find_code_blocks(page):
        if file:
            Path(file).write_text(text, encoding="utf-8")
        elif kind == "python":
            exec(compile(text, page.name, "exec"), names)
        elif kind == "sh":
            for arguments in parse_commands(text):
                actual = run_cli(*arguments)
                assert actual.exit_code == 0, (arguments, actual.err)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_documentation_links_resolve(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists(), path
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in headings]


def test_readme_links_every_page():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    assert [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name}" not in readme] == []


def test_documented_options_match_help(run_cli):
    commands = [[name] for name in app if not name.startswith("-")]
    commands += [["archive", "download"], ["archive", "status"], []]
    help_text = "".join(run_cli(*command, "--help").out for command in commands)
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES if page.stem != "CHANGELOG")
    # Other programs' command lines and the style sheet's variables also have words that start with "--".
    manual = re.sub(r"^.*\b(pip|python|pytest) .*$|^- A style sheet.*(\n .*)*", "", manual, flags=re.M)
    assert set(re.findall(OPTION_PATTERN, manual)) == set(re.findall(OPTION_PATTERN, help_text)) - {
        "--version"
    }


def test_architecture_paths_exist():
    text = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = set(re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", text)) - {"models/national_swing/"}
    base_directories = [ROOT, ROOT / "src" / "hustings", ROOT / "src" / "hustings" / "polls"]
    assert paths
    assert [path for path in paths if not any((base / path).exists() for base in base_directories)] == []


def test_readme_accuracy_figures_match_manual():
    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    section = readme.partition("## Accuracy and limits")[2].partition("\n## ")[0]
    figures = re.findall(r"\d\.\d\d", section)
    record = "".join(
        (ROOT / "docs" / name).read_text(encoding="utf-8")
        for name in ("accuracy.md", "average-projection.md")
    )
    assert figures
    assert [figure for figure in figures if figure not in record] == []
