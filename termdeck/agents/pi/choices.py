"""pi's mode cannot be changed inside it, and a resume with no flag restores its model."""

from termdeck.agents.choices import Choices, IdleAgent


def choices_of(agent: IdleAgent) -> Choices:
    # The first record is that of the launch.
    if len(list(agent.records('"type":"model_change"'))) < 2:
        return Choices()
    return Choices(model="", dropped=("--provider=",))
