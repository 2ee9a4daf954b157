import re
from pathlib import Path

from termdeck.cli.manual.pages import pages

ROOT = Path(__file__).parents[2]


def test_generated_pages_are_current():
    stale = [name for name, text in pages().items() if (ROOT / name).read_text("utf-8") != text]
    assert stale == [], "run `make docs`"


def test_the_readme_lists_every_page_and_no_link_is_broken():
    readme = (ROOT / "README.md").read_text("utf-8")
    docs = sorted((ROOT / "docs").glob("*.md"))
    assert [page.name for page in docs if f"docs/{page.name}" not in readme] == []
    for page in [ROOT / "README.md", *docs]:
        prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text("utf-8"))
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
