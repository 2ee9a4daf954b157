"""pi's mode cannot be changed inside it, and a resume with no flag restores its model."""

from termdeck.agents.choices import Choices, IdleAgent


def choices_of(agent: IdleAgent) -> Choices:
    if agent.log is None:
        return Choices()
    return Choices(model="", dropped=("--provider=", "--thinking="))
