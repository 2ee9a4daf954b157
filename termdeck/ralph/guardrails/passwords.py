"""Find a password that is plainly written into code or configuration.

Finding one ends the work, so what may be a label, a field's name or a stand-in is let through.
"""

import re
from collections.abc import Iterator

_NAME = r"(?<![a-z0-9])(?:password|passwd|passphrase)|[a-z0-9]password|(?<=[a-z0-9]_)(?:pass|pwd?)"
_QUOTED = re.compile(
    rf"""(?i)(?:{_NAME})\\?["']?\]?(?: ?: ?&?(?:str|string))?[ \t]{{0,9}}"""
    r"""(?P<how>:=|=>|=(?!=)|:|,)[ \t]{0,9}[bru]?\\?(?P<quote>["'])(?P<value>[^"'\\\n]{4,200})"""
    r"""\\?(?P=quote)(?![ \t]*[+%.]\s*[\w"'(])"""
)
_BARE = re.compile(
    rf"(?im)^[ \t]*(?:export |ENV |- )?[\w.-]{{0,60}}?(?:{_NAME})[ \t]?(?P<how>[=:])[ \t]?"
    r"(?P<value>[\w!@#%^&*+-]{6,200})[ \t\r]*$"
)
_IN_A_URL = re.compile(r"(?P<how>://)[^\s/:@\"']{1,99}:(?P<value>[^\s/@\"']{4,200})@\w")
_STAND_IN = re.compile(
    r"(?i)example|placeholder|your|dummy|fake|change.?(me|this|it)|replace|sample|test|todo|xxx"
    r"|redacted|masked|hidden|required|invalid|wrong"
    r"|^(postgres|mysql|root|admin|guest|string|none|null|true|false|secret)$"
    r"|[{}<>|]|^\$|%[s(]|\*\*\*|\.\.\.|^[~./#^-]|^\w+://|^\W+$"  # Templates, paths and patterns.
)
_IDENTIFIER = re.compile(r"[A-Z]+(_[A-Z0-9]+)+|(?i:[a-z_. -]*(pass|pwd)[a-z_. :-]*)")
_NOT_FOR_REAL = re.compile(
    r"(?i)(^|[/_.-])(tests?|specs?|fixtures?|examples?|samples?|mocks?|conftest|locales?|i18n)"
    r"([/_.-]|$)"
)
_SETTINGS_FILE = re.compile(
    r"(?i)(^|/)(\.env[^/]*|dockerfile)$|\.(env|ya?ml|ini|cfg|conf|properties|sh|bash)$"
)


def passwords_in(text: str, path: str) -> Iterator[str]:
    """`path` is the file that `text` is for. Tests and examples may have passwords of their own."""
    if _NOT_FOR_REAL.search(path):
        return
    patterns = [_QUOTED, _IN_A_URL, *([_BARE] if _SETTINGS_FILE.search(path) else [])]
    for found in (match for pattern in patterns for match in pattern.finditer(text)):
        value, how = found["value"], found["how"]
        if _STAND_IN.search(value) or _IDENTIFIER.fullmatch(value):
            continue
        mixed = " " not in value and bool(re.search(r"[\d!@#$%&*]", value))
        # After a `:` a plain word is more often a label or a type. After `=` it is the password.
        plain = how in ("=", ":=", "://") and re.fullmatch(r"[a-z ]{6,}|[A-Za-z]{6,}", value)
        if how == ",":  # Only as the default of a look-up, such as getenv("DB_PASSWORD", "…").
            mixed = mixed and bool(
                re.search(r"(?i)env[\w.]*\(\W\w*$", text[: found.start() + 1][-80:])
            )
        if mixed or plain:
            yield value
