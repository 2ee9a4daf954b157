"""Tell a login over the network from one at the machine itself."""

from collections.abc import Mapping

_VARIABLES = ("SSH_CONNECTION", "SSH_CLIENT", "SSH_TTY")


def came_over_ssh(env: Mapping[str, str]) -> bool:
    return any(env.get(name) for name in _VARIABLES)
