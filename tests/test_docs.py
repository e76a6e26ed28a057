"""Runs the manual's examples, page by page, in an empty folder."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FENCE = re.compile(r"^```(\w+)([^\n]*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)


def steps(page):
    """Each example of a page, as Python."""
    for language, options, text in FENCE.findall(page.read_text(encoding="utf-8")):
        if title := re.search(r'title="(.+?)"', options):
            yield f"__import__('pathlib').Path({title[1]!r}).write_text({text!r}, encoding='utf-8')"
        elif "skip" in options.split():
            continue
        elif language == "python":
            yield text
        elif language == "sh":
            for line in text.replace("\\\n", "").splitlines():
                if line.startswith("whyworlds"):
                    yield f"_command({shlex.split(line, comments=True)[1:]!r})"


PRELUDE = """
def _command(args):
    from whyworlds.cli import main
    try:
        main(args)
    except SystemExit as stop:
        assert not stop.code, args
"""


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))], ids=lambda page: page.name)
def test_a_pages_examples_run(page, tmp_path):
    script = tmp_path / "examples.py"
    script.write_text("\n".join([PRELUDE, *steps(page)]), encoding="utf-8")
    done = subprocess.run([sys.executable, script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_links_lead_somewhere(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\((?!https?:|#)([^)#\s]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_reference_is_what_the_parameter_models_give():
    generated = subprocess.check_output(
        [sys.executable, "-X", "utf8", ROOT / "docs/reference.py"], encoding="utf-8"
    )
    assert generated == (ROOT / "docs/reference.md").read_text(encoding="utf-8"), (
        "python docs/reference.py > docs/reference.md"
    )
