"""OpenCode names its agent in its input box. A resume takes the model of the last prompt."""

import re

from termdeck.agents.choices import MODE_HIDDEN, Choices, IdleAgent

_AGENT = re.compile(r"┃  (?P<agent>[\w-]+)(?P<auto> auto)? · .*\n *╹")


def choices_of(agent: IdleAgent) -> Choices:
    if not (shown := _AGENT.search(agent.screen.text)):
        return Choices(obstacle=MODE_HIDDEN)
    narrowed = not shown["auto"] and agent.launch.permission == "full"
    return Choices(
        permission="default" if narrowed else None,
        model="" if agent.launch.resume else None,
        dropped=["--agent=", *(() if shown["auto"] else ["--auto"])],
        arguments=["--agent", shown["agent"].lower()],
    )
