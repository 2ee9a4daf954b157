"""git commands that may run hooks or ask for a password, so each gets a pane."""

import asyncio
from pathlib import Path

from termdeck.commands.context import Context
from termdeck.commands.dispatch import run_command
from termdeck.commands.handlers.git import checkpoint_before
from termdeck.commands.helper_panes import run_in_helper_pane
from termdeck.commands.places import chosen_place
from termdeck.commands.registry import Registry
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.text import one_line
from termdeck.workspace.repository import refs
from termdeck.workspace.repository.checkout import checkout, safe_name
from termdeck.workspace.repository.merge_guard import require_room_for
from termdeck.workspace.repository.status import GitStatus, read_status

Where = str | None


class PaneFailed(TermdeckError):
    def __init__(self, verb: str, output: list[str]) -> None:
        causes = (row for row in output if row.startswith(("fatal:", "error:", "CONFLICT")))
        cause = next(causes, output[-1] if output else "it was ended")
        super().__init__(f"git {verb} failed: {one_line(cause, 300)}")
        self.output = output


async def git_commit(context: Context, message: str | None, amend: bool, **where: Where) -> None:
    root, status = await _root_and_status(context, where)
    if message and "\0" in message:
        raise UsageError("a commit's message cannot hold a NUL character")
    if not amend:
        status.check_committable()
    options = ["--amend"] if amend else []
    if message:
        options.append(f"--message={message}")
    await _in_pane(context, root, "commit", *options)


async def git_switch(context: Context, branch: str, create: bool, **where: Where) -> None:
    root = await _root(context, where)
    known = await asyncio.to_thread(refs.branches, root)
    option = "--create" if create else "--guess"
    if not create and next((one.remote for one in known if one.name == branch), False):
        local = branch.partition("/")[2]
        is_local = any(one.name == local and not one.remote for one in known)
        option, branch = (option, local) if is_local else ("--track", branch)
    await _in_pane(context, root, "switch", "--no-overwrite-ignore", option, safe_name(branch))


async def git_merge(context: Context, branch: str, **where: Where) -> None:
    root = await _root(context, where)
    await asyncio.to_thread(require_room_for, root, safe_name(branch))
    await _in_pane(context, root, "merge", "--no-edit", branch)


async def git_continue(context: Context, **where: Where) -> None:
    root, status = await _root_and_status(context, where)
    await _in_pane(context, root, _operation(status), "--continue", editor=False)


async def git_abort(context: Context, **where: Where) -> None:
    root, status = await _root_and_status(context, where)
    operation = _operation(status)
    files = [change for change in status.changes if not change.submodule]
    await asyncio.to_thread(checkpoint_before, context, root, "abort", files)
    await _in_pane(context, root, operation, "--abort")


async def git_unstash(context: Context, stash: str | None, keep: bool, **where: Where) -> None:
    root = await _root(context, where)
    found = await asyncio.to_thread(refs.find_stash, root, stash or "0")
    await _in_pane(context, root, "stash", "apply" if keep else "pop", found.name)


async def git_fetch(context: Context, remote: str | None, **where: Where) -> None:
    root = await _root(context, where)
    await _remotes(root)
    await _in_pane(context, root, "fetch", safe_name(remote) if remote else "--all")


async def git_pull(context: Context, **where: Where) -> None:
    root, status = await _root_and_status(context, where)
    if not status.upstream:
        raise TermdeckError(f"{_branch(status)} follows no remote branch; push it first")
    # In two steps, since `git pull` cannot be told to spare ignored files.
    await _in_pane(context, root, "fetch")
    await _in_pane(context, root, "merge", "--ff-only", "--no-overwrite-ignore", "@{upstream}")


async def git_push(context: Context, remote: str | None, **where: Where) -> None:
    root, status = await _root_and_status(context, where)
    branch, names = _branch(status), await _remotes(root)
    if not status.commit:
        raise TermdeckError("there is no commit to push yet; commit first")
    if status.upstream and not remote:
        await _in_pane(context, root, "push")
        return
    if not remote and len(names) > 1 and "origin" not in names:
        raise UsageError(f"name the remote to push to: {', '.join(names)}")
    remote = safe_name(remote or ("origin" if "origin" in names else names[0]))
    follow = [] if status.upstream else ["--set-upstream"]
    await _in_pane(context, root, "push", *follow, remote, f"refs/heads/{branch}")


async def git_clone(context: Context, url: str, folder: str | None) -> None:
    await _in_pane(
        context, Path(context.cwd), "clone", "--", safe_name(url), *filter(None, [folder])
    )


async def _root(context: Context, where: dict[str, Where]) -> Path:
    return await asyncio.to_thread(lambda: checkout(chosen_place(context, **where).root).folder)


async def _root_and_status(context: Context, where: dict[str, Where]) -> tuple[Path, GitStatus]:
    root = await _root(context, where)
    return root, await asyncio.to_thread(read_status, root, files=False)


async def _remotes(root: Path) -> list[str]:
    if not (found := await asyncio.to_thread(refs.remotes, root)):
        raise TermdeckError("this repository has no remote; add one with `termdeck git add-remote`")
    return [remote.name for remote in found]


def _branch(status: GitStatus) -> str:
    if not status.branch:
        raise TermdeckError("HEAD is detached; switch to a branch, or create one here")
    return status.branch


def _operation(status: GitStatus) -> str:
    if not status.operation:
        raise TermdeckError("no merge, rebase, cherry-pick or revert is in progress")
    return status.operation


async def _in_pane(context: Context, folder: Path, *words: str, editor: bool = True) -> None:
    """Returns when git has ended and its pane is closed. What it printed goes to the caller."""
    command = [*([] if editor else ["env", "GIT_EDITOR=:"]), "git", "--no-pager", *words]
    record = await run_in_helper_pane(context, f"git-{words[0]}", command, str(folder))
    screen = await run_command(
        Registry()["capture"], context, {"session": record.id, "scrollback": True}
    )
    output = "\n".join(screen["rows"]).strip().splitlines()
    if output:
        context.progress("\n".join(output))
    if record.exit_code != 0:
        raise PaneFailed(words[0], output)
