"""Paths as people write them."""

from collections.abc import Mapping


def abbreviated(path: str, env: Mapping[str, str]) -> str:
    home = env.get("HOME", "").rstrip("/")
    return "~" + path[len(home) :] if home and f"{path}/".startswith(f"{home}/") else path


def expanded(path: str, env: Mapping[str, str]) -> str:
    return env.get("HOME", "~") + path[1:] if f"{path}/".startswith("~/") else path
