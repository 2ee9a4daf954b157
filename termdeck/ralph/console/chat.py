"""Take one prompt after another from the input box."""

import re
from collections.abc import Callable

from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line
from termdeck.ralph.agent import Agent
from termdeck.ralph.console.keyboard import ConsoleInput
from termdeck.ralph.user import Reporter

_HELP = """\
Enter sends. Ctrl+J, Alt+Enter or a last \\ breaks the line.
Up brings back a prompt. Ctrl+X Ctrl+E opens your editor.
Ctrl+C interrupts the work, or empties the box. Ctrl+D leaves.
/new              start a new conversation
/checkpoint NAME  take a checkpoint
/status           show the model, the tokens and the log
/exit             leave"""
_COMMANDS = ("/checkpoint", "/status", "/help")
"""Any other first word with more after it is a path, as in `/tmp is full`."""


def chat(agent: Agent, keyboard: ConsoleInput, output: Reporter, new: Callable[[], Agent]) -> int:
    """Returns the exit status."""
    leaving = False
    while True:
        try:
            prompt = keyboard.prompt()
            leaving = False
            word, _, rest = prompt.partition(" ")
            if word in ("/exit", "/quit"):
                return 0
            if word in ("/new", "/clear"):
                agent = new()
            elif word in _COMMANDS or re.fullmatch(r"/[a-z]+", prompt):
                _command(agent, output, word, rest.strip())
            else:
                agent.work(prompt)
        except EOFError:
            return 0
        except KeyboardInterrupt:
            if leaving:
                return 130
            leaving = True
            output.say("ralph", "Press Ctrl+C again, or Ctrl+D, to leave.")


def _command(agent: Agent, output: Reporter, word: str, rest: str) -> None:
    conversation = agent.conversation
    if word == "/checkpoint" and not rest:
        output.say("ralph", "Give it a name, as in /checkpoint before-refactor")
    elif word == "/checkpoint":
        try:
            agent.checkpoint(rest)
        except TermdeckError as error:
            output.say("failed", str(error))
    elif word == "/status":
        figures = f"{conversation.turns} turns, {conversation.spent:,} tokens"
        output.say("ralph", f"{agent.endpoint.model}: {figures}\n{conversation.journal.path}")
    else:
        unknown = "" if word == "/help" else f"There is no {one_line(word)}.\n"
        output.say("ralph", unknown + _HELP)
