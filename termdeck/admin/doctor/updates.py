"""Compare this version with the tags at the git URL that it was installed from."""

import json
import re
import subprocess
import time
from collections.abc import Mapping
from contextlib import suppress
from importlib import metadata

from termdeck import __version__
from termdeck.admin.doctor.finding import Finding
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths, private_folder
from termdeck.core.text import version_numbers

_DAY_SECONDS = 86400
_PATIENCE_SECONDS = 30
_RELEASE = re.compile(r"\trefs/tags/v?(\d{1,9}(?:\.\d{1,9})+)$", re.MULTILINE)


def check_updates(paths: Paths, env: Mapping[str, str]) -> Finding:
    url = _origin()
    if url is None:
        cure = "update it the way you installed it"
        return Finding("updates", "note", "it was not installed from a git URL", cure)
    shown = re.sub(r"(?<=://)[^/@]*:[^/@]*@", "", url)
    try:
        newest = _remembered(paths, shown) or _ask(paths, url, shown, env)
    except TermdeckError as error:
        return Finding("updates", "warn", str(error), f"check that `git ls-remote {shown}` works")
    if version_numbers(newest) > version_numbers(__version__):
        cure = "`pipx upgrade termdeck` or `uv tool upgrade termdeck`; programs keep running"
        return Finding("updates", "note", f"{newest} is out; this is {__version__}", cure)
    return Finding("updates", "ok", f"{shown} has nothing newer than {__version__}")


def _origin() -> str | None:
    """Installers note it in `direct_url.json` (PEP 610)."""
    with suppress(metadata.PackageNotFoundError, ValueError, KeyError):
        noted = json.loads(metadata.distribution("termdeck").read_text("direct_url.json") or "")
        if noted["vcs_info"]["vcs"] == "git":
            return str(noted["url"])
    return None


def _remembered(paths: Paths, url: str) -> str | None:
    with suppress(OSError, ValueError, KeyError, TypeError):
        last = json.loads((paths.state / "updates.json").read_text())
        if last["url"] == url and 0 <= time.time() - last["asked_at"] < _DAY_SECONDS:
            return str(last["newest"])
    return None


def _ask(paths: Paths, url: str, shown: str, env: Mapping[str, str]) -> str:
    try:
        done = subprocess.run(
            ["git", "ls-remote", "--tags", "--refs", "--", url],
            cwd="/",
            env={**env, "GIT_TERMINAL_PROMPT": "0"},
            input=b"",
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        raise TermdeckError(f"cannot read the tags at {shown}") from error
    newest: str = max(
        _RELEASE.findall(done.stdout.decode(errors="replace")), key=version_numbers, default="0"
    )
    with suppress(OSError):
        noted = {"url": shown, "asked_at": time.time(), "newest": newest}
        (private_folder(paths.state) / "updates.json").write_text(json.dumps(noted))
    return newest
