"""One landing, from uncommitted changes to the user's branch or a pull request."""

import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from termdeck.config.project import ProjectSettings
from termdeck.core.errors import TermdeckError
from termdeck.plans.landing.committer import (
    COMMIT_MESSAGE,
    MESSAGE_HOOKS,
    PRE_COMMIT,
    PRE_MERGE,
    Committer,
    HookRefused,
)
from termdeck.plans.landing.pane import ProgramFailed
from termdeck.plans.landing.publishing import Publisher
from termdeck.plans.landing.request import LandingChecks, LandingWay, LandingWork
from termdeck.plans.landing.trial import Trial
from termdeck.plans.threads import blocking
from termdeck.workspace.commits import branch_tip, read_commit, tree_of
from termdeck.workspace.git import Git
from termdeck.workspace.worktrees import merging
from termdeck.workspace.worktrees.listing import checkout_of
from termdeck.workspace.worktrees.merging import Merge

_ROUNDS = 3
_STEP_TRAILER = re.compile(r"^Termdeck-Step: .*\n?", re.MULTILINE)
_HOOKS_CHANGES = "chore: apply what the pre-commit hook changed\n"


class Landing:
    def __init__(
        self,
        work: LandingWork,
        way: LandingWay,
        project: ProjectSettings,
        committer: Committer,
        trial: Trial,
        publisher: Publisher | None,
    ) -> None:
        self._work, self._way, self._linked = work, way, work.linked
        self._committer, self._trial, self._publisher = committer, trial, publisher
        self._name = work.linked.branch if work.title else work.linked.name
        self._setup, self._message = project.setup or "", way.message
        usual: LandingChecks = {(command, ""): {} for command in project.check or ()}
        self._checks = {} if way.no_check else {**usual, **work.checks}
        self._passed: set[tuple[str, str]] = set()
        """Each parent and tree that the pre-commit hook has passed."""
        self._worded = {_HOOKS_CHANGES}
        """The messages that the hooks need not see again."""
        self.head = work.linked.head
        """The tip of the work's branch."""
        self.copies: dict[str, str] = {}
        """The signed copy of each commit that was unsigned."""
        self.merged_into = self.pull_request = ""

    async def commit_changes(self, usual_message: str) -> None:
        """Commit what is uncommitted, and conclude a merge whose conflicts have been resolved."""
        folder, committer = self._linked.path, self._committer
        if not (parents := await blocking(merging.stage_all, self._linked)):
            return
        tree = await self._gated(committer, PRE_COMMIT, folder)
        self._passed.add((parents[0], tree))
        source, message = "message", self._message or usual_message
        if len(parents) > 1 and not self._message:
            source, message = "merge", merging.merge_message(self._linked.base)
        # A squash takes this commit's message into its own, and the hooks judge that one.
        if not self._way.squash:
            message, self._message = await committer.worded(message, folder, source), ""
            self._worded.add(message)
        self.head = await committer.commit(tree, parents, message, sign=not self._way.squash)
        await blocking(merging.conclude, folder, parents[0], self.head)

    async def land(self) -> str:
        """Returns what was done, in words. For a pull request, it stops short of the merge."""
        linked, way = self._linked, self._way
        for _ in range(_ROUNDS):
            if (merge := await blocking(self._merge, self.head)) is None:
                return self.nothing_to_land()
            if not way.pr:
                await blocking(merging.require_room, linked, merge, self._work.plan)
            head, result = await self._try(merge)
            if way.pr or await blocking(self._advance, merge, result):
                self.head = await blocking(merging.follow, linked, self.head, head)
                if way.pr:
                    return ""
                self.merged_into = linked.base
                verb = "squashed" if way.squash else "merged"
                return f"{verb} {self._name} into {linked.base}"
            self._committer.pane.tell(f"{linked.base} has moved meanwhile; starting again")
        raise TermdeckError(f"{linked.base} keeps moving while the checks run; nothing was merged")

    async def require_mergeable(self) -> None:
        """Raise what `land` would for a conflict, before the user is asked anything."""
        await blocking(self._merge, self.head)

    def nothing_to_land(self) -> str:
        told = f"{self._linked.base} already holds all of {self._name}"
        if self._way.pr:
            raise TermdeckError(f"{told}, so there is nothing to ask for in a pull request")
        self.merged_into = self._linked.base
        return told

    async def publish(self, done: str) -> str:
        """Push, if that was asked for. Returns what was `done` until now, and what this did."""
        told = [done] if done else []
        try:
            if self._publisher:
                await self._publish(self._publisher, told)
        except ProgramFailed as failure:
            what = ", but ".join(filter(None, ["; ".join(told), failure.what]))
            raise ProgramFailed(what, failure.output) from failure
        return "; ".join(told)

    async def _publish(self, publisher: Publisher, told: list[str]) -> None:
        linked, work, way = self._linked, self._work, self._way
        branch = linked.branch if way.pr or way.keep else linked.base
        if way.pr and await blocking(branch_tip, linked.repository, branch) != self.head:
            raise TermdeckError(f"{branch} has changed while it was checked; nothing was pushed")
        folder = None if work.image else await blocking(checkout_of, linked.repository, branch)
        told.append(await publisher.push(branch, folder or linked.repository))
        if way.pr:
            messages = await blocking(merging.messages, linked, self.head)
            text = await blocking(work.report) if work.report else "\n".join(messages)
            title = (way.message or work.title or next(iter(messages), linked.name)).split("\n")[0]
            self.pull_request = await publisher.pull_request(branch, linked.base, title, text)
            told.append(f"the pull request is {self.pull_request}")

    def _merge(self, head: str, target: str | None = None) -> Merge | None:
        settling = {self._work.plan: self._work.settle_plan}
        return merging.merge_of(self._linked, head, self._way.squash, settling, target)

    async def _try(self, merge: Merge) -> tuple[str, str]:
        """Returns the work's tip as it lands, and the commit that the branch would move to."""
        committer, linked, way = self._committer, self._linked, self._way
        if self._checks or committer.has_hook(PRE_COMMIT, PRE_MERGE, *MESSAGE_HOOKS):
            env = await self._trial.open(
                committer.pane, merge.tree, merge.onto, self._setup, self._checks
            )
            committer = replace(committer, pane=replace(committer.pane, env=env))
        if not way.squash and committer.has_hook(COMMIT_MESSAGE):
            await self._judge_messages(committer, merge)
        head = await self._with_hooks_changes(committer, merge)
        head = head if way.squash else await self._signed(head, merge)
        messages = await blocking(merging.messages, linked, merge.head) if way.squash else []
        if head != merge.head and (again := await blocking(self._merge, head, merge.target)):
            merge = again
        if way.squash:
            text = _squashed(self._message, messages) or linked.name
            result = await self._commit(committer, merge, PRE_COMMIT, "", text)
        else:
            name, is_judged = linked.branch or linked.name, committer.has_hook(*MESSAGE_HOOKS)
            usual = merging.merge_message(name) if is_judged else f"Merge {name}\n"
            text = self._message or usual
            if merge.in_line and (committer.rules.fast_forwards(linked.base) or not merge.target):
                result = head
            elif way.pr:
                result = await committer.commit(merge.tree, [merge.onto, head], text, sign=False)
            else:
                result = await self._commit(committer, merge, PRE_MERGE, head, text)
        if self._checks:
            await self._trial.check(committer.pane, result, self._checks)
        return head, result

    async def _judge_messages(self, committer: Committer, merge: Merge) -> None:
        """Judge the messages of the agent's commits, since husky's hooks skip a new worktree."""
        repository, others = self._linked.repository, [merge.target, self._work.began_at]
        for id in await blocking(merging.unpublished, repository, merge.head, others):
            commit = await blocking(read_commit, repository, id)
            if len(commit.parents) == 1 and commit.message not in self._worded:
                await committer.judge_message(commit.message, self._trial.folder)
                self._worded.add(commit.message)

    async def _with_hooks_changes(self, committer: Committer, merge: Merge) -> str:
        """Run the pre-commit hook on all the work, since its commits may have skipped the hook.

        Returns the work's tip, which is a new commit if the hook changed files.
        """
        tree = await blocking(tree_of, self._linked.repository, merge.head)
        if not committer.has_hook(PRE_COMMIT) or (merge.fork, tree) in self._passed:
            return merge.head
        await self._trial.stage(tree, merge.fork)
        passed = await self._gated(committer, PRE_COMMIT, self._trial.folder)
        self._passed.add((merge.fork, passed))
        if passed == tree:
            return merge.head
        return await self._committer.commit(passed, [merge.head], _HOOKS_CHANGES, sign=False)

    async def _signed(self, head: str, merge: Merge) -> str:
        if self._committer.rules.signs:
            others = [merge.target, self._work.began_at] if merge.target else []
            own = await blocking(merging.unpublished, self._linked.repository, head, others)
            await self._committer.signed_copies(own, self.copies)
        return self.copies.get(head, head)

    async def _commit(
        self, committer: Committer, merge: Merge, hook: str, merged: str, message: str
    ) -> str:
        """Make the commit that merges `merged`. If that is "", make the squashed commit."""
        tree, folder = merge.tree, self._trial.folder
        if committer.has_hook(hook, *MESSAGE_HOOKS):
            await self._trial.stage(tree, merge.onto, merged)
            if (merge.onto, tree) not in self._passed or merged:
                tree = await self._gated(committer, hook, folder)
            message = await committer.worded(message, folder, "merge" if merged else "message")
        return await self._committer.commit(tree, [*filter(None, [merge.target, merged])], message)

    async def _gated(self, committer: Committer, hook: str, folder: Path) -> str:
        """Run a hook, and return the tree that it passes.

        If it rewrites files and fails, rerun it.
        """
        git = Git(folder)
        before = await blocking(git.line, "write-tree")
        try:
            await committer.gate(hook, folder)
        except HookRefused:
            await blocking(git.run, "add", "--update")
            if await blocking(git.line, "write-tree") == before:
                raise
            await committer.gate(hook, folder)
        await blocking(git.run, "add", "--update")
        return await blocking(git.line, "write-tree")

    def _advance(self, merge: Merge, result: str) -> bool:
        with self._work.set_plan_aside(result):
            return merging.advance(self._linked, merge.target, result, self._committer.author)


def _squashed(given: str, messages: Sequence[str]) -> str:
    """The message of a squash. It keeps the trailers, by which a later run knows merged steps."""
    joined = "\n".join(messages)
    trailers = "".join(dict.fromkeys(f"{one.strip()}\n" for one in _STEP_TRAILER.findall(joined)))
    text = given or re.sub(r"\n{3,}", "\n\n", _STEP_TRAILER.sub("", joined)).strip()
    return f"{text}\n\n{trailers}" if trailers else text and f"{text}\n"
