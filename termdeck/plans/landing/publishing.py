"""Push a branch, and open a pull request for it through `gh`."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.secrets import masked
from termdeck.core.text import one_line
from termdeck.plans.landing.pane import LandingPane, ProgramFailed
from termdeck.plans.threads import blocking
from termdeck.workspace.commit_rules import CommitRules

_LONGEST_TEXT = 60_000
"""GitHub refuses a pull request whose text has over 65,536 characters."""
_ADDRESS = re.compile(r"https?://\S+/pull/\d+")
_OWNER = re.compile(r"(?:\w+://[^/]+/|[^/]+:)(?P<owner>[\w.-]+)/[\w.-]+/?")


@dataclass(frozen=True)
class Publisher:
    pane: LandingPane
    rules: CommitRules
    remote: str
    no_hooks: bool

    async def push(self, branch: str, folder: Path) -> str:
        """Push from `folder`, which holds the branch's files for a pre-push hook to test."""
        config = self.rules.config
        # A relative folder of hooks would be looked for in the worktree.
        hooks = ["-c", f"core.hooksPath={self.rules.hooks}"] if "core.hookspath" in config else []
        options = ["--no-verify"] if self.no_hooks else []
        options += [] if f"branch.{branch}.remote" in config else ["--set-upstream"]
        ref = f"refs/heads/{branch}"
        command = shlex.join(["git", *hooks, "push", *options, "--", self.remote, f"{ref}:{ref}"])
        ran = await self.pane.trusted(f"push of {branch} to {self.remote}", command, folder)
        if not ran.passed:
            raise ProgramFailed(f"{branch} could not be pushed to {self.remote}", ran.output)
        return f"pushed {branch} to {self.remote}"

    async def pull_request(self, branch: str, base: str, title: str, text: str) -> str:
        """Open a pull request, or update the text of the one that is open. Returns its address."""
        if len(text := masked(text)) > _LONGEST_TEXT:
            text = f"{text[:_LONGEST_TEXT]}\n\nThe rest is too long to show here.\n"
        with tempfile.TemporaryDirectory() as scratch:
            file = Path(scratch, "text.md")
            await blocking(file.write_text, text, "utf-8", "replace")
            named = ["--base", base, "--head", self._head(branch), "--title", one_line(title, 200)]
            create = shlex.join(["gh", "pr", "create", *named, "--body-file", str(file)])
            ran = await self.pane.trusted("pull request", create, self.rules.checkout)
            address = next(reversed(_ADDRESS.findall(ran.output)), "")
            if not ran.passed and address and "already exists" in ran.output:
                edit = shlex.join(["gh", "pr", "edit", address, "--body-file", str(file)])
                ran = await self.pane.trusted("pull request", edit, self.rules.checkout)
        if not ran.passed:
            raise ProgramFailed("gh opened no pull request", ran.output)
        return address or one_line(ran.output.rpartition("\n")[2], 200)

    def _head(self, branch: str) -> str:
        """The branch as gh names it.

        With several remotes it may be in a fork, so its owner is added.
        """
        named = _OWNER.fullmatch(self.rules.config[f"remote.{self.remote}.url"])
        return f"{named['owner']}:{branch}" if named and len(_remotes(self.rules)) > 1 else branch


def push_remote(rules: CommitRules, base: str) -> str:
    """Where git would push the branch `base`."""
    remotes = _remotes(rules)
    keys = (f"branch.{base}.pushremote", "remote.pushdefault", f"branch.{base}.remote")
    only = remotes if len(remotes) == 1 else []
    for name in (*map(rules.config.get, keys), "origin", *only):
        if name and name in remotes:
            return name
    if remotes:
        cure = "choose one with `git config remote.pushDefault NAME`"
        raise TermdeckError(f"this repository has the remotes {', '.join(remotes)}; {cure}")
    raise TermdeckError("this repository has no remote; add one with `termdeck git add-remote`")


def require_gh(env: Mapping[str, str]) -> None:
    if not shutil.which("gh", path=env.get("PATH")):
        raise TermdeckError("a pull request needs GitHub's `gh` on your PATH; install it")


def _remotes(rules: CommitRules) -> list[str]:
    return [named[1] for key in rules.config if (named := re.fullmatch(r"remote\.(.+)\.url", key))]
