"""Send a composer's text to agents on any machines. Paths in it mean each agent's own files."""

import asyncio
from collections.abc import Sequence

from termdeck.core.errors import TermdeckError
from termdeck.deck.session import Session
from termdeck.machines.calls import Unreachable
from termdeck.machines.messages import checked
from termdeck.prompts.images import as_dropped, may_name_images, named_images, with_images
from termdeck.prompts.outbox import Drops, Outbox, drop_pattern
from termdeck.prompts.queue import PromptQueue
from termdeck.ui.client import Client
from termdeck.ui.remote_pastes import copy_shown


async def images_for(client: Client, session: Session, text: str) -> tuple[str, list[str]]:
    """As `named_images`, on the session's machine."""
    if not may_name_images(text):
        return text, []
    if not session.machine:
        return await asyncio.to_thread(named_images, text, session.folder)
    found = await client.call("machine images", session=session.id, text=text)
    return checked(found, tuple[str, list[str]])


async def send_prompt(
    client: Client, home: Session, recipients: Sequence[Session], text: str, drops: Drops
) -> None:
    """If any machine does not take it, the text goes back to the composer of `home`."""
    outbox = client.deck.part(Outbox)
    key, told, is_in_doubt = outbox.begin(home.id, text, drops), [], False
    failures: list[str] = []

    async def send(machine: str) -> bool:
        """Returns whether the text is safe there."""
        nonlocal is_in_doubt
        first, *others = agents = [one for one in recipients if one.machine == machine]
        try:
            words = await _with_copies(client, machine, text, drops) if machine else text
            owner = home if home.machine == machine else first
            whole = with_images(*await images_for(client, owner, words))
            also = [one.id for one in others]
            with client.busy(f"sending to {machine or 'the agent'}"):
                said = await client.call(
                    "prompt", session=first.id, text=whole, also=also, once=key
                )
        except Exception as error:
            is_in_doubt |= isinstance(error, Unreachable)
            failures.append(client.deck.events.describe(error))
            return all(client.deck.part(PromptQueue).keyed(one.id, key) for one in agents)
        told.append(f"{machine}: {said}" if machine else said)
        return True

    if all(await asyncio.gather(*map(send, dict.fromkeys(one.machine for one in recipients)))):
        outbox.settle(home.id, key)
    else:
        is_in_doubt |= bool(told)
        outbox.give_back(home.id, key, is_in_doubt)
        again = ", and sending it again repeats nothing" if is_in_doubt else ""
        failures[-1] += f". Your text is in the composer{again}"
    outcome = "; ".join("\n".join([*failures, *told]).splitlines())
    if failures:
        raise TermdeckError(outcome)
    client.say(outcome)


async def _with_copies(client: Client, machine: str, text: str, drops: Drops) -> str:
    if not (files := [*dict.fromkeys(file for some in drops.values() for file in some)]):
        return text
    copies = dict(zip(files, await copy_shown(client, machine, files), strict=True))
    return drop_pattern(*drops).sub(
        lambda found: " ".join(as_dropped(copies[file]) for file in drops[found[0]]), text
    )
