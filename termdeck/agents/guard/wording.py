"""The words of a refusal. Log readers import this to know one, without the rest of the guard."""

REFUSED = "Not allowed in this run"


def told_to_model(why: str) -> str:
    """The whole refusal, or "" if there is no reason for one."""
    return why and f"{REFUSED}: {why}. Go on in another way."
