"""Colour source code with pygments, which is imported only when there is some."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import TYPE_CHECKING

from termdeck.ui.text.spans import Line
from termdeck.workspace.pacing import paced

if TYPE_CHECKING:
    from pygments.lexer import Lexer

# Lexers are slow, and some take quadratic time on a long line, so what is past these limits stays
# uncoloured.
MOST_CHARACTERS = 20_000
LONGEST_LINE = 500

_ROLES = (
    ("Token.Comment", "comment"),
    ("Token.Keyword.Type", "type"),
    ("Token.Keyword", "keyword"),
    ("Token.Operator.Word", "keyword"),
    ("Token.Operator", "operator"),
    ("Token.Literal.String", "string"),
    ("Token.Literal.Number", "number"),
    ("Token.Name.Function", "function"),
    ("Token.Name.Decorator", "function"),
    ("Token.Name.Builtin", "function"),
    ("Token.Name.Class", "type"),
    ("Token.Name.Exception", "type"),
    ("Token.Name.Tag", "keyword"),
    ("Token.Generic.Inserted", "added"),
    ("Token.Generic.Deleted", "removed"),
    ("Token.Generic.Heading", "heading"),
    ("Token.Generic.Subheading", "accent"),
    ("Token.Generic.Prompt", "muted"),
)


def highlight(lines: Sequence[str], language: str, base: str = "text") -> list[Line]:
    """One line for each of `lines`, which are fit for spans. Colours are layered on `base`.

    `language` is a name such as `python`, or a file's path.
    """
    result: list[Line] = [[(base, line)] for line in lines]
    lexer = _lexer(PurePath(language).name[-100:]) if language else None
    if lexer is None:
        return result
    source, room = [], MOST_CHARACTERS
    for line in lines:
        source.append(line if len(line) <= LONGEST_LINE else "")
        if (room := room - len(source[-1]) - 1) < 0:
            break
    coloured: list[Line] = [[]]
    for token, text in paced(lexer.get_tokens("\n".join(source) + "\n")):
        role = _role(str(token), base)
        for index, piece in enumerate(text.split("\n")):
            if index:
                coloured.append([])
            if piece:
                coloured[-1].append((role, piece))
    for index, (line, spans) in enumerate(zip(lines, coloured, strict=False)):
        # A lexer that drops or changes text must not change what is shown.
        if "".join(text for _, text in spans) == line:
            result[index] = spans
    return result


@lru_cache(maxsize=64)
def _lexer(language: str) -> "Lexer | None":
    from pygments.lexers import get_lexer_by_name, get_lexer_for_filename
    from pygments.util import ClassNotFound

    # By name first: matching file names compiles the patterns of every language.
    for name in (language, language.rpartition(".")[2]):
        try:
            return get_lexer_by_name(name, stripnl=False)
        except ClassNotFound:
            continue
    try:
        return get_lexer_for_filename(language, stripnl=False)
    except ClassNotFound:
        return None


@lru_cache(maxsize=512)
def _role(token: str, base: str) -> str:
    return next((f"{base} {role}" for prefix, role in _ROLES if token.startswith(prefix)), base)
