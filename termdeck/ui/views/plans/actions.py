"""What can be done to a run or a draft, wherever it is listed."""

from dataclasses import replace
from functools import partial
from typing import Any

from termdeck.commands.dispatch import run_command
from termdeck.core.errors import TermdeckError
from termdeck.core.run import Run, RunStatus, StepState
from termdeck.plans.drafting.drafts import Drafts
from termdeck.plans.drafting.shelf import Draft
from termdeck.ui.client import Client
from termdeck.ui.view import Handler
from termdeck.ui.views.dialog import Confirm


async def call_in(client: Client, folder: str, command: str, /, **arguments: object) -> Any:
    """As if the command were typed in `folder`."""
    context = replace(client.context, cwd=folder)
    return await run_command(client.registry[command], context, arguments)


def writable_drafts(client: Client) -> Drafts:
    if client.context.read_only:
        raise TermdeckError("this client is read-only; attach without --read-only to change things")
    return client.deck.part(Drafts)


def confirming(client: Client, title: str, question: str, yes: Handler) -> Handler:
    return lambda: client.open(Confirm(client, title, question, yes))


def run_actions(client: Client, run: Run) -> dict[str, Handler]:
    """Only those that make sense as it stands."""
    actions: dict[str, Handler] = {}
    if run.active:
        actions["pause"] = partial(client.run, "plan pause", run=run.id)
    elif run.status is not RunStatus.COMPLETED:
        actions["resume"] = partial(client.run, "plan resume", run=run.id)
    if run.active or run.status is RunStatus.PAUSED:
        busy = sum(step.state is StepState.WORKING for step in run.steps)
        ends = f" This ends {busy} worker{'s' * (busy != 1)}." if busy else ""
        question = f"Cancel “{run.title}”?{ends} What was done is kept."
        cancel = partial(client.run, "plan cancel", run=run.id)
        actions["cancel"] = confirming(client, "Cancel the run", question, cancel)
    return actions


def discarding(client: Client, draft: Draft, then: Handler = lambda: None) -> Handler:
    def discard() -> None:
        client.spawn(writable_drafts(client).discard(draft))
        then()

    question = f"Delete “{draft.title}” and its earlier versions for good?"
    return confirming(client, "Discard the draft", question, discard)
