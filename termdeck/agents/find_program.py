"""Find the program to run. It blocks, so call it from a thread."""

import glob
import os
import re
import shutil
from collections.abc import Iterator, Mapping

from termdeck.agents.profile import Profile
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError

_INSTALL_FOLDERS = (
    "~/.local/bin",
    "~/bin",
    "~/.{program}/bin",
    "~/.{program}/local",
    "~/.npm-global/bin",
    "~/.bun/bin",
    "~/.volta/bin",
    "~/.cargo/bin",
    "~/go/bin",
    "~/.local/share/pnpm",
    "~/Library/pnpm",
    "~/.local/share/mise/shims",
    "~/.asdf/shims",
    "~/.nvm/versions/node/*/bin",
    "~/.local/share/fnm/node-versions/*/installation/bin",
    "~/.nix-profile/bin",
    "/opt/homebrew/bin",
    "/home/linuxbrew/.linuxbrew/bin",
    "/usr/local/bin",
    "/snap/bin",
)


@dataclass(frozen=True)
class FoundProgram:
    program: str
    search_path: str | None = None
    """The PATH to give it, when it was found elsewhere: its interpreter may lie beside it."""


def locate(
    program: str, profile: Profile, cwd: str, env: Mapping[str, str], spare_path: str = ""
) -> FoundProgram:
    """Look for `program` at its own path, then on PATH, then where agents are usually installed."""
    if not os.path.isdir(cwd):
        raise TermdeckError(f"there is no folder {cwd}; create it, or choose another")
    if not os.access(cwd, os.X_OK):
        raise TermdeckError(f"you may not enter the folder {cwd}; choose another")
    if "/" in program:
        path = os.path.join(cwd, os.path.expanduser(program))
        if shutil.which(path):
            return FoundProgram(path)
        cure = "is not executable; try chmod +x" if os.path.isfile(path) else "does not exist"
        raise TermdeckError(f"{path} {cure}")
    search_path = env.get("PATH", os.defpath)
    folders = (os.path.join(cwd, part) for part in search_path.split(":"))
    if found := shutil.which(program, path=":".join(folders)):
        return FoundProgram(found)
    elsewhere = [folder for folder in spare_path.split(":") if os.path.isabs(folder)]
    if profile.program:
        elsewhere += _install_folders(program, env.get("HOME") or os.path.expanduser("~"))
    if found := shutil.which(program, path=":".join(elsewhere)):
        return FoundProgram(found, f"{search_path}:{os.path.dirname(found)}")
    is_agents_own = profile.install and [program] == list(profile.command[:1])
    cure = f"install it with `{profile.install}`" if is_agents_own else "install it"
    raise TermdeckError(f"`{program}` is not on your PATH; {cure}, or give its full path")


def installed(profile: Profile, env: Mapping[str, str]) -> FoundProgram | None:
    """An agent's own program, wherever it would be started."""
    try:
        return locate(profile.command[0], profile, "/", env)
    except TermdeckError:
        return None


def _install_folders(program: str, home: str) -> Iterator[str]:
    for folder in _INSTALL_FOLDERS:
        pattern = folder.format(program=glob.escape(program))
        found = glob.glob(glob.escape(home) + pattern[1:] if pattern[0] == "~" else pattern)
        yield from sorted(found, key=_version, reverse=True)


def _version(folder: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", folder)]
