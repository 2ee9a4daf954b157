from dataclasses import asdict

from termdeck.agents.request import mcp_name
from termdeck.commands.context import Context
from termdeck.config.policy.rules import PolicyQuestion, judge
from termdeck.config.sections.notifications import NotificationSettings
from termdeck.config.sections.policy import PolicySettings
from termdeck.core.errors import TermdeckError, UsageError
from termdeck.inbox.notify_urls import send_notices
from termdeck.workspace.projects.registry import in_main_checkout, main_database

_TEST_NOTICE = ("termdeck", "This is a test notification.")


def policy_check(
    context: Context,
    command: str | None,
    agent: str | None,
    cwd: str | None,
    tool: str | None,
    path: list[str],
) -> dict[str, object]:
    if not (command or tool or path):
        raise UsageError("nothing to check; give a command, --tool or --path")
    with main_database(context.paths) as database:
        main = in_main_checkout(database, cwd or context.cwd)
    request = PolicyQuestion(
        (agent or "").lower(),
        cwd or context.cwd,
        tool or "",
        command or "",
        tuple(path),
        edits=bool(path) and not tool,
        main_folder=main,
        mcp_tool=mcp_name(tool or ""),
    )
    verdict = judge(context.settings[PolicySettings].rules, request)
    return asdict(verdict) | {"rules": list(verdict.rules)}


async def notify_test(context: Context) -> str:
    # Imported here, since `policy check` runs without a server.
    from termdeck.deck.reload import reload_settings
    from termdeck.inbox.notifications import Notify

    deck = context.deck
    await reload_settings(deck)
    told = []
    if deck.tabs.attached:
        deck.events.emit(Notify(*_TEST_NOTICE))
        told.append("the attached terminals")
    urls = deck.settings[NotificationSettings].urls
    deliveries = await send_notices(urls, [_TEST_NOTICE]) if urls else []
    told += [delivery.target for delivery in deliveries if not delivery.problem]
    report = f"sent to {', '.join(told)}"
    if failures := [f"{one.target}: {one.problem}" for one in deliveries if one.problem]:
        if told:
            context.progress(report)
        raise TermdeckError(f"could not notify {'; '.join(failures)}; check `notifications.urls`")
    if not told:
        raise TermdeckError("there is nobody to notify; attach, or set `notifications.urls`")
    return report
