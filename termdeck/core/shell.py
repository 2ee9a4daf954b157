"""Split a shell command into the programs that it runs, or refuse to.

This reads a small part of the language, on which sh, bash and zsh agree: literal words, quotes,
and `;`, `&&`, `||` and `|`. In that part, the words on the page are the words that run.
"""

import re

Words = tuple[str, ...]

LENGTH_LIMIT = 20_000
NOT_RUNNABLE = (126, 127)
"""A shell's exit statuses for a program that is not executable, or is not found."""

_TOKEN = re.compile(
    r"""(?P<space>[ \t]+)
      | (?P<joint>&&|\|\||[|;\n])
      | '(?P<single>[^']*)'
      | "(?P<double>(?:[^"\\$`]|\\[^\n])*)"
      | \\(?P<escaped>[^\n])
      | (?P<bare>[^\s'"\\$`&|;<>(){}*?\[\]!\#]+)""",
    re.VERBOSE,
)
_HIDDEN = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b-\u200f\u2028-\u202e\u2060-\u2069\ufeff]")
_ASSIGNMENT = re.compile(r"\w+\+?=")
_KEYWORD = re.compile(
    "if|then|else|elif|fi|for|foreach|while|until|do|done|case|esac|select|repeat|function"
    "|time|coproc|nocorrect|noglob"
)
_SETS_VARIABLES = re.compile("export|declare|typeset|local|readonly|integer|float|let|read|unset")
# Builtins evaluate an array's subscript even in quotes: `test -v 'a[$(program)]'` runs it.
_SUBSCRIPT = re.compile(r"\A[^[]*+\[.*(?:`|\$[({])", re.DOTALL)
_FEATURES = {
    "$`": "a variable or a substitution",
    "<>": "a redirect",
    "&": "a background job",
    "(){}": "a group or braces",
    "*?[]": "a wildcard",
    '"': "a substitution in quotes, or an open quote",
    "'": "an open quote",
}


class UnreadableCommand(ValueError):
    """Says what the command holds that keeps it from being known in advance."""


def simple_commands(text: str) -> list[Words]:
    """The words of each command in a chain or pipeline, in order."""
    if len(text) > LENGTH_LIMIT:
        raise UnreadableCommand(f"more than {LENGTH_LIMIT} characters")
    if _HIDDEN.search(text):
        raise UnreadableCommand("an invisible character")
    commands: list[Words] = []
    words: list[str] = []
    in_word, joint, at = False, "", 0
    text += "\n"
    while at < len(text):
        token = _TOKEN.match(text, at)
        if token is None:
            found = (name for marks, name in _FEATURES.items() if text[at] in marks)
            raise UnreadableCommand(next(found, f"the character {text[at]!r}"))
        at, kind = token.end(), token.lastgroup or ""
        if kind == "space":
            in_word = False
        elif kind != "joint":
            piece = _literal(kind, token[kind], words[-1] if in_word else "")
            words.append(words.pop() + piece if in_word else piece)
            in_word = True
        elif words:
            commands.append(_checked(words))
            words, in_word, joint = [], False, token[0]
        elif token[0] != "\n":
            raise UnreadableCommand(f"a stray `{token[0]}`")
    if joint not in ("\n", ";"):
        raise UnreadableCommand("an unfinished chain" if joint else "no command")
    return commands


def _literal(kind: str, piece: str, word_so_far: str) -> str:
    if kind == "double":
        return re.sub(r'\\([$`"\\])', r"\1", piece)
    # `~` names a home and, in zsh, `=ls` names a program. `HEAD~1` is only itself.
    if kind == "bare" and re.search(r"^[~=]|[=:]~", word_so_far[-1:] + piece):
        raise UnreadableCommand("a `~` or `=` that the shell expands")
    return piece


def _checked(words: list[str]) -> Words:
    if _ASSIGNMENT.match(words[0]) or _may_assign(*words):
        raise UnreadableCommand("a variable assignment")
    if any(map(_SUBSCRIPT.search, words)):
        raise UnreadableCommand("a substitution in a subscript")
    if _KEYWORD.fullmatch(words[0]):
        raise UnreadableCommand(f"the keyword `{words[0]}`")
    return tuple(words)


def _may_assign(program: str, *arguments: str) -> bool:
    """A later command of the chain would be looked for on the new PATH."""
    if program == "printf":
        # In zsh, what a format takes as a number is arithmetic, which can assign.
        formats = [word for word in arguments if word != "--"][:1]
        return any(re.search(r"^-|%(?![-\d.]*s)", word.replace("%%", "")) for word in formats)
    if program == "test":
        return "-t" in arguments or "-v" in arguments
    return bool(_SETS_VARIABLES.fullmatch(program))
