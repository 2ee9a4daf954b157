"""Word click's complaints about a command line like termdeck's other errors."""

import click


def complaint(error: click.UsageError) -> str:
    """The cause and a likely correction, ready for advice to follow."""
    # click adds its guesses as a sentence of their own, and each of its versions in another way.
    guesses = getattr(error, "possibilities", None)
    cause = (error.message if guesses else error.format_message()).rstrip(".")
    guess = f"did you mean `{guesses[0]}`? " if guesses else ""
    return f"{cause[:1].lower()}{cause[1:]}; {guess}"
