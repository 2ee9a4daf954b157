import pytest

from termdeck.config.sections.containers import ContainerSettings
from termdeck.core.errors import TermdeckError
from termdeck.deck.containers.filters import require_harmless_filters
from tests.workspace.checkouts import git, repository


@pytest.mark.parametrize(
    ("key", "command", "harmless"),
    [
        ("filter.own.process", "git-lfs filter-process", True),
        ("filter.own.clean", "git-lfs clean -- %f", True),
        ("filter.own.smudge", '"/usr/bin/git-crypt" smudge', True),
        ("merge.own.driver", "true", True),
        ("filter.own.clean", "/usr/bin/python3 -m nbstripout", False),
        ("filter.own.clean", "cat | prettier --stdin-filepath %f", False),
        ("filter.own.clean", "tools/git-crypt clean", False),
        ("merge.own.driver", "npx npm-merge-driver merge %A %O %B %P", False),
    ],
)
def test_a_filter_that_may_load_the_workspaces_code_must_be_trusted(
    tmp_path, key, command, harmless
):
    git(shop := repository(tmp_path / "shop"), "config", key, command)
    require_harmless_filters(shop, ContainerSettings(trusted_filters=("own",)))
    if harmless:
        require_harmless_filters(shop, ContainerSettings())
    else:
        with pytest.raises(TermdeckError, match="add `own` to `containers"):
            require_harmless_filters(shop, ContainerSettings())
