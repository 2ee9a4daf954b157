"""Links into the checkout: those of npm workspaces, `npm link`, and programs linked by hand."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from termdeck.workspace.git import Git, split_records
from termdeck.workspace.redirect.mapping import Redirection


def inward_links(folder: Path, redirection: Redirection) -> dict[Path, Path]:
    """The links in `folder` to the checkout's own code, each with where it should lead."""
    found = {}
    for entry in _entries(folder):
        there = redirection.counterpart(os.path.realpath(entry)) if entry.is_symlink() else None
        if there and not redirection.is_installed(there):
            found[Path(entry).relative_to(folder)] = there
    return found


def make_links(folder: Path, links: dict[Path, Path]) -> None:
    for name, target in links.items():
        link = folder / name
        if not (link.is_symlink() and link.readlink() == target):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            link.symlink_to(target)


def relink_node_modules(redirection: Redirection) -> None:
    """Mend each `node_modules` that was copied or linked into the worktree from the checkout."""
    top = redirection.folder
    if not os.path.lexists(top / "node_modules") and not (top / "package.json").exists():
        return
    ignored = Git(top).run("ls-files", "-z", "-oi", "--exclude-standard", "--directory")
    for folder in (top / name for name in split_records(ignored)):
        if folder.name == "node_modules" and (links := inward_links(folder, redirection)):
            for parent in sorted({folder, *((folder / name).parent for name in links)}):
                _make_own(parent)
            make_links(folder, links)


def _make_own(folder: Path) -> None:
    """Replace a link to a folder by a folder of links, so that nothing is written through it."""
    if folder.is_symlink():
        real, fresh = folder.resolve(), folder.with_name(f"{folder.name}.new")
        shutil.rmtree(fresh, ignore_errors=True)
        make_links(fresh, {Path(entry.name): entry for entry in real.iterdir()})
        folder.unlink()
        fresh.rename(folder)


def _entries(folder: Path) -> Iterator[os.DirEntry[str]]:
    """With those of npm's `@scope` and `.bin` folders."""
    with suppress(OSError), os.scandir(folder) as entries:
        for entry in entries:
            if (entry.name.startswith("@") or entry.name == ".bin") and entry.is_dir():
                yield from _entries(Path(entry))
            else:
                yield entry
