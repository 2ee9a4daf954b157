"""Make commits as the user's own git would: past their hooks, and signed if their config says so.

`git commit` does both at once. Here they are apart, since a hook may have to run in a container,
which must not have the user's key.
"""

import os
import shlex
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.plans.landing.pane import LandingPane, ProgramFailed, ProgramResult
from termdeck.plans.threads import blocking
from termdeck.workspace.commit_rules import CommitRules
from termdeck.workspace.commits import read_commit
from termdeck.workspace.git import Git
from termdeck.workspace.repository.status import git_folder

PRE_COMMIT, PRE_MERGE = "pre-commit", "pre-merge-commit"
COMMIT_MESSAGE = "commit-msg"
MESSAGE_HOOKS = ("prepare-commit-msg", COMMIT_MESSAGE)

_LONGEST_MESSAGE = 1 << 20


class HookRefused(ProgramFailed):
    def __init__(self, hook: str, ran: ProgramResult, subject: str = "", cure: str = "") -> None:
        """`subject` is given when it was the message that the hook refused."""
        self.hook, self.subject, self.status = hook, subject, ran.exit_code
        what = f"the message `{one_line(subject, 100)}`" if subject else "the change"
        usual = "give another with --message" if subject else "mend that, or give --no-hooks"
        super().__init__(f"your {hook} hook refused {what}", ran.output, cure or usual)


class NotSigned(ProgramFailed):
    def __init__(self, ran: ProgramResult) -> None:
        super().__init__("git could not sign the commit", ran.output, "unlock your signing key")


@dataclass(frozen=True)
class Committer:
    pane: LandingPane
    rules: CommitRules
    author: Mapping[str, str]
    no_hooks: bool

    def has_hook(self, *names: str) -> bool:
        return not self.no_hooks and self.rules.has_hook(*names)

    async def gate(self, name: str, folder: Path, index: Path | None = None) -> None:
        """Have a hook judge what is staged in `folder`, or in another `index` for it."""
        if self.has_hook(name) and not (ran := await self._hook(name, folder, index)).passed:
            raise HookRefused(name, ran)

    async def worded(self, text: str, folder: Path, source: str, index: Path | None = None) -> str:
        """The message as the hooks leave it. They may add to it, as Gerrit's does."""
        if not self.has_hook(*MESSAGE_HOOKS):
            return text
        file = await blocking(_write_message, folder, text)
        for name, arguments in zip(MESSAGE_HOOKS, ([str(file), source], [str(file)]), strict=True):
            if self.has_hook(name):
                ran = await self._hook(name, folder, index, arguments)
                if not ran.passed:
                    raise HookRefused(name, ran, text.partition("\n")[0])
        return await blocking(_read_message, file)

    async def judge_message(self, text: str, folder: Path) -> None:
        """Have the commit-msg hook judge an existing commit.

        What it adds to the message is dropped.
        """
        file = await blocking(_write_message, folder, text)
        if not (ran := await self._hook(COMMIT_MESSAGE, folder, None, [str(file)])).passed:
            cure = "reword that commit, or squash the work"
            raise HookRefused(COMMIT_MESSAGE, ran, text.partition("\n")[0], cure)

    async def commit(
        self,
        tree: str,
        parents: Sequence[str],
        message: str,
        *,
        author: Mapping[str, str] | None = None,
        sign: bool = True,
        seconds: float = 0,
    ) -> str:
        """Returns a commit that is on no branch yet. The signer may take `seconds`."""
        words = ["commit-tree", tree, *(word for parent in parents for word in ("-p", parent))]
        names, checkout = {**self.author, **(author or {})}, self.rules.checkout
        if not (sign and self.rules.signs):
            return await blocking(Git(checkout, names).line, *words, stdin=_encoded(message))
        with tempfile.TemporaryDirectory() as scratch:
            text, made = Path(scratch, "message"), Path(scratch, "commit")
            await blocking(text.write_bytes, _encoded(message))
            variables = (f"{name}={value}" for name, value in names.items())
            command = shlex.join(["env", *variables, "git", *words, "-S", "-F", str(text)])
            subject = one_line(message.partition("\n")[0], 60)
            ran = await self.pane.trusted(
                f"signing: {subject}", f"{command} > {shlex.quote(str(made))}", checkout, seconds
            )
            if not ran.passed:
                raise NotSigned(ran)
            return (await blocking(made.read_text)).strip()

    async def signed_copies(self, commits: Sequence[str], known: dict[str, str]) -> None:
        """Sign a copy of each commit that is unsigned or follows one, and add it to `known`.

        `commits` must have parents before their children.
        """
        for id in commits if self.rules.signs else ():
            old = await blocking(read_commit, self.rules.checkout, id)
            parents = [known.get(parent, parent) for parent in old.parents]
            if id not in known and not (old.signed and parents == old.parents):
                known[id] = await self.commit(old.tree, parents, old.message, author=old.author)

    async def _hook(
        self, name: str, folder: Path, index: Path | None, arguments: Sequence[str] = ()
    ) -> ProgramResult:
        commands = []
        if name in self.rules.configured_hooks:
            configured = ("-c", "core.hooksPath=/dev/null", "hook", "run", "--ignore-missing")
            commands.append(["git", *configured, name, "--", *arguments])
        if program := self.rules.hook(name):
            commands.append([str(program), *arguments])
        index = index or await blocking(git_folder, folder) / "index"
        variables = {**self.author, "GIT_INDEX_FILE": str(index), "GIT_EDITOR": ":"}
        exports = shlex.join(f"{key}={value}" for key, value in variables.items())
        script = f"export {exports}; " + " && ".join(map(shlex.join, commands))
        if self.pane.container:
            needs = await blocking(self._unmounted, program, folder)
            return await self.pane.hook(f"{name} hook", script, folder, needs)
        # Husky's hooks run tools that are installed in the checkout, and a worktree may lack them.
        link = await blocking(_lend, self.rules.checkout / "node_modules", folder / "node_modules")
        try:
            return await self.pane.hook(f"{name} hook", script, folder, ())
        finally:
            if link:
                await blocking(link.unlink, missing_ok=True)

    def _unmounted(self, program: Path | None, folder: Path) -> list[Path]:
        """The hook's files that a container lacks: those outside the worktree and `.git`."""
        if program is None:
            return []
        hooks = self.rules.hooks
        common = (folder / Git(folder).line("rev-parse", "--git-common-dir")).resolve()
        needs = [hooks.parent if hooks.name == "_" else hooks]  # Husky's run those beside `_`.
        needs += [program.resolve()] if program.is_symlink() else []
        return [one for one in needs if not any(map(one.is_relative_to, (folder, common)))]


def _lend(packages: Path, link: Path) -> Path | None:
    """Link to the packages and return the link, unless there are none or the place is taken."""
    if os.path.lexists(link) or not packages.is_dir():
        return None
    link.symlink_to(packages)
    return link


def write_anew(file: Path, content: bytes) -> None:
    """Write a file in a worktree's git folder, without following a link that a container left."""
    file.unlink(missing_ok=True)
    with file.open("xb") as new:
        new.write(content)


def _encoded(message: str) -> bytes:
    try:
        return os.fsencode(message)
    except UnicodeEncodeError:
        return message.encode(errors="replace")


def _write_message(folder: Path, text: str) -> Path:
    """Write the message where git would, since some hooks ignore their argument and look there."""
    file = git_folder(folder) / "COMMIT_EDITMSG"
    write_anew(file, _encoded(text.rstrip("\n") + "\n"))
    return file


def _read_message(file: Path) -> str:
    with open(os.open(file, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb") as written:
        text = os.fsdecode(written.read(_LONGEST_MESSAGE) or b"")
    if not text.strip():
        raise TermdeckError("your hooks left the commit's message empty; mend them")
    return text
