"""Find termdeck on another machine, and say what to do if none will serve."""

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.machines.scripts import ScriptCutOff, run_script
from termdeck.machines.transport import Transport

_SECONDS = 30


class NotInstalled(TermdeckError):
    """termdeck is missing or too old on the machine, and `machine install` would put that right."""


@dataclass
class Findings:
    machine: str
    wanted: str
    program: str = ""
    """One that can be linked to."""
    version: str = ""
    old_program: str = ""
    old_version: str = ""
    other_program: str = ""
    """A program there that is called termdeck, but is broken or is another program."""
    logout_warning: str = ""
    is_nearly_done: bool = False

    def hear(self, word: str, text: str) -> None:
        if word == "found":
            self.program = checked_path(text)
        elif word == "version":
            self.version = one_line(text, 20)
        elif word == "old" and not self.old_program:
            version, _, path = text.partition(" ")
            self.old_version, self.old_program = one_line(version, 20), checked_path(path)
        elif word == "other":
            self.other_program = self.other_program or one_line(text)
        elif word == "logout-kills":
            self.logout_warning = (
                f"systemd on {self.machine} ends your programs, agents too, when the link drops; "
                f"run `loginctl enable-linger` there as {one_line(text, 40)} to prevent that"
            )
        elif word == "asking-shell":
            self.is_nearly_done = True

    def usable(self) -> str:
        if self.program:
            return self.program
        name = self.machine
        install = f"`termdeck machine install {name}`"
        if self.old_program:
            raise NotInstalled(
                f"termdeck on {name} is too old to link to ({self.old_version}, at "
                f"{self.old_program}); {install} upgrades it, and programs there keep running"
            )
        cause = f"termdeck is missing on {name}"
        if self.other_program:
            cause += f" ({self.other_program} is another program, or is broken)"
        elif self.wanted:
            cause += f" (there is no {self.wanted})"
        raise NotInstalled(
            f"{cause}; {install} puts it there, or `machine add --program PATH` says where it is"
        )


async def find_termdeck(transport: Transport, wanted: str = "") -> Findings:
    """Look in the usual places, or only at the path `wanted` if that is given."""
    machine = transport.machine
    findings = Findings(machine.name, wanted)
    known = machine.program if machine.program.startswith("/") else ""
    try:
        await run_script(transport, "find", findings.hear, _SECONDS, wanted=wanted, known=known)
    except TermdeckError as error:
        if not (isinstance(error, ScriptCutOff) and findings.is_nearly_done):
            raise TermdeckError(f"cannot reach {machine.name}: {error}") from error
    return findings


def checked_path(text: str) -> str:
    """It is stored, and becomes a word of a command here, where it must not pass for an option."""
    if not (text.startswith("/") and text.isprintable()):
        raise TermdeckError(f"it names no usable path: {one_line(text)}")
    return text
