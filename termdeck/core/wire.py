"""Frames: how the client, the server and the keeper talk, and how output logs are laid out.

A frame is one byte of kind, four of length, and the payload.
"""

import json
import struct

from termdeck.core.errors import TermdeckError

HEADER = struct.Struct("!BI")
MAX_PAYLOAD = 32 << 20

MESSAGE = 1
"""A JSON object."""
BYTES = 2
"""Terminal input or output, relayed for a client that cannot pass its descriptor."""
PIECE, LAST_PIECE = 3, 4
"""Part of a message on a link between machines, after the number of its stream."""

Frame = tuple[int, bytes]


class WireError(TermdeckError):
    """The other end does not speak this format."""


def frame(kind: int, payload: bytes | bytearray) -> bytes:
    if len(payload) > MAX_PAYLOAD:
        raise WireError(f"a message is limited to {MAX_PAYLOAD >> 20} MB; send less at once")
    return HEADER.pack(kind, len(payload)) + payload


def message(**fields: object) -> bytes:
    return frame(MESSAGE, json.dumps(fields).encode())


def read_message(payload: bytes) -> dict[str, object]:
    try:
        fields = json.loads(payload)
    except (ValueError, RecursionError) as error:
        raise WireError("a message is not valid JSON") from error
    if not isinstance(fields, dict):
        raise WireError("a message is not a JSON object")
    return fields


class FrameReader:
    """Joins the reads of a stream into whole frames."""

    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[Frame]:
        buffer = self._buffer
        source: bytes | bytearray = data
        if buffer:
            buffer += data
            source = buffer
        frames = []
        start, size = 0, len(source)
        while (body := start + HEADER.size) <= size:
            kind, length = HEADER.unpack_from(source, start)
            if length > MAX_PAYLOAD:
                raise WireError(f"a message is limited to {MAX_PAYLOAD >> 20} MB")
            if body + length > size:
                break
            start = body + length
            frames.append((kind, bytes(source[body:start])))
        if buffer:
            del buffer[:start]
        elif start < size:
            buffer += data[start:]
        return frames
