"""Tell the variables that may be written to disk from those that may hold a secret."""

import re
from fnmatch import fnmatchcase

from termdeck.config.sections.restore import RestoreSettings

_SECRET_WORD = (
    r"KEY|TOKEN|SECRET|PASS|PWD|CRED|AUTH(?!OR_)|COOKIE|PRIVATE|BEARER|WEBHOOK|HEADER|SIGNATURE"
    r"|SESSION|LICENSE|MNEMONIC|CONN(ECTION)?_?STR"
    r"|(?<![A-Z])(PAT|PW|PSW|PSK|PIN|OTP|TOTP|JWT|DSN|SALT|SEED|SK|SIG|SAS)(?![A-Z])"
)
_SECRET_NAME = re.compile(_SECRET_WORD, re.IGNORECASE)
_SECRET_VALUE = re.compile(
    r"://[^/\s]*@|://\S*[?#]|\w:[^\s/]+@|\w/[^\s/]+@\w+[:/]|\n|\b(sk|pk|rk)[-_]\w|\bBearer\s"
    rf"|({_SECRET_WORD})\w*[\"']?\s*[=:]|(^|\s)--?[\w-]*({_SECRET_WORD})",
    re.IGNORECASE,
)
_FOLDERS = re.compile(r"PATH|HOME|SHELL|\w+(PATH|_HOME|_DIRS?|_FILE|_ROOT|_PREFIX|_ENV)")
_COUNT = re.compile(r"\w+_TOKENS=\d{1,7}")
_LONGEST_VALUE = 1000


def is_secret(name: str, value: str, settings: RestoreSettings) -> bool:
    """In doubt it is one: a variable that is left out still comes back from the login shell."""
    if any(fnmatchcase(name, pattern) for pattern in settings.secret_variables):
        return True
    if any(fnmatchcase(name, pattern) for pattern in settings.plain_variables):
        return False
    if name == "PATH" or _COUNT.fullmatch(f"{name}={value}"):
        return False
    if _FOLDERS.fullmatch(name) and value.startswith("/") and "://" not in value:
        return False
    return bool(
        _SECRET_NAME.search(name)
        or len(value) > _LONGEST_VALUE
        or _SECRET_VALUE.search(value)
        or _looks_random(value)
    )


def _looks_random(value: str) -> bool:
    """Words and versions keep to letters or digits for a while; a generated key does not."""
    if re.search(r"[0-9a-f]{8}-[0-9a-f]{4}-|[A-Za-z0-9+]{24}", value, re.IGNORECASE):
        return True
    runs = re.findall(r"[A-Za-z0-9+]{8,}", value)
    return any(len(re.findall(r"\d+|[A-Z]?[a-z]+|[A-Z]+", run)) >= 4 for run in runs)
