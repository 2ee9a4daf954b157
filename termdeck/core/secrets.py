"""What a secret looks like. This is the only list, and it has three levels of suspicion.

`secrets_in` and `secret_values` find what is surely one, since ralph stops its work for it.
`masked` adds what stands where a secret would, since a record can do without it.
`may_be_secret` adds all that may be one, since a variable that is not stored costs little.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import Any

MASK = "[masked-secret]"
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

# In these a NUL is the gap between two words of a command line.
_NAME = (
    rf"(?:{_SURE_NAME}|passphrase|credentials?|(?:access|account|master|license)[_-]?key"
    r"|(?<=[_-])(?:pass|pwd|pw|pat|auth))"
)
_WORD = r"""[^\s\0"'`;&|<>()\\]"""
_QUOTED = r"""\\?"[^"\n\0]{1,999}"|'[^'\n\0]{1,999}'"""
_VALUE = rf"""(?P<value>{_QUOTED}|(?<=\0)[^\0]+|["']?(?:{_WORD}|\\[^\s\0"'])+)"""
_MIXED = rf"(?P<value>(?={_WORD}{{0,99}}\d)(?={_WORD}{{0,99}}[a-z]){_WORD}{{6,}})(?!{_WORD}|\()"
_IS = r"""(?:\\?["'])? ?(?::=?|=>?) ?"""
_GAP = r"[ \t\0]{1,9}"
_ARGUMENTS = rf"\b[^\n;|&]{{0,300}}?{_GAP}"
_PREFIX = r"\b(?:gh[pousr]_|github_pat_|xox[abeprs]-|AIza|A[KS]IA|glpat-|[sr]k_live_|(?<!-)sk-)"
_LIKELY_VALUES = (
    r"-----BEGIN [A-Z0-9 ]*PRIVATE KEY[ A-Z]*-----"
    r"(?:[^\0]{0,20000}?-----END [A-Z0-9 ]*-----|(?:(?:\s|\\n){1,9}[\w+/=-]{16,})*)",
    # A token that a pane has wrapped, or that was cut short to fit a line.
    rf"{_PREFIX}[\w-]{{0,200}}(?:\n[ │]*(?=[\w-]{{0,99}}\d)[\w-]{{6,}})+",
    rf"{_PREFIX}[\w-]{{4,200}}(?=\n?…)",
    r"\beyJ[\w-]{8,999}\.[\w-]{8,}\.[\w-]*",
    r"\b(?:npm_|hf_|gsk_|xai-|xapp-|pypi-|dop_v1_|tskey-|whsec_|[sr]k_test_|dckr_pat_|SG\.|hvs\.)"
    r"(?=[\w-]{0,99}\d)(?=[\w.-]{0,99}[A-Za-z0-9]{16})[\w.-]{20,}",
    r"(?<=\d{8}:)AA[\w-]{33}",
    r"(?:(?<=hooks\.slack\.com/services/)|(?<=discord\.com/api/webhooks/))[\w/-]{20,}",
)
_PLACES = (
    rf"{_NAME}=(?!=){_VALUE}",
    rf"{_NAME}{_IS}(?=\\?[\"']){_VALUE}",
    rf"(?:{_NAME}(?:{_IS}| is )|_key{_IS}[\"']?|\bkey is |\bbearer ){_MIXED}",
    rf"{_NAME}{_GAP}(?=[\w+/=]{{20}}){_MIXED}",
    rf"(?<![\w-])--?(?:\w{{1,20}}-){{0,4}}(?<!no-){_NAME}{_GAP}(?!-){_VALUE}",
    rf"(?:authorization{_IS}[\"']?(?:\w{{1,12}} )?|\bx-[\w-]{{0,30}}{_NAME}: ?){_VALUE}",
    r"""\bcookie: ?(?P<value>[\w.-]{1,99}=[^\n\0"']+)""",
    r"""://[^\s\0/:@"']{0,99}:(?P<value>[^\s\0/"']{1,999})@""",
    r"""://[^\s\0/:@"']{1,99}:(?P<value>(?!\d+…)[^\s\0/@"']{1,999})(?=…)""",
    r"://(?P<value>[\w-]{20,999})@",
    rf"[?&](?:key|sig|(?:x-\w{{1,9}}-)?signature)={_MIXED}",
    rf"\bcurl{_ARGUMENTS}(?:-[a-z]{{0,5}}u|--(?:proxy-)?user)[ =\0]?[\"']?"
    rf"{_WORD}{{0,99}}?:{_VALUE}",
    rf"\b(?:mysql|mariadb)[a-z-]{{0,9}}{_ARGUMENTS}(?-i:-p){_VALUE}",
    rf"\b(?:sshpass|login|mongosh){_ARGUMENTS}(?-i:-p)[ \0]?{_VALUE}",
    rf"\bredis-cli{_ARGUMENTS}-a{_GAP}{_VALUE}",
    rf"\becho (?:-n )?{_VALUE} ?\|[^\n;|&]{{0,200}}(?:sudo (?-i:-S)|--password-stdin|--with-token)",
)
_NEAR_A_PLACE = re.compile(
    "key|secret|token|pass|cred|pw|[_-]pat|auth|bearer|cookie|://|sig|curl|mysql|maria|login|mongo"
    "|redis|sudo"
)
"""Each of those places holds one of these. Most lines do not, and this is much quicker to find."""
_NO_SECRET = re.compile(
    r"(?i)true|false|none|null|\.\.\.|\$\{?[a-z_]\w*\}?|\$|\$\{\{.*|<.*>|[~.]{0,2}/[a-z_./-]*"
)
_PROMPT_FOR_ONE = rf"(?i)(?:{_NAME}|\bPIN|\bOTP|passcode)\b"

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


def masked(text: str) -> str:
    """`text` with MASK in place of each key, token and password. Mask before cutting a text."""
    for shape in _shapes():
        text = shape.sub(MASK, text)
    lines = text.split("\n")
    for number, line in enumerate(lines):
        for place in _places() if _NEAR_A_PLACE.search(line.lower()) else ():
            lines[number] = place.sub(_without_value, lines[number])
    return "\n".join(lines)


def masked_words(command: Sequence[str]) -> list[str]:
    """A command line, in which one word may say that the next is a secret."""
    if not command:
        return []
    words = masked("\0".join(command)).split("\0")
    return words if len(words) == len(command) else [*map(masked, command)]


def masked_json(value: Any) -> Any:
    """Every text in a tree of lists and dicts."""
    if isinstance(value, str):
        return masked(value)
    if isinstance(value, dict):
        return {name: masked_json(one) for name, one in value.items()}
    if isinstance(value, list | tuple):
        return [*map(masked_json, value)]
    return value


def asks_for_secret(question: str) -> bool:
    """Whether the answer may be a secret, which would then have no shape to be known by."""
    return bool(re.search(_PROMPT_FOR_ONE, question))


@cache
def _shapes() -> list[re.Pattern[str]]:
    return [*map(re.compile, (*_LIKELY_VALUES, *(shape for _, shape in _SURE_VALUES)))]


@cache
def _places() -> list[re.Pattern[str]]:
    return [re.compile(place, re.IGNORECASE) for place in _PLACES]


def _without_value(match: re.Match[str]) -> str:
    """Quotes stay, and so does whatever a shell would run, so a record still says what ran."""
    given = match["value"]
    value = given.strip("\\\"'")
    runs = not given.startswith("'") and ("$(" in value or "`" in value)
    if runs or not value.strip() or _NO_SECRET.fullmatch(value):
        return match[0]
    start = match.start("value") - match.start() + given.index(value)
    return match[0][:start] + MASK + match[0][start + len(value) :]


def may_be_secret(name: str, value: str) -> bool:
    """Whether a variable looks like one, by its name or its value."""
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
