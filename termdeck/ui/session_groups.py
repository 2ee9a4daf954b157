"""The open sessions that a client shows, project by project."""

from termdeck.core.project import Project
from termdeck.deck.projects import Projects
from termdeck.deck.session import Session
from termdeck.ui.client import Client


def by_project(client: Client) -> list[tuple[Project | None, list[Session]]]:
    """Those with no project come first, or they would seem to belong to the one above them."""
    only, known = client.deck.tabs.project(client.viewpoint), client.deck.part(Projects).anywhere
    groups: dict[str, list[Session]] = {"": []}
    for one in client.deck.sessions.everywhere.values():
        if only in ("", project := one.record.project):
            groups.setdefault(project if known(project) else "", []).append(one)
    return [(known(id), sessions) for id, sessions in groups.items() if sessions]
