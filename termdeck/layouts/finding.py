"""Where layouts are, and reading one. All of this blocks."""

import hashlib
import re
from pathlib import Path

from termdeck.config.files import build_text, naming, parse_toml, read_text
from termdeck.config.schema import ConfigError, unknown
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line
from termdeck.deck.lifecycle import SESSION_LIMIT
from termdeck.layouts.file import SavedLayout

_IN_REPOSITORY = ".termdeck/layouts"
_NAME = re.compile(r"\w[\w .+-]{0,59}")


@dataclass(frozen=True)
class LayoutFile:
    name: str
    path: Path
    from_repository: bool
    text: str
    layout: SavedLayout

    @property
    def code(self) -> str:
        """A digest of its text, so that accepting it does not cover a later edit."""
        return hashlib.sha256(self.text.encode()).hexdigest()


def own_path(paths: Paths, name: str) -> Path:
    if not _NAME.fullmatch(name := name.strip().removesuffix(".toml")):
        raise UsageError(
            f"`{one_line(name, 70)}` cannot name a layout; use up to 60 letters, digits, spaces "
            "and dashes"
        )
    return paths.config / "layouts" / f"{name}.toml"


def layout_paths(paths: Paths, workspace: Path) -> dict[str, Path]:
    """By name. The user's own hides a repository's, so that no clone can take its place."""
    found = {
        path.stem: path
        for folder in (workspace / _IN_REPOSITORY, paths.config / "layouts")
        for path in folder.glob("*.toml")
        if _NAME.fullmatch(path.stem) and path.is_file()
    }
    return dict(sorted(found.items()))


def is_from_repository(paths: Paths, path: Path) -> bool:
    return path.parent != paths.config / "layouts"


def find_layout(paths: Paths, workspace: Path, name: str) -> LayoutFile:
    name, found = name.removesuffix(".toml"), layout_paths(paths, workspace)
    if not found:
        raise TermdeckError("there is no layout yet; `termdeck layout save NAME` writes one")
    if name not in found:
        raise unknown("layout", "", name, found)
    path = found[name]
    with naming(path):
        text = read_text(path)
        _check_size(parse_toml(text).get("tabs"))
        layout = build_text(SavedLayout, text)
    return LayoutFile(name, path, is_from_repository(paths, path), text, layout)


def _check_size(tabs: object) -> None:
    """Checking each pane is slow, so they are counted first. A tab that lists none has one."""
    tables = [tab for tab in tabs if isinstance(tab, dict)] if isinstance(tabs, list) else []
    listed = (tab.get("panes") for tab in tables)
    if sum(len(panes) if isinstance(panes, list) else 1 for panes in listed) > SESSION_LIMIT:
        raise ConfigError(f"it has more than the limit of {SESSION_LIMIT} panes; split it")
