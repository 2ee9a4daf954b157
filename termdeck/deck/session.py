"""A session while the server runs: its record, its screen, and its program if it has one."""

import asyncio
import os
import time
from enum import StrEnum

from termdeck.agents.profile import Profile
from termdeck.core.machine import qualified
from termdeck.core.session import HELPER_NAME, EndReason, SessionRecord, State, UsageLimit
from termdeck.core.text import one_line
from termdeck.deck.facts import Attention, Facts
from termdeck.deck.naming import agent_title, command_label, program_title
from termdeck.deck.relay import Relay
from termdeck.keeper.link import Kept
from termdeck.terminal.effects import ProgramReport
from termdeck.terminal.emulator import Terminal
from termdeck.terminal.events import UserInput

TASK_LIMIT = 300

_SHELLS = frozenset("sh ash bash csh dash elvish fish ksh mksh nu pwsh tcsh xonsh zsh".split())


class Stage(StrEnum):
    """Where a session is in its life. `State` tells what its program is doing."""

    PENDING = "pending"
    """It is due to have a program, and none has been asked for or found yet."""
    STARTING = "starting"
    RUNNING = "running"
    ASLEEP = "asleep"
    ENDED = "ended"
    CLOSED = "closed"


class Session:
    listed = True
    """False for a popup or another machine's session, which nothing here watches or records."""
    machine = ""
    """The other machine that it runs on. It then has a `relay`, and no `program`."""
    relay: Relay | None = None

    def __init__(self, record: SessionRecord, profile: Profile, scrollback: int) -> None:
        self.record = record
        self.profile = profile
        self.terminal = Terminal(record.columns, record.lines, scrollback)
        self.offset = 0
        """How much of the output log the terminal has seen."""
        self.mid_record = False
        """The terminal has also seen part of the record at `offset`, so no snapshot fits now."""
        self.restored = asyncio.Event()
        """Set once the terminal has caught up with the log."""
        resting = Stage.ASLEEP if record.asleep else Stage.PENDING
        resting = Stage.ENDED if record.ended_at else resting
        self.stage = Stage.CLOSED if record.closed else resting
        self.program: Kept | None = None
        self.leaving: Kept | None = None
        """The program of a session that has fallen asleep, until it has ended."""
        self.dozing = False
        """It is being checked for sleep."""
        self.held_input: list[UserInput] | None = [] if self.asleep else None
        """What the user types from then until it has woken. None while input goes straight on."""
        self.killed_for: EndReason | None = None
        """Why termdeck itself is ending its program."""
        self.state = State.EXITED if record.ended_at else State.STARTING
        self.state_since = record.ended_at or time.time()
        if self.asleep:
            self.state, self.state_since = State.IDLE, record.last_state_since or time.time()
        self.state_before_restart = record.last_state
        """The state that the last server saw, until this one has found out for itself."""
        self.launched_at = 0.0
        """When this server launched its program for the user. 0 for a plan's, or a kept one."""
        self.agent_started_at = 0.0
        """When its agent's process began, or 0 if that has not been seen."""
        self.reports: dict[str, ProgramReport] = {}
        """What the program says of itself in OSC 7501, by id."""
        self.ports: tuple[int, ...] = ()
        """The TCP ports that its processes listen on, lowest first."""
        self.title = ""
        self.spent_title = ""
        """A title that was left behind by a job that has ended, or by the shell before an agent."""
        self.twin = 1
        """Its number among the open sessions that have the same topic."""
        self.facts = Facts(prompt=record.task, task=one_line(record.task, TASK_LIMIT))
        self._command = command_label(record.command)
        self.caption = ""
        """What a run's pane is being used for. It stands in for the name and the title."""
        self.knows_prompt = False
        """No rule knows its agent's input box, but that has been seen to rest at a prompt."""
        self.unseen = False
        """It finished a turn, and nobody has looked at it since."""
        self.notice = ""
        """Shown in its border until the next key: what became of it while the server was away."""
        self.last_input = 0.0
        self.last_output = 0.0
        """Both by `time.monotonic`."""
        self.guarded = False
        """Something else drives it, so its pane takes no keys until the user takes it over."""
        self.size_held = False
        """Something has sized the pty for its own use, so clients leave the size alone."""
        self.exit_signals: asyncio.Task[None] | None = None
        """Raises the signals that its last program's end calls for."""

    @property
    def id(self) -> str:
        return self.record.id

    @property
    def id_there(self) -> str:
        """Its id on its own machine. Here, that of another machine's session is `MACHINE/ID`."""
        return self.id.rpartition("/")[2]

    def path_there(self, folder: str) -> str:
        """A folder of its machine, without the `MACHINE:` that it has here."""
        return folder.removeprefix(f"{self.machine}:")

    @property
    def name(self) -> str:
        return self.record.name

    @property
    def launch_key(self) -> str:
        """The keeper's name for its latest program."""
        return f"{self.id}/{self.record.launches}"

    @property
    def label(self) -> str:
        """What to call it, wherever a person reads. No two open sessions have the same."""
        return self.placed_topic if self.twin == 1 else f"{self.placed_topic} #{self.twin}"

    @property
    def placed_topic(self) -> str:
        return qualified(self.machine, self.topic) if self.machine else self.topic

    @property
    def offline(self) -> str:
        """Why its machine is out of reach, if it is."""
        return self.relay.refusal if self.relay else ""

    @property
    def topic(self) -> str:
        """Its label, without its machine and the number that tells it from a twin."""
        record, profile = self.record, self.profile
        if self.caption or record.named or record.worker:
            return self.caption or record.name
        title = "" if self.title == self.spent_title else self.title
        if self.is_agent:
            names = (profile.title, profile.name, profile.program)
            title = agent_title(title, profile.title_noise, self.folder, *names)
            plain = record.name if profile.name == record.agent else profile.name
            return title or self.facts.first_prompt or record.topic or plain
        if self.is_shell:
            return self.facts.job or program_title(title) or record.name
        return program_title(title) or (self._command if " " in self._command else record.name)

    @property
    def folder(self) -> str:
        """Where it works. An agent that was typed into a shell may have a folder of its own."""
        typed = self.record.typed_agent
        return typed.cwd if typed and self.is_agent else self.record.cwd

    @property
    def attention(self) -> Attention | None:
        facts, state = self.facts, self.state
        if state is State.BLOCKED:
            return Attention.WAITING
        if facts.limited and state in (State.ERROR, State.WORKING):
            return Attention.LIMITED
        if state is State.IDLE and self.limit:  # It has been restarted since, and has forgotten.
            return Attention.LIMITED
        if state is State.ERROR or self.record.end_reason is EndReason.FAILED:
            return Attention.FAILED
        if facts.stalled and state is State.WORKING:
            return Attention.STALLED
        if facts.requests:  # A question need not block its agent.
            return Attention.WAITING
        if self.was_cut_off:
            return Attention.INTERRUPTED
        if self.unseen and state is State.IDLE:
            return Attention.INTERRUPTED if facts.interrupted else Attention.FINISHED
        return None

    @property
    def trouble(self) -> str:
        """Why it has failed, is limited or has stalled, if it says."""
        troubled = self.attention in (Attention.FAILED, Attention.LIMITED, Attention.STALLED)
        return one_line(self.record.failure) or self.facts.trouble if troubled else ""

    @property
    def resets_at(self) -> float | None:
        if self.attention is not Attention.LIMITED:
            return None
        return self.limit.resets_at if self.limit else self.facts.resets_at

    @property
    def limit(self) -> UsageLimit | None:
        """The usage limit that its agent waits on."""
        if (limit := self.record.limit) is None:
            return None
        is_there = limit.agent == self.profile.name and self.state is not State.EXITED
        return limit if is_there and not limit.told_at else None

    @property
    def asleep(self) -> bool:
        return self.stage is Stage.ASLEEP

    @property
    def pid(self) -> int | None:
        """That of its program, on whichever machine that runs."""
        return self.program.pid if self.program else None

    @property
    def is_alive(self) -> bool:
        """Its program runs, or will as soon as it is needed."""
        return self.program is not None or self.held_input is not None

    @property
    def is_agent(self) -> bool:
        return bool(self.profile.program)

    @property
    def was_cut_off(self) -> bool:
        """A shutdown ended its agent's last turn, and the agent is back and waits for a prompt."""
        if not (conversation := self.record.cut_off_conversation):
            return False
        at_rest = self.is_agent and self.state is State.IDLE
        return at_rest and conversation == self.record.conversation

    @property
    def closes_on_success(self) -> bool:
        return self.is_shell or self.record.command[1:4:2] == ["-c", HELPER_NAME]

    @property
    def has_log(self) -> bool:
        return bool(self.profile.log_format and self.record.conversation)

    @property
    def past_is_transcript(self) -> bool:
        """Its agent fills the screen and keeps no scrollback, but has a log that can be read."""
        return self.has_log and self.terminal.screen.alternate

    @property
    def is_shell(self) -> bool:
        """It runs an interactive shell, as opposed to a script or another program."""
        if self.is_agent:
            return False
        program, *arguments = self.record.command or ["sh"]
        flags_only = all(word[:1] == "-" for word in arguments) and "-c" not in arguments
        return os.path.basename(program) in _SHELLS and flags_only

    def fit_screen(self) -> None:
        """With no program. Nothing would redraw what a sleeping agent's full screen had lost."""
        if not (self.asleep and self.terminal.screen.alternate):
            self.terminal.resize(self.record.columns, self.record.lines)
