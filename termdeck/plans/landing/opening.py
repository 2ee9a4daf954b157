"""Gather what a landing needs, refuse what cannot work, and clear up after it."""

import asyncio
import fcntl
import hashlib
import os
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from pathlib import Path

from termdeck.config.sections.containers import ContainerSettings
from termdeck.config.sections.plans import PlanSettings
from termdeck.config.settings import Settings
from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.paths import private_folder
from termdeck.core.session import Image
from termdeck.deck.containers.filters import require_harmless_filters
from termdeck.deck.containers.repository import noted_image
from termdeck.deck.containers.wrapping import Container
from termdeck.deck.deck import Deck
from termdeck.deck.projects import Projects
from termdeck.deck.reload import settings_for
from termdeck.deck.tabs import Viewpoint
from termdeck.plans.driver.drivers import LANDING_PANE
from termdeck.plans.landing.committer import Committer
from termdeck.plans.landing.landing import Landing
from termdeck.plans.landing.pane import LandingPane, ProgramFailed
from termdeck.plans.landing.publishing import Publisher, push_remote, require_gh
from termdeck.plans.landing.request import LandingWay, LandingWork
from termdeck.plans.landing.trial import Trial
from termdeck.plans.threads import blocking
from termdeck.plans.workers.lane import Lane
from termdeck.plans.workers.watchdog import WorkerLimits
from termdeck.workspace.commit_rules import commit_rules
from termdeck.workspace.commits import identity
from termdeck.workspace.worktrees.listing import LinkedWorktree


class UncontainedHook(TermdeckError):
    cause = (
        "your pre-push hook could run what was written in a container, and a push cannot be "
        "contained"
    )

    def __init__(self) -> None:
        cure = "land it without pushing and read it first, or give --no-hooks"
        super().__init__(f"{self.cause}; {cure}")


@dataclass(frozen=True)
class LandingCaller:
    deck: Deck
    env: Mapping[str, str]
    viewpoint: Viewpoint | None
    """Set if the caller is in the deck. They are then shown the pane, and can answer it."""
    tell: Callable[[str], object]


@asynccontextmanager
async def landing_of(
    caller: LandingCaller, work: LandingWork, way: LandingWay
) -> AsyncIterator[Landing]:
    deck, linked, env = caller.deck, work.linked, {**work.env, **caller.env}
    settings = await settings_for(deck, env)
    project = await deck.part(Projects).settings_at(str(linked.repository), settings, env)
    plans = settings[PlanSettings]
    if project.check is None:
        project = replace(project, check=plans.check)
    container = await container_for(deck, settings, linked, work.image)
    lanes = _OneLane(caller, linked.name, linked.repository)
    limits = WorkerLimits(plans.idle_timeout, plans.max_time)
    pane = LandingPane(lanes.get, env, limits, container, caller.tell, bool(caller.viewpoint))
    rules = await blocking(commit_rules, linked.repository, env)
    committer = Committer(pane, rules, await blocking(identity, rules.checkout, env), way.no_hooks)
    publisher = await blocking(_publisher, committer, work, way)
    name = hashlib.sha256(os.fsencode(linked.path)).hexdigest()[:8]
    home = await blocking(lambda: private_folder(deck.paths.data / "landing").resolve() / name)
    trial = Trial(linked, home, committer.author)

    async def clear_up() -> None:
        await lanes.close()
        await blocking(trial.remove)

    with _locked(home.with_suffix(".lock"), linked.name):
        try:
            yield Landing(work, way, project, committer, trial, publisher)
        except ProgramFailed as failure:
            if failure.output:
                caller.tell(failure.output)
            raise
        finally:
            await asyncio.shield(clear_up())


async def image_of(deck: Deck, linked: LinkedWorktree) -> Image | None:
    """The image in which some of a worktree's files were written. They may run only there."""
    records = deck.sessions.records.values()
    there = [one.image for one in records if Path(one.cwd).is_relative_to(linked.path)]
    return await blocking(noted_image, linked.path) or next(filter(None, there), None)


async def container_for(
    deck: Deck, settings: Settings, linked: LinkedWorktree, image: Image | None
) -> Container | None:
    if image is None:
        return None
    container = Container(image.name, image.with_key, settings[ContainerSettings], deck.paths)
    await blocking(require_harmless_filters, linked.repository, container.settings)
    return container


def _publisher(committer: Committer, work: LandingWork, way: LandingWay) -> Publisher | None:
    if not (way.push or way.pr):
        return None
    remote = push_remote(committer.rules, work.linked.base)
    if way.pr:
        require_gh(committer.pane.env)
    if work.image and committer.has_hook("pre-push"):
        raise UncontainedHook
    return Publisher(committer.pane, committer.rules, remote, way.no_hooks)


@contextmanager
def _locked(lock: Path, name: str) -> Iterator[None]:
    with lock.open("wb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise TermdeckError(f"{name} is being landed already; wait for that") from None
        try:
            yield
        finally:
            lock.unlink(missing_ok=True)


class _OneLane:
    """A landing's pane. It opens when the first program needs it, since many landings run none."""

    def __init__(self, caller: LandingCaller, name: str, folder: Path) -> None:
        self._deck, self._viewpoint = caller.deck, caller.viewpoint
        self._name, self._folder = LANDING_PANE + name, folder
        self._lane: Lane | None = None

    def get(self) -> Lane:
        if self._lane is None:
            self._lane = Lane.open(self._deck, self._name, str(self._folder))
            if self._viewpoint:
                self._deck.tabs.focus(self._viewpoint, self._lane.session.id)
        return self._lane

    async def close(self) -> None:
        if self._lane and self._lane.session.id in self._deck.sessions.open:
            await self._lane.close()
