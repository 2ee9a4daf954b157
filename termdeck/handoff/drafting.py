"""Draft the brief for a session's work, from what the deck knows and what is on disk."""

import asyncio
from collections.abc import Mapping
from pathlib import Path

from termdeck.agents.profile import SHELL
from termdeck.config.sections.checkpoints import CheckpointSettings
from termdeck.config.sections.limits import LimitSettings
from termdeck.config.sections.plans import PlanSettings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.session import SessionRecord
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.handoff import gathering
from termdeck.handoff.brief import WorkSoFar, brief_of
from termdeck.handoff.copies import TRANSCRIPT_FILE, copy_folder, write_copy
from termdeck.prompts.queue import PromptQueue, PromptStatus
from termdeck.transcripts.archive import Archive
from termdeck.turns.transcripts.library import Library


@dataclass(frozen=True)
class BriefDraft:
    text: str
    transcript: str
    """The id of the session's transcript; empty if it has none."""
    folder: Path


def agent_record(record: SessionRecord) -> SessionRecord:
    """The record of the agent whose work is to move. Raises if there is none."""
    if record.worker:
        cure = "`termdeck plan resume --agent A` changes a run's agent"
        raise TermdeckError(f"{record.name} is a plan's; {cure}")
    if (source := record.with_typed_agent()).agent == SHELL:
        raise TermdeckError(f"{record.name} runs no agent, so it has no work to hand over")
    return source


async def draft_brief(
    deck: Deck,
    source: SessionRecord,
    env: Mapping[str, str],
    limited: bool,
    with_copy: bool,
) -> BriefDraft:
    """`with_copy` also writes the transcript where the brief says that it is."""
    settings, queue = deck.settings, deck.part(PromptQueue)
    folder = copy_folder(source)
    if not await asyncio.to_thread(Path(source.cwd).is_dir):
        cure = f"`termdeck resume {source.id} --cwd DIR` moves it to another"
        raise TermdeckError(f"the folder {source.cwd} is gone; {cure}")
    own = await deck.part(Projects).settings_at(source.cwd, settings, env)
    checks = [*filter(str.strip, settings[PlanSettings].check if own.check is None else own.check)]
    library = deck.part(Library)
    stretches = await library.with_archive(env, lambda one: gathering.stretches_of(one, source))
    given = {}
    for record in (one.record for one in stretches):
        sent = queue.having(record.id, PromptStatus.SUBMITTED, PromptStatus.FINISHED)
        texts = [one.text for one in sent]
        is_known = any(text.strip()[:100] == record.task[:100] for text in texts)
        given[record.id] = texts if is_known else [*texts, record.task]

    def write(archive: Archive) -> str:
        work = WorkSoFar(source.agent, limited)
        for one in stretches:
            gathering.note_words(work, archive, one, given[one.record.id], checks)
        gathering.note_files(work, archive, stretches, settings[CheckpointSettings])
        if not (work.prompts or work.replies or work.output):
            raise TermdeckError(
                f"nothing has been said in {source.name}, so it has no work to hand over; "
                "`termdeck new` starts afresh"
            )
        if any(one.transcript for one in stretches):
            work.transcript_file = str(folder / TRANSCRIPT_FILE)
        if with_copy:
            write_copy(folder, TRANSCRIPT_FILE, gathering.whole_transcript(archive, stretches))
        return brief_of(work, settings[LimitSettings].brief_characters)

    last = stretches[-1].transcript
    return BriefDraft(await library.with_archive(env, write), last.id if last else "", folder)
