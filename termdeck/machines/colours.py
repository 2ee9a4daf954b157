"""Tell other machines the colours of the user's terminal, for their programs to ask about."""

import json
from dataclasses import asdict

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import UsageError
from termdeck.deck.session import Session
from termdeck.terminal.colours import OuterColours


@dataclass(frozen=True)
class ColoursAfar:
    """Another machine's user has a terminal with these colours."""

    colours: OuterColours


@dataclass(frozen=True)
class TypedAfar:
    """Another machine's user types in this session."""

    session: Session


def encode_colours(colours: OuterColours) -> str:
    return json.dumps(asdict(colours))


def decode_colours(text: str) -> OuterColours:
    import msgspec

    try:
        colours = msgspec.json.decode(text, type=OuterColours)
    except msgspec.DecodeError as error:
        raise UsageError(f"these are no colours: {error}") from error
    named = (colours.foreground, colours.background, colours.cursor, *colours.palette.values())
    if not all(0 <= level <= 255 for rgb in named if rgb for level in rgb):
        raise UsageError("a colour's levels go from 0 to 255")
    return colours
