from contextlib import suppress
from dataclasses import asdict

from termdeck.admin.doctor import files, programs
from termdeck.admin.doctor.daemons import check_daemons
from termdeck.admin.doctor.finding import Finding
from termdeck.admin.doctor.keychain import check_keychain
from termdeck.admin.doctor.machines import check_machines
from termdeck.admin.doctor.updates import check_updates
from termdeck.agents.catalogue import load_profiles
from termdeck.commands.context import Context
from termdeck.commands.handlers.config import config_check
from termdeck.config.sections.general import General
from termdeck.config.settings import load_settings
from termdeck.config.themes import load_theme
from termdeck.core.errors import TermdeckError
from termdeck.store.database import StoreError


def doctor(context: Context, updates: bool) -> list[dict[str, str]]:
    paths, env = context.paths, context.env
    try:
        settings = load_settings(paths, env)
        profiles = list(load_profiles(settings).values())
        load_theme(paths, settings[General].theme)
        with suppress(StoreError, OSError):  # The database has a check of its own.
            if paths.database.exists():
                config_check(context)
        where = str(paths.config_file) if paths.config_file.exists() else "the defaults"
        config = Finding("config", "ok", where)
        sizes = list(files.check_sizes(paths, settings))
    except TermdeckError as error:
        profiles, sizes = [], []  # The config says which programs they are, and the caps.
        cure = "correct it, as with `termdeck config edit`"
        config = Finding("config", "fail", str(error), cure)
    daemons = list(check_daemons(paths))
    findings = [
        programs.check_python(),
        programs.check_git(env),
        programs.check_rg(env),
        *programs.check_agents(profiles, env),
        programs.check_terminal(env),
        config,
        *daemons,
        *check_machines(paths, env, ask_server=daemons[0].status == "ok"),
        *check_keychain(paths, env),
        *files.check_databases(paths),
        *sizes,
        files.check_disk(paths),
        *([check_updates(paths, env)] if updates else []),
    ]
    return [asdict(finding) for finding in findings]
