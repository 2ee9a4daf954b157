"""Match a few letters against any number of paths, off the loop."""

import asyncio
import heapq
from collections.abc import Callable, Sequence

from termdeck.ui.text.fuzzy import fuzzy_score
from termdeck.workspace.pacing import paced

_MOST_LISTED = 200
_PATHS_AT_ONCE = 2000
_IN_FOLDER_COST = 60


async def best_paths(
    query: str, paths: Sequence[str], is_outdated: Callable[[], bool] = lambda: False
) -> list[str]:
    """Best first. It goes in parts, so that it stops soon when outdated or cancelled."""
    best: list[tuple[int, int, str]] = []
    for start in range(0, len(paths), _PATHS_AT_ONCE):
        more = await asyncio.to_thread(_scored, query, paths[start : start + _PATHS_AT_ONCE])
        best = sorted(best + more)[:_MOST_LISTED]
        if is_outdated():
            break
    return [path for _, _, path in best]


def _scored(query: str, paths: Sequence[str]) -> list[tuple[int, int, str]]:
    """A match in a file's own name beats one in its folder's; then the shorter path wins."""
    found = []
    for path in paced(paths):
        if (score := fuzzy_score(query, path)) is not None:
            own = fuzzy_score(query, path.rpartition("/")[2])
            score += _IN_FOLDER_COST
            found.append((score if own is None else min(own, score), len(path), path))
    return heapq.nsmallest(_MOST_LISTED, found)
