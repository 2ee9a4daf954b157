import asyncio
from collections.abc import Sequence
from pathlib import Path

from termdeck.checkpoints.authors import authors
from termdeck.checkpoints.opening import history_at
from termdeck.commands.context import Context
from termdeck.commands.places import chosen_place
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.review import LineAnchor, ReviewComment
from termdeck.core.run import Run
from termdeck.core.session import State
from termdeck.core.text import plural
from termdeck.deck.deck import Deck
from termdeck.deck.session import Session
from termdeck.plans.control import RunControl
from termdeck.plans.runs import Runs
from termdeck.prompts.queue import PromptQueue, PromptStatus, QueuedPrompt
from termdeck.prompts.review_prompts import comments_prompt, conflict_prompt, file_lines
from termdeck.prompts.reviews import Reviews
from termdeck.turns.checkpoints.service import TurnCheckpoints
from termdeck.workspace.files.names import shown
from termdeck.workspace.repository.status import read_status


class NoRecipient(TermdeckError):
    """It is not clear which agent should get these comments, or a conflict."""

    def __init__(self, cause: str, root: Path, comments: Sequence[int] = ()) -> None:
        super().__init__(f"{cause}; give --to SESSION")
        self.cause, self.root, self.comments = cause, root, comments


async def review_comment(
    context: Context,
    path: str,
    text: str,
    line: int | None,
    last: int | None,
    session: str | None,
    workspace: str | None,
) -> int:
    def read() -> tuple[Path, LineAnchor]:
        place = chosen_place(context, session, workspace)
        lines = file_lines(place.root, name := place.name(path))
        if line is None:
            return place.root, LineAnchor(name)
        end = line if last is None else last
        if not 1 <= line <= end <= len(lines):
            raise UsageError(f"give lines from 1 to {len(lines)} of {shown(name)}, the first first")
        above, *quoted, below = [None, *lines, None][line - 1 : end + 2]
        return place.root, LineAnchor(name, line, tuple(f" {one}" for one in quoted), above, below)

    if line is None and last is not None:
        raise UsageError("--last needs --line")
    root, anchor = await asyncio.to_thread(read)
    return context.deck.part(Reviews).add(root, anchor, text)


async def review_list(context: Context) -> list[dict[str, object]]:
    reviews = context.deck.part(Reviews)
    return [
        {
            "id": one.id,
            "workspace": one.workspace,
            "path": one.anchor.path,
            "line": one.anchor.line or None,
            "place": one.anchor.path + one.anchor.place(),
            "quote": list(one.anchor.quote),
            "status": prompt.status if (prompt := reviews.waiting_prompt(one)) else "unsent",
            "text": one.text,
        }
        for one in reviews.comments.values()
    ]


async def review_edit(context: Context, id: int, text: str) -> None:
    reviews = context.deck.part(Reviews)
    reviews.edit(id, text)
    await _reword(context.deck, reviews.waiting_prompt(reviews.find(id)))


async def review_drop(context: Context, id: int) -> None:
    reviews = context.deck.part(Reviews)
    prompt = reviews.waiting_prompt(reviews.find(id))
    reviews.drop(id)
    await _reword(context.deck, prompt)


async def _reword(deck: Deck, prompt: QueuedPrompt | None) -> None:
    """Make a prompt that still waits say what its comments say now."""
    if prompt is None:
        return
    queue, comments = deck.part(PromptQueue), _held_by(deck, prompt)
    if not comments:
        queue.remove(prompt.id)
        return
    go_on, folder = queue.pause(prompt.session), deck.sessions.record(prompt.session).cwd
    try:
        queue.edit(prompt.id, await asyncio.to_thread(comments_prompt, comments, folder))
    finally:
        go_on()


def _held_by(deck: Deck, prompt: QueuedPrompt) -> list[ReviewComment]:
    return [one for one in deck.part(Reviews).comments.values() if one.prompt == prompt.id]


async def review_send(
    context: Context, only: list[int], to: str | None, session: str | None, workspace: str | None
) -> str:
    deck, reviews = context.deck, context.deck.part(Reviews)
    if only:
        comments = [reviews.find(id) for id in dict.fromkeys(only)]
    else:
        root = (await asyncio.to_thread(chosen_place, context, session, workspace)).root
        if not (comments := reviews.of(root)):
            raise TermdeckError(f"there is no comment to send in {shown(root)}")
    told = []
    for run in [] if to else deck.part(Runs).all():
        if run.active and (own := [one for one in comments if one.author == run.id]):
            told.append(await _note_for_run(deck, run, own))
            comments = [one for one in comments if one not in own]
    batches, unclear = await _by_recipient(deck, comments, to)
    told += [await _send(deck, agent, batch) for agent, batch in batches.items()]
    if unclear:
        cause = "; ".join([*told, unclear[0].cause])
        raise NoRecipient(cause, unclear[0].root, unclear[0].comments)
    return "; ".join(told)


async def _note_for_run(deck: Deck, run: Run, comments: list[ReviewComment]) -> str:
    """A run's workers take no prompts, but each coming step is given the run's notes."""
    text = await asyncio.to_thread(comments_prompt, comments, run.folder)
    await RunControl(deck, run).note(text, clear=False)
    for comment in comments:
        deck.part(Reviews).drop(comment.id)
    return f"noted for the run's coming steps: {plural(len(comments), 'comment')}"


async def _by_recipient(
    deck: Deck, comments: Sequence[ReviewComment], to: str | None
) -> tuple[dict[Session, list[ReviewComment]], list[NoRecipient]]:
    alike: dict[tuple[str, str, str], list[ReviewComment]] = {}
    for one in comments:
        chosen = one.recipient if _can_be_prompted(deck.sessions.open.get(one.recipient)) else ""
        author = one.author if one.author in deck.sessions.records else ""
        alike.setdefault((one.workspace, one.anchor.path, chosen or author), []).append(one)
    batches: dict[Session, list[ReviewComment]] = {}
    unclear: dict[str, NoRecipient] = {}
    for (workspace, path, author), group in alike.items():
        try:
            agent = await _recipient(deck, Path(workspace), [path], to, author)
            batches.setdefault(agent, []).extend(group)
        except NoRecipient as error:
            known = unclear.setdefault(workspace, error)
            known.comments = [*known.comments, *(one.id for one in group)]
    return batches, list(unclear.values())


async def _send(deck: Deck, agent: Session, comments: list[ReviewComment]) -> str:
    reviews = deck.part(Reviews)
    # What waits for this agent already joins in, and so does the rest of a prompt that is replaced.
    prompts = [one for comment in comments if (one := reviews.waiting_prompt(comment))]
    prompts += deck.part(PromptQueue).having(agent.id, PromptStatus.QUEUED, PromptStatus.FAILED)
    joining = [one for prompt in prompts for one in _held_by(deck, prompt)]
    comments = list({one.id: one for one in [*comments, *joining]}.values())
    text = await asyncio.to_thread(comments_prompt, comments, agent.folder)
    reviews.queue(comments, agent.id, text)
    return f"{_fate(agent)} {agent.label}: {plural(len(comments), 'comment')}"


def _fate(agent: Session) -> str:
    return "going to" if agent.state is State.IDLE else "queued for"


async def review_conflict(
    context: Context, to: str | None, session: str | None, workspace: str | None
) -> str:
    deck, queue = context.deck, context.deck.part(PromptQueue)
    root = (await asyncio.to_thread(chosen_place, context, session, workspace)).root
    status = await asyncio.to_thread(read_status, root, files=False)
    if not (paths := [change.path for change in status.changes if change.conflict]):
        raise TermdeckError(f"no file is in conflict in {shown(root)}")
    agent = await _recipient(deck, root, paths, to)
    text = conflict_prompt(root, status, agent.folder)
    under_way = queue.having(
        agent.id, PromptStatus.QUEUED, PromptStatus.SENDING, PromptStatus.SUBMITTED
    )
    if any(prompt.text == text for prompt in under_way):
        return f"{agent.label} has been asked already"
    queue.add(agent.id, text)
    return f"{_fate(agent)} {agent.label}: {plural(len(paths), 'file')} in conflict"


def _can_be_prompted(session: Session | None) -> bool:
    """A plan's worker takes no prompts, since its run drives it."""
    if session is None or not session.is_agent or session.guarded:
        return False
    return session.is_alive or session.state is State.STARTING


def running_agents(deck: Deck, root: Path | None = None) -> list[Session]:
    """Those that can take a prompt; with `root`, only those that work there."""
    folder = deck.part(TurnCheckpoints).folder
    agents = filter(_can_be_prompted, deck.sessions)
    return [
        one for one in agents if root is None or root in map(Path, (folder(one), one.record.cwd))
    ]


async def _recipient(
    deck: Deck, root: Path, paths: list[str], to: str | None, author: str = ""
) -> Session:
    """The one named, the turn's own, the only agent there, or the last to change the files."""

    def last_authors() -> set[str]:
        with history_at(deck.paths, deck.settings[CheckpointSettings], root) as history:
            return {id for one in authors(history, paths).values() for id in one.sure[:1]}

    if to:
        if not _can_be_prompted(agent := deck.sessions.find(to)):
            raise TermdeckError(f"{agent.name} runs no agent that takes prompts")
        return agent
    if author:
        if (own := deck.sessions.open.get(author)) and _can_be_prompted(own):
            return own
        raise NoRecipient("the agent that made this change is not running", root)
    if not (there := running_agents(deck, root)):
        raise NoRecipient(f"no agent is running in {shown(root.name)}", root)
    if len(there) > 1:
        ids = await asyncio.to_thread(last_authors)
        there = [one for one in there if one.id in ids]
    if len(there) != 1:
        raise NoRecipient(f"several agents work in {shown(root.name)}", root)
    return there[0]
