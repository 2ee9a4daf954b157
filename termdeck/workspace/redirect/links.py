"""Links into the checkout: those of npm workspaces, `npm link`, and programs linked by hand."""

import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from termdeck.workspace.git import Git, split_records
from termdeck.workspace.redirect.mapping import Redirection


def inward_links(folder: Path, redirection: Redirection) -> dict[Path, Path]:
    """The links in `folder` to the checkout's own code, each with where it should lead."""
    found, inside = {}, f"{redirection.checkout}{os.sep}"
    for link, target in _links(folder):
        there = redirection.counterpart(target) if f"{target}{os.sep}".startswith(inside) else None
        if there and not redirection.is_installed(there):
            found[Path(link).relative_to(folder)] = there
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


def _links(folder: Path) -> Iterator[tuple[str, str]]:
    """Each link with its real path, also in npm's `@scope` and `.bin` folders."""
    with suppress(OSError):
        real = folder.stat()
        links, inner = _scanned(folder, real.st_ino, real.st_mtime_ns)
        yield from links
        for one in inner:
            yield from _links(one)


@lru_cache(maxsize=256)
def _scanned(folder: Path, *_version: int) -> tuple[list[tuple[str, str]], list[Path]]:
    """Following all the links of `/usr/bin` would otherwise be most of what a step costs."""
    links, inner = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            if (entry.name.startswith("@") or entry.name == ".bin") and entry.is_dir():
                inner.append(Path(entry))
            elif entry.is_symlink():
                links.append((entry.path, os.path.realpath(entry)))
    return links, inner
