from termdeck.commands.context import Context, LinkCaller
from termdeck.core.errors import UsageError
from termdeck.inbox.signals import Signals
from termdeck.machines.feed import Feed
from termdeck.machines.notice_sharing import NoticeSharing
from termdeck.machines.screen_service import ScreenService
from termdeck.plans.comparison.candidates import Candidate, Comparisons
from termdeck.plans.runs import Runs


def link_of(context: Context) -> LinkCaller:
    if context.link is None:
        raise UsageError("only another machine's server may call this")
    return context.link


async def machine_watch(context: Context) -> None:
    def run_title(name: str) -> str:
        run = context.deck.part(Runs).get(name.removeprefix("run-"))
        return run.title if run and run.name == name else ""

    def standing(session: str) -> dict[str, object]:
        one = context.deck.part(Comparisons).of(session) or Candidate("", "")
        files = one.files if one.at_rest else 0
        return {"comparison": one.comparison, "check": one.check, "files": files}

    link = link_of(context)
    await context.deck.part(Signals).loaded
    feed = Feed(context.deck, link.send, run_title, standing)
    link.before_results(feed.tell)
    await feed.serve()


async def machine_notices(context: Context) -> None:
    link = link_of(context)
    log = await context.deck.part(NoticeSharing).log()
    await log.serve(link.inputs, link.send)


async def machine_screen(context: Context, id: str) -> None:
    link, session = link_of(context), context.deck.sessions.find(id)
    await session.restored.wait()
    await ScreenService(context.deck, session, link.send).serve(link.inputs)
