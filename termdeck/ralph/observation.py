"""Look at the workspace: its files, its git status and its AGENTS.md."""

from contextlib import suppress

from termdeck.core.dataclass import dataclass
from termdeck.core.decoding import NotText
from termdeck.core.errors import TermdeckError
from termdeck.core.text import plural
from termdeck.ralph.guardrails.paths import PathBounds
from termdeck.ralph.outcomes import ToolFailure
from termdeck.ralph.tools.files import read_file
from termdeck.workspace.files.listing import all_files
from termdeck.workspace.git import Git
from termdeck.workspace.root import holds_home

_MOST_FILES = 300
_MOST_CHANGES = 50


@dataclass(frozen=True)
class Observation:
    text: str
    headline: str


def observe(bounds: PathBounds) -> Observation:
    parts, news = ["The workspace as it is now."], []
    with suppress(TermdeckError):
        # Walking a whole home folder would take minutes.
        names = [] if holds_home(bounds.root) else all_files(bounds.root)
        shown = sorted(sorted(names, key=lambda name: (name.count("/"), name))[:_MOST_FILES])
        parts.append("\n".join([f"Files ({len(shown)} of {len(names)}):", *shown]))
        news.append(plural(len(names), "file"))
    with suppress(TermdeckError):
        git = Git(bounds.root, settings=("color.status=false",))
        branch, *changes = git.line("status", "--short", "--branch", ".").split("\n")
        parts.append("\n".join(["git status:", branch, *changes[:_MOST_CHANGES]]))
        news.append(f"{plural(len(changes), 'change')} in git")
    with suppress(TermdeckError, ToolFailure, OSError):
        try:
            parts.append(f"AGENTS.md, which you follow:\n{read_file(bounds.inside('AGENTS.md'))}")
            news.append("AGENTS.md")
        except NotText as error:
            news.append(str(error))
    return Observation("\n\n".join(parts), ", ".join(news) or "nothing")
