"""pi logs each change of its model. Its mode cannot be changed inside it."""

from termdeck.agents.choices import Choices, IdleAgent
from termdeck.agents.logs.fields import string


def choices_of(agent: IdleAgent) -> Choices:
    models = [
        f"{string(record.get('provider'))}/{string(record.get('modelId'))}"
        for record in agent.records('"type":"model_change"')
        if record.get("type") == "model_change"
    ]
    return Choices(model=models[-1], dropped=["--provider="]) if len({*models}) > 1 else Choices()
