"""Give a new worktree the packages that no setup command installs there. It blocks.

Nothing is linked, so what a program installs in the worktree never reaches the source.
"""

import os
import re
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from termdeck.workspace.git import Git, split_records

_RECIPE_FILES = ("Makefile", "makefile", "GNUmakefile", "justfile", "package.json")
# The kernel cuts a script's first line at a space, or if it is long. This is pip's way round that.
_LONG_SHEBANG = re.compile(rb"\A#!(/.*/bin/python[\d.]*)\n")
_BY_SH = b"""#!/bin/sh\n'''exec' "\\1" "$0" "$@"\n' '''\n"""


def lend_packages(sources: Sequence[Path], folder: Path, checks: Iterable[str] | None) -> None:
    """Each `node_modules`, and each virtual environment that a check or a recipe names.

    It comes from the first of `sources` that has it. An environment that is only active needs no
    stand-in, since the PATH leads to it. With None for `checks`, no environment is lent.
    """
    listing = ("ls-files", "-z", "--", ":(glob)**/package.json")
    manifests = split_records(Git(folder).run(*listing))
    named = "" if checks is None else "\n".join([*checks, *_recipes(folder)])
    for source in map(Path.resolve, sources):
        wanted = {source / Path(one).with_name("node_modules"): _copy for one in manifests}
        for mark in source.glob("*/pyvenv.cfg"):
            if re.search(rf"(?<![\w.-]){re.escape(mark.parent.name)}(/|$)", named, re.MULTILINE):
                wanted[mark.parent] = _stand_in
        for packages, make in wanted.items():
            target = folder / packages.relative_to(source)
            if packages.is_dir() and packages.resolve() == packages and not os.path.lexists(target):
                # It gets its name last, so that a restart never finds half of it.
                unfinished = target.with_name(".termdeck-lending")
                shutil.rmtree(unfinished, ignore_errors=True)
                make(packages, unfinished)
                (unfinished / ".gitignore").unlink(missing_ok=True)
                (unfinished / ".gitignore").write_text("*\n")
                unfinished.rename(target)


def _copy(source: Path, target: Path) -> None:
    shutil.copytree(source, target, symlinks=True)


def _stand_in(source: Path, target: Path) -> None:
    """An environment of its own, with the same programs, that also sees the other's packages."""
    _copy(source / "bin", target / "bin")
    shutil.copy(source / "pyvenv.cfg", target)
    old, new = os.fsencode(source), os.fsencode(target.with_name(source.name))
    for program in (one for one in (target / "bin").iterdir() if not one.is_symlink()):
        if program.is_file() and old in (text := program.read_bytes()) and b"\0" not in text:
            program.write_bytes(_LONG_SHEBANG.sub(_BY_SH, text.replace(old, new)))
    for packages in source.glob("lib/*/site-packages"):
        (own := target / packages.relative_to(source)).mkdir(parents=True)
        (own / "lent.pth").write_text(f"import site; site.addsitedir({str(packages)!a})\n")
    if (source / "lib64").is_symlink():
        (target / "lib64").symlink_to("lib")


def _recipes(folder: Path) -> Iterator[str]:
    for name in _RECIPE_FILES:
        with suppress(OSError):
            if not (folder / name).is_symlink():
                yield (folder / name).read_text(errors="replace")
