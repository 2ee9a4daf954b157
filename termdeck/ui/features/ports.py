"""Open a port of the focused session: forward it if it is another machine's, and browse to it."""

from contextlib import suppress
from functools import partial

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.machines.machines import Machines
from termdeck.ui.client import Client
from termdeck.ui.feature import Feature
from termdeck.ui.session_actions import focused
from termdeck.ui.views.dialog import Ask


def _choose_port(client: Client) -> None:
    from termdeck.ui.views.picker import Picker, PickerItem

    session = focused(client)
    machine = session.machine
    forwards = client.deck.part(Machines)[machine].link.forwards.open if machine else {}
    ports = sorted({*session.ports, *forwards})

    def open_port(port: int) -> None:
        client.spawn(_open(client, machine, port))

    def open_typed(text: str) -> None:
        if not text.strip().isdecimal():
            raise UsageError("a port is a number from 1 to 65535")
        open_port(int(text))

    def ask() -> None:
        client.open(Ask(client, f"Which port of {machine}?", open_typed))

    def cancel(port: int) -> None:
        client.spawn(_cancel(client, machine, port))

    if not (ports or machine):
        raise TermdeckError(f"{session.label} listens on no port")
    if not ports:
        ask()
    elif len(session.ports) == 1 and session.ports[0] not in forwards:
        open_port(session.ports[0])
    else:
        here = {port: f"at localhost:{one.local_port}" for port, one in forwards.items()}
        items = [PickerItem(f"Open :{n}", partial(open_port, n), here.get(n, "")) for n in ports]
        items += [PickerItem("Open another port", ask)] if machine else []
        items += [PickerItem(f"Close :{n}", partial(cancel, n), here[n]) for n in sorted(here)]
        client.open(Picker(client, f"Ports of {machine or session.label}", items))


async def _open(client: Client, machine: str, port: int) -> None:
    if not machine:
        await client.desktop.browse(f"localhost:{port}")
        return
    with client.busy("machine forward"):
        (forward,) = await client.call("machine forward", name=machine, port=port)
    client.say(f"port {port} of {machine} is open at {forward['address']}")
    with suppress(TermdeckError):  # There may be no browser here.
        await client.desktop.browse(forward["address"])


async def _cancel(client: Client, machine: str, port: int) -> None:
    await client.call("machine forward", name=machine, port=port, cancel=True)
    client.say(f"port {port} of {machine} is no longer open here")


FEATURE = Feature(local_actions={"open-port": _choose_port})
