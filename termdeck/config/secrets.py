"""Which variables stay off the disk. The settings overrule the list in `core/secrets.py`."""

from fnmatch import fnmatchcase

from termdeck.config.sections.restore import RestoreSettings
from termdeck.core.secrets import may_be_secret


def is_secret(name: str, value: str, settings: RestoreSettings) -> bool:
    """Whether a variable must stay off the disk. One that does comes back from the login shell."""
    if is_named_secret(name, settings):
        return True
    plain = any(fnmatchcase(name, pattern) for pattern in settings.plain_variables)
    return not plain and may_be_secret(name, value)


def is_named_secret(name: str, settings: RestoreSettings) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in settings.secret_variables)
