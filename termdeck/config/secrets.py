"""What a secret looks like. This is the only list, and it has two levels of suspicion.

`secrets_in` and `secret_values` find what is surely one, since ralph stops its work for it.
`is_secret` adds all that may be one, since a variable that is not stored costs little.
"""

import re
from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from termdeck.config.sections.restore import RestoreSettings

SHORTEST_SECRET = 8

_SURE_NAME = (
    r"(?:api[_-]?key|secret(?:[_-]?(?:access[_-]?)?key)?|token|passw(?:or)?d|private[_-]?key)"
)
_SURE_VALUES = (
    (
        "a private key",
        r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY(?: BLOCK)?-----(?:(?!-----END)[\s\S]){0,200}",
    ),
    ("an AWS key", r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b"),
    ("a GitHub token", r"\b(?:gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,})"),
    ("a Slack token", r"\bxox[abeprs]-\d[\w-]{16,}"),
    ("a Google key", r"\bAIza[\w-]{35}"),
    ("an API key", r"(?<![\w-])(?:sk-|[sr]k_live_|glpat-)(?=[\w-]{0,99}\d)[\w-]{20,}"),
)
_ASSIGNED = rf"(?i){_SURE_NAME}[\"']?\s{{0,9}}[:=]\s{{0,9}}[\"']?([\w+/=-]{{16,}})(?![\w.(])"
_PLACEHOLDER = re.compile(r"(?i)example|placeholder|your|dummy|fake|changeme|xxxx")

_SUSPECT_WORD = (
    r"KEY|TOKEN|SECRET|PASS|PWD|CRED|AUTH(?!OR_)|COOKIE|PRIVATE|BEARER|WEBHOOK|HEADER|SIGNATURE"
    r"|SESSION|LICENSE|MNEMONIC|CONN(ECTION)?_?STR"
    r"|(?<![A-Z])(PAT|PW|PSW|PSK|PIN|OTP|TOTP|JWT|DSN|SALT|SEED|SK|SIG|SAS)(?![A-Z])"
)
_SUSPECT_NAME = re.compile(_SUSPECT_WORD, re.IGNORECASE)
_SUSPECT_VALUE = re.compile(
    r"://[^/\s]*@|://\S*[?#]|\w:[^\s/]+@|\w/[^\s/]+@\w+[:/]|\n|\b(sk|pk|rk)[-_]\w|\bBearer\s"
    rf"|({_SUSPECT_WORD})\w*[\"']?\s*[=:]|(^|\s)--?[\w-]*({_SUSPECT_WORD})"
    r"|[0-9a-f]{8}-[0-9a-f]{4}-|[A-Z0-9+]{24}",
    re.IGNORECASE,
)
_FOLDERS = re.compile(r"PATH|HOME|SHELL|\w+(PATH|_HOME|_DIRS?|_FILE|_ROOT|_PREFIX|_ENV)")
_TOKEN_COUNT = re.compile(r"\w+_TOKENS=\d{1,7}")
_LONGEST_PLAIN_VALUE = 1000


def secrets_in(text: str) -> Iterator[tuple[str, str]]:
    """The kind and the text of each key, token or password that `text` spells out."""
    for kind, shape in _SURE_VALUES:
        found = re.findall(shape, text)
        yield from ((kind, one) for one in found if "-----" in one or not _PLACEHOLDER.search(one))
    for value in re.findall(_ASSIGNED, text):
        # A generated key keeps changing between letters and digits. An identifier does not.
        if len(re.findall(r"[A-Za-z]\d|\d[A-Za-z]", value)) >= 4 and not _PLACEHOLDER.search(value):
            yield "a password or token", value


def secret_values(variables: Mapping[str, str]) -> set[str]:
    """The values of those that are named like a secret, except paths and plain words."""
    return {
        value
        for name, value in variables.items()
        if re.search(rf"(?i)({_SURE_NAME}|_key)$", name)
        and len(value) >= SHORTEST_SECRET
        and not re.fullmatch(r"[a-z_]+|[/~].*", value)
    }


def is_secret(name: str, value: str, settings: RestoreSettings) -> bool:
    """Whether a variable must stay off the disk. One that does comes back from the login shell."""
    if any(fnmatchcase(name, pattern) for pattern in settings.secret_variables):
        return True
    if any(fnmatchcase(name, pattern) for pattern in settings.plain_variables):
        return False
    if name == "PATH" or _TOKEN_COUNT.fullmatch(f"{name}={value}"):
        return False
    if _FOLDERS.fullmatch(name) and value.startswith("/") and "://" not in value:
        return False
    return bool(
        _SUSPECT_NAME.search(name)
        or len(value) > _LONGEST_PLAIN_VALUE
        or _SUSPECT_VALUE.search(value)
        or _looks_random(value)
        or any(secrets_in(value))
    )


def _looks_random(value: str) -> bool:
    """Whether a word of it keeps changing between digits, capitals and small letters."""
    words = re.findall(r"[A-Za-z0-9+]{8,}", value)
    return any(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", word)) >= 4 for word in words)
