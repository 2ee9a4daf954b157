"""What the user's git config asks of a commit: hooks and a signature. Every call blocks."""

import os
from collections.abc import Mapping
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.workspace.git import Git, split_records

_FALSE = ("false", "no", "off", "0", "")


@dataclass(frozen=True)
class CommitRules:
    checkout: Path
    hooks: Path
    """The user's own folder of hooks, which no edit in a worktree changes."""
    config: Mapping[str, str]
    configured_hooks: frozenset[str]
    """The events that `hook.NAME.event` names."""

    def hook(self, name: str) -> Path | None:
        path = self.hooks / name
        return path if path.is_file() and os.access(path, os.X_OK) else None

    def has_hook(self, *names: str) -> bool:
        return any(self.hook(name) or name in self.configured_hooks for name in names)

    @property
    def signs(self) -> bool:
        return self.config.get("commit.gpgsign", "").lower() not in _FALSE

    def fast_forwards(self, branch: str) -> bool:
        refused = "--no-ff" in self.config.get(f"branch.{branch}.mergeoptions", "").split()
        return not refused and self.config.get("merge.ff", "true").lower() not in _FALSE


def commit_rules(checkout: Path, env: Mapping[str, str]) -> CommitRules:
    """`env` is the user's, which may name another config than the server's does."""
    choosing = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG")
    git = Git(checkout, {name: value for name, value in env.items() if name.startswith(choosing)})
    records = (record.partition("\n") for record in split_records(git.run("config", "-z", "-l")))
    settings = [(key, value if has_value else "true") for key, has_value, value in records]
    common = checkout / git.line("rev-parse", "--git-common-dir")
    # The last `core.hooksPath` is the one with which `Git` turns hooks off.
    if named := [value for key, value in settings if key == "core.hookspath"][:-1]:
        path = named[-1].replace("~", env.get("HOME", "~"), 1 if named[-1][:2] == "~/" else 0)
        # Husky's folder is ignored, so only the main checkout has it.
        places = [top / os.path.expanduser(path) for top in (checkout, common.resolve().parent)]
        hooks = next(filter(Path.is_dir, places), places[0])
    else:
        hooks = common / "hooks"
    events = (value for key, value in settings if key.startswith("hook.") and key[-6:] == ".event")
    return CommitRules(checkout, Path(os.path.normpath(hooks)), dict(settings), frozenset(events))
