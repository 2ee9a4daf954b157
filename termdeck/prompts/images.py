"""Images that go with a prompt.

Each is a line of the prompt's text, `[image: /its/path.png]`. So it is queued, edited, stored and
recalled with the rest, and an agent that takes no images is still told where the file is.
"""

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import unquote

from termdeck.core.errors import TermdeckError, UsageError
from termdeck.core.text import one_line, visible

IMAGE_LIMIT = 20

_KINDS = "png|jpe?g|gif|webp"
_ATTACHED = re.compile(rf"^\[image: (/.*\.(?i:{_KINDS}))\]$\n?", re.MULTILINE)
_ENDING = re.compile(rf"\.({_KINDS})(?![\w/`-]|\.\w)", re.IGNORECASE)
_START = re.compile(r"""(?<![^\s(@"'])[^\s(@"'`]""")
_SIGNATURE = re.compile(rb"\x89PNG|\xff\xd8\xff|GIF8|RIFF....WEBP", re.DOTALL)
_LONGEST_PATH = 400
_MOST_LOOKED_FOR = 200


def without_images(text: str) -> tuple[str, list[str]]:
    """The words of a prompt, and the paths of its images."""
    paths = _ATTACHED.findall(text)
    return (_ATTACHED.sub("", text).strip("\n") if paths else text), [*dict.fromkeys(paths)]


def with_images(text: str, paths: Iterable[str]) -> str:
    words, attached = without_images(text)
    images = dict.fromkeys([*attached, *paths])
    if len(images) > IMAGE_LIMIT:
        raise UsageError(f"a prompt takes at most {IMAGE_LIMIT} images")
    return "\n".join(filter(None, [words, *(f"[image: {path}]" for path in images)]))


def check_image(path: str) -> None:
    """It blocks."""
    shown = one_line(path, 300)
    if not os.path.isfile(path):
        raise TermdeckError(f"there is no image {shown}")
    if visible(path) != path or not _ATTACHED.fullmatch(f"[image: {path}]"):
        raise TermdeckError(f"{shown} needs a plain name that ends in .png, .jpg, .gif or .webp")
    try:
        with open(path, "rb") as file:
            start = file.read(12)
    except OSError as error:
        raise TermdeckError(f"{shown} cannot be read: {error.strerror}") from error
    if not _SIGNATURE.match(start):
        raise TermdeckError(f"{shown} is no PNG, JPEG, GIF or WebP image")


def may_name_images(text: str) -> bool:
    return bool(_ENDING.search(text))


def named_images(text: str, folder: str) -> tuple[str, list[str]]:
    """The images whose paths stand in `text`, as typed, completed or dropped. It blocks.

    Their `@` is taken out of the text, or an agent would attach them a second time.
    """
    found, marks = [], []
    for _, ending in zip(range(_MOST_LOOKED_FOR), _ENDING.finditer(text), strict=False):
        end = ending.end()
        begin = max(end - _LONGEST_PATH, text.rfind("\n", 0, end) + 1)
        for start in (match.start() for match in _START.finditer(text, begin, end)):
            if path := next(_images_at(text[start:end], folder), None):
                found.append(path)
                at = start - 2 if text[:start].endswith('@"') else start - 1
                marks += [at] if text[at:start].startswith("@") else []
                break
    for at in sorted(set(marks), reverse=True):
        text = text[:at] + text[at + 1 :]
    return text, [*dict.fromkeys(found)]


def _images_at(written: str, folder: str) -> Iterator[str]:
    """A terminal drops a file as its path, with a shell's escapes, or as a URL."""
    spellings = [written, re.sub(r"\\(.)", r"\1", written)]
    if written.startswith("file://"):
        spellings = [unquote(written.removeprefix("file://"))]
    for spelling in spellings:
        path = os.path.normpath(os.path.join(folder, os.path.expanduser(spelling)))
        with suppress(TermdeckError, ValueError):
            check_image(path)
            yield path


def as_dropped(path: str) -> str:
    """What a terminal pastes when the file is dropped on it."""
    return re.sub(r"[^\w/.\x80-\U0010ffff-]", r"\\\g<0>", path)
