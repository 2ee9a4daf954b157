"""Turn a user's file into text, and back. Every file that a person may have saved comes here.

The encoding is what the standard library's `json.detect_encoding` says: the byte order mark, or
else the NUL bytes of a first UTF-16 or UTF-32 character, or else UTF-8. Nothing is guessed beyond
that, since one code page cannot be told from another.
"""

import codecs
import json

from termdeck.core.errors import TermdeckError

_MARKED_WIDE = ("utf-16", "utf-32")
"""With such a byte order mark, a file that cannot be decoded is damaged text, and not binary."""


class NotText(TermdeckError):
    """The bytes are binary, or in an encoding that they do not declare."""


def decode(data: bytes, name: str = "") -> str:
    """The text without its byte order mark; line ends stay. `name` begins the error's message."""
    encoding, cause = json.detect_encoding(data), f"is a binary file of {len(data):,} bytes"
    try:
        if "\0" not in (text := data.decode(encoding)):
            return text
    except UnicodeDecodeError as error:
        if b"\0" not in data or encoding in _MARKED_WIDE:
            line = error.object[: error.start].decode(error.encoding).count("\n") + 1
            cause = f"line {line} is not {encoding[:6].rstrip('-').upper()}; save the file as UTF-8"
    raise NotText(f"{name} {cause}".lstrip())


def encode_like(original: bytes, text: str) -> bytes:
    """`text` in the encoding of `original`, with the same byte order mark."""
    encoding = json.detect_encoding(original)
    # Python's own `utf-16` and `utf-32` would write these little-endian.
    if original.startswith((codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
        return f"\ufeff{text}".encode(f"{encoding}-be")
    return text.encode(encoding)
