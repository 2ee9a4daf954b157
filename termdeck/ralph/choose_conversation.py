"""Which conversation a run goes on with, and with which prompt."""

from dataclasses import replace

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.conversation_logs import ConversationLogs
from termdeck.ralph.journal import DamagedJournal
from termdeck.ralph.options import RalphOptions
from termdeck.ralph.outcomes import PromptOutcome
from termdeck.ralph.workplace import Workplace


def with_resume_settled(options: RalphOptions, archive: ConversationLogs) -> RalphOptions:
    """Expand the word after `--resume` to a whole id, or move it to the prompt if it is none."""
    if not options.resume:
        return options
    if archive.names_one(options.resume):
        return replace(options, resume=archive.resolve(options.resume))
    return replace(options, resume="", prompt=f"{options.resume} {options.prompt}".strip())


def choose_conversation(place: Workplace, archive: ConversationLogs) -> RalphConversation:
    options = place.options
    if options.resume is not None:
        return _resumed(place, archive)
    if not (options.new_session or options.session_id) and (found := _interrupted(place, archive)):
        return found
    return archive.new(options.session_id)


def _resumed(place: Workplace, archive: ConversationLogs) -> RalphConversation:
    options = place.options
    id = options.resume or archive.latest(place.bounds.root)
    if id is None:
        raise TermdeckError(f"there is no conversation in {place.bounds.root}; leave out --resume")
    try:
        found = archive.read(id)
    except DamagedJournal as damage:
        if _agrees(place, "This conversation is damaged. Start a new one?", str(damage)):
            return archive.new(options.session_id)
        raise
    return archive.fork(found, options.session_id) if options.fork else found


def _interrupted(place: Workplace, archive: ConversationLogs) -> RalphConversation | None:
    id = archive.latest(place.bounds.root)
    if id is None or archive.is_held(id):
        return None
    try:
        found = archive.read(id)
    except DamagedJournal:
        place.output.say("ralph", f"The last conversation, {id[:8]}, is damaged; this is a new one")
        return None
    if found.outcome is not PromptOutcome.INTERRUPTED:
        return None
    described = f"{id[:8]}, at turn {found.turns}: {one_line(found.title, 100)}"
    question = "A conversation here was interrupted. Resume it?"
    if place.settings.session.auto_resume or _agrees(place, question, described):
        return found
    if place.user is None or place.options.permission == "full":
        place.output.say(
            "ralph", f"`--resume {id[:8]}` would go on with an interrupted conversation"
        )
    return None


def _agrees(place: Workplace, question: str, text: str) -> bool:
    if place.user is None or place.options.permission == "full":
        return False
    return place.user.confirm(question, text)
