"""What a worker or a reviewer may do, and how its prompt says so."""

from dataclasses import replace
from pathlib import Path

from termdeck.agents.guard.grants import grants_for
from termdeck.agents.headless.base import WorkerRights
from termdeck.agents.headless.command import dialect_of
from termdeck.config.sections.policy import PolicySettings
from termdeck.deck.projects import Projects
from termdeck.plans.driver.context import RunContext
from termdeck.plans.driver.limits import budget_of
from termdeck.plans.driver.recipes import programs_behind
from termdeck.plans.threads import blocking
from termdeck.plans.workers.assignment import Assignment
from termdeck.plans.workers.policy import allowed_by_policy, forbidden_by_policy, rules_for_guard
from termdeck.workspace.git import Git
from termdeck.workspace.projects.registry import in_main_checkout

_ORDINARY = (
    "You may read, search and edit this folder, read git (status, log, diff, show, blame), and use "
    "mkdir, cp, mv and rm inside the folder. Write commands plainly, with no variables, "
    "substitutions or here-documents."
)
_IF_REFUSED = "If something is refused, go on in another way, and say in your report what it was."


async def rights_in_folder(
    context: RunContext, access: WorkerRights, agent: str, cwd: str
) -> WorkerRights:
    """An agent's rights in its folder, under the user's policy and what is left of the caps."""
    deck, run = context.deck, context.run
    access = replace(access, workspace=cwd, budget_usd=await budget_of(deck, run))
    if access.mode == "edits":
        repository = await blocking(_repository, Path(cwd))
        behind = await blocking(programs_behind, access.checks, Path(cwd))
        access = replace(access, repository=repository, checks=[*access.checks, *behind])
    if rules := deck.settings[PolicySettings].rules:
        root = run.project
        main = await deck.part(Projects).blocking(lambda database: in_main_checkout(database, root))
        access = replace(access, forbidden=[*forbidden_by_policy(rules, agent, root, main)])
        if guarding := rules_for_guard(rules, agent, root, main):
            access = replace(access, policies=[guarding])
        if access.headless and access.mode != "read-only":
            allowed = allowed_by_policy(rules, agent, root, main)
            access = replace(access, commands=[*access.commands, *allowed])
    return access


async def within_rights_of(context: RunContext, access: WorkerRights, agent: str) -> WorkerRights:
    """A stand-in is bound by the policy's rules for `agent` as well as by its own."""
    bare = replace(access, commands=context.run.options.allow, checks=(), forbidden=(), policies=())
    other = await rights_in_folder(context, bare, agent, access.workspace)
    return replace(
        access,
        commands=[one for one in access.commands if one in other.commands],
        forbidden=[*dict.fromkeys([*access.forbidden, *other.forbidden])],
        policies=[*access.policies, *other.policies],
    )


def rights_text(assignment: Assignment) -> str:
    """Tell a worker what it may do. The text is empty for a shell command, which is unconfined."""
    worker, access = assignment.worker, assignment.access
    if isinstance(worker, str):
        return ""
    if access.any_command:
        return "You may run any command."
    dialect = dialect_of(worker)
    if dialect and dialect.sandboxed:
        return f"You may run any command inside your sandbox. {dialect.advice} {_IF_REFUSED}"
    programs = (one for check in access.checks for one in grants_for(check) if one[-1] == "*")
    named = ", ".join(f"`{one}`" for one in dict.fromkeys([*programs, *access.commands]))
    more = f", and these, where `*` is any arguments: {named}" if named else ""
    return f"{_ORDINARY} You may also run the checks{more}. {_IF_REFUSED}"


def _repository(workspace: Path) -> str:
    if not (workspace / ".git").exists():
        return ""
    return str((workspace / Git(workspace).line("rev-parse", "--git-common-dir")).resolve())
