"""What termdeck can do with an agent, as its profile shows. The conformance suite tries each."""

from collections.abc import Callable

from termdeck import __version__
from termdeck.agents.logs.formats import MOVABLE_FORMATS
from termdeck.agents.profile import Profile
from termdeck.core.dataclass import dataclass
from termdeck.core.permissions import MODES


@dataclass(frozen=True)
class Ability:
    name: str
    meaning: str
    is_set_up: Callable[[Profile], object]
    """Whether a profile has what this needs. Its `gaps` may still rule it out."""


def _has_screen_rules(profile: Profile) -> bool:
    return profile.box is not None


def _has_requests(kind: str) -> Callable[[Profile], bool]:
    def has(profile: Profile) -> bool:
        own_dialogs = profile.dialogs if _has_screen_rules(profile) else ()
        return profile.channel != "none" or any(one.kind == kind for one in own_dialogs)

    return has


def _has_trust_dialog(profile: Profile) -> bool:
    return any(dialog.name == "folder trust" for dialog in profile.dialogs)


def _has_every_mode(profile: Profile) -> bool:
    return profile.permissions.keys() >= set(MODES)


def _can_sleep(profile: Profile) -> bool:
    return bool(profile.resume and (profile.choices or profile.fixed_mode))


def _has_log(profile: Profile) -> bool:
    return bool(profile.log_format)


ABILITIES = (
    Ability("state", "It shows as working, idle or failed when it is", _has_screen_rules),
    Ability("prompts", "Prompts arrive as written, in order, and past a draft", _has_screen_rules),
    Ability("interrupt", "`interrupt` stops its turn", _has_screen_rules),
    Ability("approvals", "Its commands are read exactly and answered", _has_requests("approval")),
    Ability("edits", "An edit is shown as a diff before it is made", _has_requests("approval")),
    Ability("questions", "Its questions are answered from the inbox", _has_requests("question")),
    Ability("trust", "Its question about a new folder is in the inbox", _has_trust_dialog),
    Ability("modes", "All four permission modes hold", _has_every_mode),
    Ability("shell", "It is understood when it is typed into a shell", _has_screen_rules),
    Ability("conversation", "termdeck follows it into a new conversation", _has_log),
    Ability("resume", "It goes on with its conversation after a reboot", lambda one: one.resume),
    Ability("sleep", "It sleeps, and a key wakes it as it was", _can_sleep),
    Ability("fork", "Its conversation can be copied", lambda one: one.fork),
    Ability("transcript", "Its conversation is read and searched offline", _has_log),
    Ability("subagents", "Its subagents' requests and work are followed", _has_log),
    Ability("usage", "Its tokens are counted", lambda one: one.usage != "none"),
    Ability("limits", "A usage limit is told from other errors", _has_screen_rules),
    Ability("checkpoints", "Each turn's file changes can be undone", lambda one: one.program),
    Ability(
        "bundles",
        "Its conversation moves to another machine",
        lambda one: one.log_format in MOVABLE_FORMATS,
    ),
    Ability("plans", "It works on plans with no screen", lambda one: one.headless),
)


def abilities_of(profile: Profile) -> list[str]:
    usable = (one.name for one in ABILITIES if one.is_set_up(profile))
    return [name for name in usable if name not in profile.gaps]


def gaps_of(profile: Profile) -> dict[str, str]:
    """Why it lacks each of the others."""
    has = abilities_of(profile)
    lacking = (one.name for one in ABILITIES if one.name not in has)
    return {name: profile.gaps.get(name, "Its profile has nothing for this") for name in lacking}


def version_run(profile: Profile) -> str:
    """Empty if it has never been run. An agent that is part of termdeck has termdeck's."""
    return __version__ if profile.program.startswith("termdeck ") else profile.version_run
