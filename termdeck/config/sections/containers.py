from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class ContainerSettings:
    """What `--docker` runs, and what it lets into a container."""

    TABLE: ClassVar = "containers"

    engine: str = setting("", "The program to use. Empty means docker, or else podman.")
    volumes: tuple[str, ...] = setting((), "Further mounts, each `SOURCE:TARGET[:ro]`.")
    env: tuple[str, ...] = setting((), "Further variables, each `NAME` or `NAME=VALUE`.")
    arguments: tuple[str, ...] = setting((), "Further arguments for `docker run`.")
    trusted_filters: tuple[str, ...] = setting(
        (),
        "The git filters and merge drivers that load no code from a workspace. "
        "With any other but those of git-lfs and git-crypt, no container starts.",
    )
    commit_in_checkout: bool = setting(
        False,
        "Let a container write to the git folder of a main checkout, so that it can commit there. "
        "It can then also make git run a program outside.",
    )


SECTION = ContainerSettings
