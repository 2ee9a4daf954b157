from typing import ClassVar

from termdeck.config.schema import setting
from termdeck.core.dataclass import dataclass


@dataclass(frozen=True)
class ContainerSettings:
    """What `--docker` runs, and what it lets into a container."""

    TABLE: ClassVar = "containers"

    engine: str = setting(
        "", "The container program. The default is docker if it is installed, and otherwise podman."
    )
    volumes: tuple[str, ...] = setting((), "Further mounts, each `SOURCE:TARGET[:ro]`.")
    env: tuple[str, ...] = setting((), "Further variables, each `NAME` or `NAME=VALUE`.")
    arguments: tuple[str, ...] = setting((), "Further arguments for `docker run`.")
    trusted_filters: tuple[str, ...] = setting(
        (),
        "Git filters and merge drivers that you trust to load no code from a workspace."
        " No container starts if the repository has one that is not listed here, other "
        "than those of git-lfs and git-crypt.",
    )
    commit_in_checkout: bool = setting(
        False,
        "Let a container write to the git folder of a main checkout, so that it can commit there. "
        "It can then also make git run a program outside.",
    )


SECTION = ContainerSettings
