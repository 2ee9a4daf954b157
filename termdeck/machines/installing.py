"""Put this very termdeck on another machine, for its user alone."""

import base64
from collections.abc import Callable

from termdeck import __version__
from termdeck.core.child_process import run_in_child
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line, version_numbers
from termdeck.machines.finding import Findings, checked_path
from termdeck.machines.scripts import ScriptCutOff, run_script
from termdeck.machines.transport import Transport
from termdeck.machines.wheel import own_wheel

_SECONDS = 1800
_FAILURES = {
    "no-python": "{name} has no Python 3.11 or newer{detail}; install one there, or uv",
    "no-venv": "Python on {name} cannot make an environment{detail}; "
    "install its venv module there, which Debian and Ubuntu call python3-venv",
    "no-index": "{name} reaches no package index that has termdeck's dependencies{detail}; "
    "give it the network, or name a mirror in pip's config there",
    "no-restart": "termdeck is installed on {name}, but its server did not restart{detail}",
    "failed": "termdeck could not be installed on {name}{detail}",
}


async def install_termdeck(
    transport: Transport,
    findings: Findings,
    progress: Callable[[str], None],
    notice: Callable[[str], None],
) -> str:
    """Returns where it is now."""
    name, said = transport.machine.name, {}
    if version_numbers(findings.version) > version_numbers(__version__):
        raise TermdeckError(
            f"{name} has termdeck {findings.version}, and {__version__} could not open what that "
            "has stored; upgrade this machine instead"
        )

    def hear(word: str, text: str) -> None:
        said[word] = text
        if word == "step":
            progress(one_line(text))

    wheel = await run_in_child(own_wheel)
    try:
        await run_script(
            transport,
            "install",
            hear,
            _SECONDS,
            wheel=base64.b64encode(wheel.content).decode(),
            wheel_name=wheel.name,
            requirements="\n".join(wheel.requirements),
            present=findings.program or findings.old_program,
        )
    except ScriptCutOff as error:
        raise TermdeckError(f"lost {name} while installing ({error}); try again") from error
    if "installed" not in said:
        failure = next((word for word in _FAILURES if word in said), "failed")
        detail = one_line(said.get(failure, ""), 300)
        raise TermdeckError(_FAILURES[failure].format(name=name, detail=detail and f" ({detail})"))
    program = checked_path(said["installed"])
    if "left" in said:
        left = one_line(said["left"])
        notice(f"{left} on {name} is not termdeck's to replace; use {program} there from now on")
    return program
