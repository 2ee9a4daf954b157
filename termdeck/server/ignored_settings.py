"""Tell a caller which of its `-C` and `--set` settings a running server does not take."""

from collections.abc import Mapping

from termdeck.config.dotted import leaves, plain_key, spelled
from termdeck.config.layers import DATABASE, merged
from termdeck.config.settings import Settings, load_layers
from termdeck.core.paths import Paths
from termdeck.core.text import listed

_PER_CALLER = ("shell", "login_shell", "default_agent", "projects", "plans", "containers", "ralph")
"""These are read for each new session and run. All sessions share the rest."""
_NAMED = 3


def ignored_settings(paths: Paths, env: Mapping[str, str], in_force: Settings) -> str | None:
    """It blocks."""
    shared = (DATABASE, str(paths.config_file))
    asked = merged(layer for layer in load_layers(paths, env) if layer.source not in shared)
    held = {plain_key(key): value for key, value in leaves(merged(in_force.layers))}
    keys = [
        f"`{spelled(key)}`"
        for key, value in leaves(asked)
        if plain_key(key)[0] not in _PER_CALLER and held.get(plain_key(key)) != value
    ]
    if not keys:
        return None
    return (
        f"the running server keeps its own {listed(keys, _NAMED)}; "
        "run `termdeck server stop` first (programs keep running)"
    )
