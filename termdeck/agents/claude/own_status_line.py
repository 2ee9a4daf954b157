"""Find the user's own status line for `status_line.sh`, which runs this in Claude's environment.

It prints shell code that sets `own` to the command. In the file that its argument names, it leaves
code that does so only while no settings have changed. It imports nothing of termdeck's.
"""

import json
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from shlex import quote

_LOCAL = ".claude/settings.local.json"
_GIT_SECONDS = 5


def main(cache: Path) -> None:
    project = os.environ.get("CLAUDE_PROJECT_DIR", "")
    files = _settings_files(Path(project or "."))
    tests = [f'[ "$CLAUDE_PROJECT_DIR" = {quote(project)} ]']
    for name in ("TERMDECK_LAUNCH", "CLAUDE_CONFIG_DIR"):
        tests.append(f'[ "${name}" = {quote(os.environ.get(name, ""))} ]')
    for file in files:
        path = quote(str(file))
        unchanged = f"[ -e {path} ] && [ {path} -ot {quote(str(cache))} ]"
        tests.append(unchanged if os.path.exists(file) else f"[ ! -e {path} ]")
    command = next(filter(None, map(_command_in, files)), "")
    code = f"own={quote(command)}\n".encode(errors="replace")
    with suppress(OSError):
        fresh = cache.with_suffix(f".{os.getpid()}")
        fresh.write_bytes(os.fsencode(" && ".join(tests)) + b" && " + code)
        fresh.replace(cache)
    sys.stdout.buffer.write(code)


def _settings_files(project: Path) -> list[Path]:
    """The strongest comes first."""
    home = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
    checkout = _main_checkout(project)
    shared = [checkout / _LOCAL] if checkout else []
    return [*shared, project / _LOCAL, project / ".claude/settings.json", home / "settings.json"]


def _main_checkout(project: Path) -> Path | None:
    """Its local settings hold in every subfolder and worktree, if it is the user's own."""
    ask = ["git", "-C", str(project), "rev-parse", "--git-common-dir"]
    with suppress(OSError, subprocess.SubprocessError):
        said = subprocess.run(ask, capture_output=True, check=True, timeout=_GIT_SECONDS).stdout
        git = (project / os.fsdecode(said.rstrip(b"\n"))).resolve()
        places = filter(Path.exists, (git.parent, git, git.parent / ".claude"))
        is_own = all(place.stat().st_uid == os.getuid() for place in places)
        if git.name == ".git" and git.parent != Path.home() and is_own:
            return git.parent
    return None


def _command_in(file: Path) -> str:
    with suppress(OSError, ValueError, RecursionError):
        match json.loads(file.read_bytes()) if file.is_file() else None:
            case {"statusLine": {"type": "command", "command": str(command)}}:
                return command or ":"
    return ""


if __name__ == "__main__":
    main(Path(sys.argv[1]))
