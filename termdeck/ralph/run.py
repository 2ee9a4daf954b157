"""One run of `termdeck ralph`, from its options to its exit status."""

import os
import shlex
import signal
import sys
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from termdeck.checkpoints.history import CheckpointHistory
from termdeck.checkpoints.limits import CheckpointLimits
from termdeck.core.decoding import decode
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import Paths
from termdeck.core.text import one_line, visible
from termdeck.ralph.agent import Agent
from termdeck.ralph.choose_conversation import choose_conversation, with_resume_settled
from termdeck.ralph.console import status
from termdeck.ralph.console.json_output import JsonOutput
from termdeck.ralph.console.text_output import TextOutput
from termdeck.ralph.console.typeahead import unechoed
from termdeck.ralph.conversation import RalphConversation
from termdeck.ralph.conversation_logs import ConversationLogs
from termdeck.ralph.options import RalphOptions
from termdeck.ralph.outcomes import BadUsage, PromptOutcome
from termdeck.ralph.preparation import Preparation, context_file
from termdeck.ralph.user import Reporter
from termdeck.workspace.projects.registry import main_database

if TYPE_CHECKING:
    from termdeck.ralph.console.keyboard import ConsoleInput

_LONGEST_PROMPT = 1 << 20
_FINISHED = (None, PromptOutcome.DONE, PromptOutcome.ANSWERED)


def run(options: RalphOptions) -> int:
    paths = Paths()
    options = with_resume_settled(options, ConversationLogs(paths))
    at_terminal = sys.stdin.isatty() and sys.stderr.isatty()
    if options.interactive and not at_terminal:
        raise BadUsage("--interactive needs a terminal; give a prompt instead")
    if options.prompt == "-" or not (
        options.prompt or sys.stdin.isatty() or options.resume is not None
    ):
        options = replace(options, prompt=_piped_prompt())
    with ExitStack() as cleanup:
        # So that a command is ended, and the terminal put back.
        for number in (signal.SIGTERM, signal.SIGHUP):
            before = signal.signal(number, lambda number, _: sys.exit(128 + number))
            cleanup.callback(signal.signal, number, before)
        keyboard = None
        if at_terminal:
            from termdeck.ralph.console.keyboard import ConsoleInput

            cleanup.enter_context(unechoed())
            keyboard = ConsoleInput()
        output = JsonOutput() if options.output == "json" else TextOutput(options.verbose)
        try:
            return _Run(paths, options, output, keyboard, cleanup).finish()
        except TermdeckError as error:
            output.refused(str(error))
            raise


class _Run:
    def __init__(
        self,
        paths: Paths,
        options: RalphOptions,
        output: Reporter,
        keyboard: "ConsoleInput | None",
        cleanup: ExitStack,
    ) -> None:
        self._keyboard, self._archive = keyboard, ConversationLogs(paths)
        self._output, self._given = output, options
        self._contexts = [context_file(name) for name in options.context]
        self._held = cleanup.enter_context(ExitStack())
        database = cleanup.enter_context(main_database(paths))
        preparation = Preparation(paths, database, options, self._output, keyboard)
        self._place, layers = preparation.workplace(os.environ)
        self._checkpoints = layers.checkpoints
        limits = CheckpointLimits.of(layers.checkpoints)
        self._history = CheckpointHistory.of(database, paths, self._place.bounds.root, limits)

    def finish(self) -> int:
        options, keyboard = self._place.options, self._keyboard
        conversation = choose_conversation(self._place, self._archive)
        unfinished = conversation.outcome not in _FINISHED
        if not (options.prompt or (unfinished and options.resume is not None)):
            if keyboard is None:
                raise BadUsage(
                    "there is nothing to do; give a prompt, or see `termdeck ralph --help`"
                )
            self._place = replace(self._place, options=replace(options, interactive=True))
        agent = self._open(conversation)
        if options.checkpoint:
            agent.checkpoint(options.checkpoint)
        if not (keyboard and self._place.options.interactive):
            ending = agent.work(options.prompt)
            if ending.outcome in (PromptOutcome.INTERRUPTED, PromptOutcome.EXHAUSTED):
                print(f"Go on with: {self._resuming(conversation)}", file=sys.stderr)
            return ending.exit_code
        from termdeck.ralph.console.chat import chat

        self._recall(conversation, keyboard)
        if options.prompt:
            keyboard.echo(options.prompt)
        # After a reboot a pane resumes unasked, and must then wait for the user.
        if options.prompt or (unfinished and options.resume is None):
            agent.work(options.prompt)
        else:
            status.report("idle")
        try:
            return chat(agent, keyboard, self._output, lambda: self._open(self._archive.new()))
        finally:
            status.report("clear")

    def _resuming(self, conversation: RalphConversation) -> str:
        """The command that goes on. It repeats the rights, which a conversation does not keep."""
        options = self._given
        words = ["termdeck", "ralph", "--resume", conversation.id[:8]]
        words += ["--permission", options.permission] if options.permission != "default" else []
        words += ["--max-turns", str(options.max_turns)] if options.max_turns else []
        words += ["--dry-run"] if options.dry_run else []
        words += (
            f"--add-dir={os.path.abspath(os.path.expanduser(one))}" for one in options.add_dir
        )
        words += (f"--allow={command}" for command in options.allow)
        return visible(shlex.join(words))

    def _open(self, conversation: RalphConversation) -> Agent:
        self._held.close()
        self._held.enter_context(self._archive.held(conversation.id))
        place = self._place
        agent = Agent(place, conversation, self._history, self._checkpoints, self._contexts)
        how = f"resumed at turn {conversation.turns}" if conversation.turns else "new"
        facts = [agent.endpoint.model, str(place.bounds.root), f"{conversation.id[:8]} ({how})"]
        if place.options.dry_run:
            facts.append("dry run")
        self._output.say("ralph", " · ".join(facts))
        return agent

    def _recall(self, conversation: RalphConversation, keyboard: "ConsoleInput") -> None:
        """Show where a resumed conversation left off."""
        for record in conversation.records("prompt")[-1:]:
            keyboard.echo(one_line(record["text"], 400))
        said = [record for record in conversation.records("reply", "end") if record.get("text")]
        if conversation.outcome is PromptOutcome.INTERRUPTED:
            self._output.say("ralph", "That was interrupted.")
        elif said:
            self._output.say("ralph", f"Last said: {said[-1]['text']}")


def _piped_prompt() -> str:
    data = sys.stdin.buffer.read(_LONGEST_PROMPT + 1)
    if len(data) > _LONGEST_PROMPT:
        raise BadUsage(f"the prompt is longer than {_LONGEST_PROMPT >> 20} MB; shorten it")
    return decode(data, "standard input").replace("\r\n", "\n").strip()
