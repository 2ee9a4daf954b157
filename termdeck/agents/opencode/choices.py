"""OpenCode names its agent in its input box. A resume takes the model of the last prompt."""

import re
from itertools import takewhile

from termdeck.agents.choices import MODE_HIDDEN, Choices, IdleAgent
from termdeck.agents.view import ScreenView

_AGENT = re.compile(r"┃  (?P<agent>[\w-]+)(?P<auto> auto)? · (?P<rest>.*)\n *╹")
_REPLIED = re.compile(r"^ *▣ +[\w -]+ · (?P<model>.+?)(?: · |  |$)", re.M)
_UNUSED = "the model in its input box is not that of a reply on its screen, and would be forgotten"


def choices_of(agent: IdleAgent) -> Choices:
    if not (shown := _AGENT.search(agent.screen.text)):
        return Choices(obstacle=MODE_HIDDEN)
    # No flag outranks the last prompt's model, and nothing records one that has only been picked.
    replies = _REPLIED.findall(agent.screen.text)
    if replies[-1:] != [_model_in_box(agent.screen, *shown.span("rest"))]:
        return Choices(obstacle=_UNUSED)
    narrowed = not shown["auto"] and agent.launch.permission == "full"
    return Choices(
        permission="default" if narrowed else None,
        model="",
        dropped=["--agent=", *(() if shown["auto"] else ["--auto"])],
        arguments=["--agent", shown["agent"].lower()],
    )


def _model_in_box(screen: ScreenView, start: int, end: int) -> str:
    """Only its colour tells the model's name from the provider's, which follows it."""
    style = screen.style_at(start)
    name = takewhile(lambda at: screen.style_at(at) == style, range(start, end))
    return "".join(screen.text[at] for at in name).strip()
