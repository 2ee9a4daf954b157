"""What termdeck knows about one agent. It is data: `profiles/*.toml`, and the user's config."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from termdeck.config.schema import required, setting

Words = tuple[str, ...]

SHELL = "shell"
"""The agent of every session that runs no coding agent."""


@dataclass(frozen=True)
class PermissionMode:
    arguments: Words = setting((), "Arguments that select the mode.")
    env: Mapping[str, str] = setting({}, "Variables that select the mode.")


@dataclass(frozen=True)
class Profile:
    name: str = required("The name of its table.")
    title: str = setting("", "Its name in full.")
    program: str = setting("", "The program to run. Empty means the user's shell.")
    install: str = setting("", "The command that installs it, shown when it is missing.")
    arguments: Words = setting((), "Arguments for every launch.")
    model: Words = setting((), "Arguments that choose `{model}`.")
    prompt: Words = setting((), "Arguments that give the first `{prompt}`. They come last.")
    permissions: Mapping[str, PermissionMode] = setting({}, "Its permission modes, by name.")
    start: Words = setting((), "Arguments that give a new conversation the id `{new}`.")
    resume: Words = setting((), "Arguments that resume `{conversation}`. They come first.")
    fork: Words = setting((), "Arguments that copy `{conversation}`, maybe as `{new}`.")
    log_format: str = setting("", "How its conversations are stored.")
    title_noise: re.Pattern[str] | None = setting(None, "What to leave out of its titles.")
