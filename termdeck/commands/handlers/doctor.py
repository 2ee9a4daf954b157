from dataclasses import asdict

from termdeck.agents.catalogue import load_profiles
from termdeck.commands.context import Context
from termdeck.config.settings import load_settings, settings_from
from termdeck.core.errors import TermdeckError
from termdeck.deck.doctor import files, programs
from termdeck.deck.doctor.finding import Finding
from termdeck.deck.doctor.updates import check_updates


def doctor(context: Context, updates: bool) -> list[dict[str, str]]:
    paths, env = context.paths, context.env
    try:
        profiles = load_profiles(load_settings(paths))
        where = str(paths.config_file) if paths.config_file.exists() else "the defaults"
        config = Finding("config", "ok", where)
    except TermdeckError as error:
        profiles = load_profiles(settings_from({}, paths.config_file))
        config = Finding("config", "fail", str(error), f"correct {paths.config_file}")
    findings = [
        programs.check_python(),
        programs.check_git(env),
        programs.check_rg(env),
        *programs.check_agents(profiles.values(), env),
        programs.check_terminal(env),
        config,
        *files.check_sockets(paths),
        *files.check_databases(paths),
        files.check_disk(paths),
        *([check_updates(paths, env)] if updates else []),
    ]
    return [asdict(finding) for finding in findings]
