"""What can be done with a transcript, from wherever it is shown."""

from functools import partial

from termdeck.core.conversation import Conversation
from termdeck.deck.labels import conversation_label
from termdeck.ui.client import Client
from termdeck.ui.screen_part import Handler
from termdeck.ui.views.dialog import Confirm


def transcript_actions(client: Client, conversation: Conversation) -> dict[str, Handler]:
    """By their names in the keymap. Only those that this transcript allows."""
    actions: dict[str, Handler] = {"forget": partial(_forget, client, conversation)}
    profile = client.deck.profiles.get(conversation.agent)
    if profile and not conversation.plain:
        for action, is_able in (("resume", profile.resume), ("fork", profile.fork)):
            if is_able:
                actions[action] = partial(_go_on, client, action, conversation)
    return actions


def _go_on(client: Client, action: str, conversation: Conversation) -> None:
    async def go_on() -> None:
        session = await client.call(f"transcript {action}", transcript=conversation.id)
        client.back_to_panes()
        if view := client.pane_views.get(session):
            client.close(view)

    client.spawn(go_on())


def _forget(client: Client, conversation: Conversation) -> None:
    async def forget() -> None:
        with client.busy("erasing the transcript"):
            result = await client.call("transcript forget", transcript=conversation.id)
        if result["still_open"]:
            client.say("forgot it, but its pane still shows it; close that, then forget it again")
        elif left := result["not_erased"]:
            client.say(f"forgot it, but {left[0]} may still hold its words")
        else:
            client.say(f"forgot {title}")

    title = conversation_label(client.deck, conversation)
    question = (
        f"Erase “{title}” from termdeck, with its pane's output and whatever quotes it? "
        "This cannot be undone."
    )
    if not conversation.plain:
        question += " The agent's own log stays, unless it is ralph's."
    client.open(Confirm(client, "Forget", question, lambda: client.spawn(forget())))
