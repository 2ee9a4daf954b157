from termdeck.agents.abilities import abilities_of, gaps_of, version_run
from termdeck.agents.catalogue import load_profiles, profile_named
from termdeck.agents.find_program import installed
from termdeck.commands.context import Context
from termdeck.config.settings import load_settings


def agents(context: Context, name: str | None) -> list[dict[str, object]]:
    profiles = load_profiles(load_settings(context.paths, context.env))
    chosen = [profile_named(profiles, name)] if name else profiles.values()
    return [
        {
            "name": profile.name,
            "title": profile.title,
            "installed": installed(profile, context.env) is not None,
            "version_run": version_run(profile),
            "can": abilities_of(profile),
            "gaps": gaps_of(profile),
        }
        for profile in chosen
        if profile.program or name
    ]
