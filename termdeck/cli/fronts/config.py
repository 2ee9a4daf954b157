from termdeck.cli.asking import agreed, can_ask
from termdeck.cli.call import CommandCall
from termdeck.cli.editing import run_editor
from termdeck.cli.printing import print_notice
from termdeck.commands.tell_server import tell_server
from termdeck.config.dotted import written
from termdeck.config.schema import ConfigError
from termdeck.core.paths import private_folder
from termdeck.core.text import visible


def config_show(call: CommandCall) -> None:
    call.show(
        [
            row | {"value": "" if row["value"] is None else written(row["value"])}
            for row in call.result()
        ]
    )


def config_get(call: CommandCall) -> None:
    value = call.result()
    if isinstance(value, dict):
        call.show([f"{key} = {written(one)}" for key, one in value.items() if one is not None])
    elif value is not None:
        call.show(value if isinstance(value, str) else written(value))


def config_set(call: CommandCall) -> None:
    said = call.result()
    call.show(said)
    if said and call.arguments["key"].lower().startswith("project."):
        offer_pruning(call)


def config_import_tmux(call: CommandCall) -> None:
    from termdeck.cli.tmux_import import import_tmux

    import_tmux(call.context(), call.arguments["file"], call.arguments["yes"])


def config_check(call: CommandCall) -> int:
    if not _is_valid(call):
        return 1
    offer_pruning(call)
    return 0


def _is_valid(call: CommandCall) -> bool:
    try:
        call.show(call.run("config check", {}))
    except ConfigError as error:
        for line in error.lines or [str(error)]:
            print_notice(line)
        return False
    return True


def offer_pruning(call: CommandCall) -> None:
    """Offer to remove file settings that hide stored ones. The caller has listed them."""
    from termdeck.commands.handlers.config import all_overrides

    if can_ask() and not call.machine and (hidden := all_overrides(call.context())):
        keys = ", ".join(visible(".".join(one.key)) for one in hidden)
        if agreed(f"Remove {keys} from the file, keeping its comments?"):
            call.show(call.run("config prune", {}))


def config_edit(call: CommandCall) -> int:
    private_folder(call.paths.config)
    while True:
        run_editor(call.paths.config_file)
        if _is_valid(call):
            tell_server(call.paths, "server reload")
            offer_pruning(call)
            return 0
        if not (can_ask() and agreed("Edit it again?")):
            return 1
