"""How the parts of the server hear of each other, and how a fault in one stays there."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Callable, Coroutine, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from termdeck.core.dataclass import dataclass
from termdeck.core.errors import TermdeckError
from termdeck.core.text import one_line

E = TypeVar("E")
T = TypeVar("T")


@dataclass(frozen=True)
class Message:
    """Something to tell whoever is attached."""

    text: str
    error: bool = False


@dataclass(frozen=True)
class Changed:
    """Something that the screen shows has changed, beyond a pane's own content."""

    sessions: tuple[str, ...] | None = None
    """The ids of those that may have changed, opened or closed. None when any may have.

    Name them wherever it is emitted often, so that its cost does not grow with their number.
    """


@dataclass(frozen=True)
class ClientAttached:
    env: Mapping[str, str]
    again: bool
    """It was attached to the last server, and has followed to this one."""


@dataclass(frozen=True)
class ClientDetached:
    server_stops: bool


@dataclass(frozen=True)
class StopAsked:
    """A command or a signal has asked the server to end."""

    restart: bool = False
    with_keeper: bool = False


class Events:
    def __init__(self, log: Path) -> None:
        self._log = log
        self._listeners: defaultdict[type, list[Callable[[Any], object]]] = defaultdict(list)
        self._tasks: set[asyncio.Task[Any]] = set()

    def listen(self, kind: type[E], listener: Callable[[E], object]) -> Callable[[], None]:
        """Call `listener` with each event of exactly this type. Returns what undoes that.

        Listeners are called in the order in which they were added.
        """
        self._listeners[kind] = [*self._listeners[kind], listener]

        def stop() -> None:
            self._listeners[kind] = [one for one in self._listeners[kind] if one is not listener]

        return stop

    @contextmanager
    def listening(self, kind: type[E], listener: Callable[[E], object]) -> Iterator[None]:
        """Like `listen`, for as long as a block runs."""
        stop = self.listen(kind, listener)
        try:
            yield
        finally:
            stop()

    def emit(self, event: object) -> None:
        for listener in self._listeners[type(event)]:
            try:
                listener(event)
            except Exception as error:
                if not isinstance(event, Message):
                    self.report(error)

    async def until(self, condition: Callable[[], object], *kinds: type) -> None:
        """Wait until `condition` holds, trying it after each event of these types."""
        woken = asyncio.Event()
        stops = [self.listen(kind, lambda _: woken.set()) for kind in kinds]
        try:
            while not condition():
                woken.clear()
                await woken.wait()
        finally:
            for stop in stops:
                stop()

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        """Run `work` in the background. Its failure is reported, and ends nothing else."""
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(self.report_failure)
        return task

    async def cancel_tasks(self) -> None:
        for task in self._tasks:
            task.cancel()
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=3)

    def describe(self, error: BaseException) -> str:
        """One line for the user. An unexpected error's traceback goes to the log."""
        if isinstance(error, TermdeckError):
            return one_line(str(error), 1000)
        logging.getLogger("termdeck").error("fault", exc_info=error)
        return f"internal error ({type(error).__name__}); the details are in {self._log}"

    def report(self, error: BaseException) -> None:
        self.emit(Message(self.describe(error), error=True))

    def report_failure(self, future: asyncio.Future[Any]) -> None:
        if not future.cancelled() and (error := future.exception()):
            self.report(error)
