"""The files in a step's folder that no commit will hold. Every call blocks, and can be repeated.

While checks run in a worktree, these are moved out of it, so a check passes on what will be
committed or not at all. What stays is what any fresh worktree would have, or get again: the files
that its setup left, copies of the user's own, installed packages and caches.
"""

import filecmp
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.files import replace_file
from termdeck.core.paths import private_folder
from termdeck.workspace.git import Git, split_records
from termdeck.workspace.redirect.mapping import holds_packages


@dataclass(frozen=True)
class UncommittedFiles:
    folder: Path
    checkout: Path
    record: Path
    """Lists the ignored files that the folder was given."""
    began: Path
    """A file whose modification time says when the step's work began."""
    plan: str

    def note_given(self, afresh: bool) -> None:
        if afresh or not self.record.exists():
            given = {name: _stamp(self.folder / name) for name in self._listed()[0]}
            private_folder(self.record.parent)
            replace_file(self.record, json.dumps(given).encode())

    def note_start(self) -> None:
        private_folder(self.began.parent)
        self.began.touch()

    def set_aside(self) -> list[str]:
        """Move the worker's ignored files out of the folder, and return their names."""
        if self.folder == self.checkout or not self.record.exists():
            return []
        if not self._list.exists():
            given, (files, _) = json.loads(self.record.read_bytes()), self._listed()
            changed = [name for name in files if given.get(name) != _stamp(self.folder / name)]
            changed = [name for name in changed if not self._is_copy(name)]
            new = [name for name in changed if name not in given]
            edited = [name for name in changed if name in given and self._has_original(name)]
            private_folder(self._list.parent)
            for name in (*new, *edited):
                os.renames(self.folder / name, self._kept / name)
            for name in edited:
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copy2(self.checkout / name, self.folder / name)
            found = {"new": new, "edited": edited, "empty": [*self._drop_empty_folders()]}
            replace_file(self._list, json.dumps(found).encode())
        return sorted(
            name for some in json.loads(self._list.read_bytes()).values() for name in some
        )

    def put_back(self) -> None:
        """Undo `set_aside`. A file that a check has made again stays as the check made it."""
        if self.folder == self.checkout or not self._list.parent.exists():
            return
        found = json.loads(self._list.read_bytes()) if self._list.exists() else {}
        for name in _files_under(self._kept, self._kept):
            if name in found.get("edited", ()) or not os.path.lexists(self.folder / name):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                os.replace(self._kept / name, self.folder / name)
        for name in found.get("empty", ()):
            with suppress(OSError):
                (self.folder / name).mkdir(parents=True)
        shutil.rmtree(self._list.parent)

    def written(self, among: list[str]) -> list[str]:
        """Those ignored files and folders that the step wrote in, unless it was a cache."""
        since = _stamp(self.began)
        files = self._listed()[0] if among else []
        newer = (Path(name) for name in files if _stamp(self.folder / name) > since)
        touched = {str(one) for file in newer for one in (file, *file.parents)}
        return [name for name in among if name in touched]

    def altered(self, packages_too: bool) -> list[str]:
        """What the step has changed that will not be committed, and cannot be set aside."""
        if not (since := _stamp(self.began)):
            return []
        files, packages = self._listed()
        if self.folder != self.checkout and self.record.exists():
            given = json.loads(self.record.read_bytes())
            files = [name for name in files if name in given and not self._has_original(name)]
            since = max(since, self.record.stat().st_mtime_ns)
        # git overlooks edits to a file that is marked skip-worktree or assume-unchanged.
        tracked = split_records(self._git.run("ls-files", "-z", "-v"))
        files += [record[2:] for record in tracked if record[0] == "S" or record[0].islower()]
        found = [name for name in files if _stamp(self.folder / name) > since]
        for name in packages if packages_too else ():
            inner = _files_under(self.folder / name, self.folder, hidden=False)
            if any(_stamp(self.folder / one) > since for one in inner):
                found.append(f"{name}/")
        return found

    @property
    def _git(self) -> Git:
        return Git(self.folder, {"GIT_CEILING_DIRECTORIES": str(self.folder.parent)})

    @property
    def _list(self) -> Path:
        return self.folder.with_name(f"{self.folder.name}.aside") / "list.json"

    @property
    def _kept(self) -> Path:
        return self._list.with_name("files")

    def _listed(self) -> tuple[list[str], list[str]]:
        """The ignored files, and the ignored folders of installed packages."""
        files, packages = {}, {}
        # git lists the contents of a folder that ignores itself, as caches and environments do.
        waiting = [*{self._outermost(Path(name)) for name in self._others("-i")}]
        while waiting:
            path = waiting.pop()
            name = str(path.relative_to(self.folder))
            if holds_packages(path):
                packages[name] = True
            elif path.is_symlink() or path.is_file():
                files[name] = True
            elif not _is_cache(path):
                with suppress(OSError):
                    waiting += path.iterdir()
        return sorted(files.keys() - {self.plan}), sorted(packages)

    def _outermost(self, name: Path) -> Path:
        folders = (self.folder / parent for parent in reversed(name.parents[:-1]))
        whole = (one for one in folders if holds_packages(one) or _is_cache(one))
        return next(whole, self.folder / name)

    def _drop_empty_folders(self) -> Iterator[str]:
        """Remove the folders that hold no file, since git would not commit them.

        Yields their names.
        """
        for name in self._others():
            inside = [*os.walk(self.folder / name)]
            if inside and not any(files for _, _, files in inside):
                yield from (f"{os.path.relpath(one, self.folder)}/" for one, _, _ in inside)
                shutil.rmtree(self.folder / name)

    def _others(self, *options: str) -> list[str]:
        asked = ("ls-files", "-z", "-o", "--exclude-standard", "--directory", *options)
        return split_records(self._git.run(*asked))

    def _has_original(self, name: str) -> bool:
        return (self.checkout / name).is_file()

    def _is_copy(self, name: str) -> bool:
        with suppress(OSError):
            return filecmp.cmp(self.folder / name, self.checkout / name, shallow=False)
        return False


def _is_cache(folder: Path) -> bool:
    return folder.name == "__pycache__" or os.path.exists(folder / "CACHEDIR.TAG")


def _stamp(path: Path) -> int:
    try:
        return path.lstat().st_mtime_ns
    except OSError:
        return 0


def _files_under(top: Path, root: Path, hidden: bool = True) -> Iterator[str]:
    """The files and links under `top`. Without `hidden`, dot files and caches are left out."""
    with suppress(OSError):
        for entry in [*os.scandir(top)]:
            if not hidden and entry.name.startswith((".", "__pycache__")):
                continue
            if entry.is_dir(follow_symlinks=False):
                yield from _files_under(Path(entry), root, hidden)
            else:
                yield os.path.relpath(entry, root)
