"""Python, git, rg, the agents and the terminal."""

import os
import platform
import re
import shutil
import sqlite3
import subprocess
import sys
from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial

from termdeck.admin.doctor.finding import Finding
from termdeck.agents.find_program import installed
from termdeck.agents.profile import Profile
from termdeck.agents.readiness import missing_requirement
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

Env = Mapping[str, str]

_MERGING_GIT = (2, 38)
_VERSION_SECONDS = 20


class _TooSlow(TermdeckError):
    """A program has not told its version in time, which does not show that it is broken."""


class _NoVersion(TermdeckError):
    """A program runs, but fails when it is asked for its version."""


def check_python() -> Finding:
    detail = f"{platform.python_version()} at {sys.executable}, SQLite {sqlite3.sqlite_version}"
    try:
        with closing(sqlite3.connect(":memory:")) as probe:
            probe.execute("CREATE VIRTUAL TABLE words USING fts5(text)")
    except sqlite3.Error:
        cure = "reinstall termdeck with a Python whose SQLite has FTS5, such as uv's"
        return Finding("python", "fail", f"{detail} cannot search text", cure)
    return Finding("python", "ok", detail)


def check_git(env: Env) -> Finding:
    try:
        said = _version("git", env)
    except TermdeckError as error:
        return Finding("git", "fail", str(error), "install git; checkpoints and plans need it")
    if _numbers(said) < _MERGING_GIT:
        cure = "upgrade to git {}.{} or newer".format(*_MERGING_GIT)
        return Finding("git", "warn", f"{said} cannot merge worktrees", cure)
    return Finding("git", "ok", said)


def check_rg(env: Env) -> Finding:
    try:
        return Finding("rg", "ok", _version("rg", env))
    except TermdeckError as error:
        return Finding("rg", "note", str(error), "install ripgrep to search large projects faster")


def check_agents(profiles: Iterable[Profile], env: Env) -> list[Finding]:
    with ThreadPoolExecutor() as pool:
        return list(pool.map(partial(_check_agent, env), (one for one in profiles if one.program)))


def check_terminal(env: Env) -> Finding:
    term = one_line(env.get("TERM", ""))
    if term in ("", "dumb"):
        cure = "open the deck in a terminal emulator, with TERM=xterm-256color or the like"
        return Finding("terminal", "warn", f"TERM is {term or 'not set'}", cure)
    locale = one_line(env.get("LC_ALL") or env.get("LC_CTYPE") or env.get("LANG") or "not set")
    if "utf8" not in locale.lower().replace("-", ""):
        cure = "set LANG to a UTF-8 locale, such as C.UTF-8"
        return Finding("terminal", "warn", f"the locale is {locale}", cure)
    true_colour = ", true colour" if env.get("COLORTERM") in ("truecolor", "24bit") else ""
    return Finding("terminal", "ok", f"{term}, {locale}{true_colour}")


def _check_agent(env: Env, profile: Profile) -> Finding:
    name = f"agent {profile.name}"
    how = f"`{profile.install}`" if profile.install else f"set agents.{profile.name}.program"
    if lack := missing_requirement(profile, env):
        return Finding(name, "note", "no model to ask", f"it {lack}")
    if profile.command[0] == sys.executable:
        return Finding(name, "ok", "built in")
    if not (found := installed(profile, env)):
        return Finding(name, "note", "not installed", f"to use it: {how}")
    try:
        said = _version(found.program, {**env, "PATH": found.search_path or env.get("PATH", "")})
    except _TooSlow as error:
        return Finding(name, "warn", str(error), "if the machine is busy, try again later")
    except TermdeckError as error:
        if profile.install:
            return Finding(name, "warn", str(error), f"reinstall it: {how}")
        if isinstance(error, _NoVersion):
            return Finding(name, "note", str(error), "if it has no such option, nothing is wrong")
        return Finding(name, "warn", str(error), f"repair it, or {how}")
    detail = f"{said} at {found.program}"
    if profile.version_run and _numbers(said) > _numbers(profile.version_run):
        run = f"the {profile.version_run} that termdeck was run with"
        cure = "if its state or a request is misread, `termdeck explain SESSION` shows why"
        return Finding(name, "note", f"{detail}, newer than {run}", cure)
    return Finding(name, "ok", detail)


def _numbers(said: str) -> tuple[int, ...]:
    """Those of the first version in it."""
    found = re.search(r"\d+(\.\d+)+", said)
    return tuple(map(int, found[0].split("."))) if found else ()


def _version(program: str, env: Env) -> str:
    path = shutil.which(program, path=env.get("PATH", os.defpath))
    if path is None:
        raise TermdeckError("not on your PATH")
    try:
        done = subprocess.run(
            [path, "--version"], env=env, input=b"", capture_output=True, timeout=_VERSION_SECONDS
        )
    except subprocess.TimeoutExpired as error:
        raise _TooSlow(f"`{path} --version` gave no answer in {_VERSION_SECONDS} s") from error
    except OSError as error:
        raise TermdeckError(f"{path} does not run: {error}") from error
    said = (done.stdout or done.stderr).decode(errors="replace").strip().partition("\n")[0]
    if done.returncode:
        raise _NoVersion(f"`{path} --version` exits {done.returncode}: {one_line(said)}")
    return one_line(said, 80)
