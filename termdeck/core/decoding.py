"""Text files as people really save them."""

import codecs
import re

# UTF-32's little-endian mark begins with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE_END = re.compile(r"\r\r\n|\r\n?")


def encoding_of(data: bytes) -> str:
    """A codec that keeps a byte order mark as U+FEFF, so that encoding gives the same bytes."""
    if marked := next((name for mark, name in _MARKS if data.startswith(mark)), None):
        return marked
    if len(data) > 1 and (data[0] == 0) != (data[1] == 0):
        return "utf-16-le" if data[0] else "utf-16-be"
    return "utf-8"


def decode(data: bytes, errors: str = "strict") -> str:
    """With no byte order mark and no end-of-file mark, and with every line end a line feed."""
    text = _LINE_END.sub("\n", data.decode(encoding_of(data), errors))
    return text.lstrip("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
