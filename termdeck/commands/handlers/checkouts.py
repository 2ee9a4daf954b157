from dataclasses import asdict
from pathlib import Path

from termdeck.commands.context import Context
from termdeck.workspace.projects.checkouts import prints_of


def project_fingerprints(context: Context) -> dict[str, object]:
    return asdict(prints_of(Path(context.cwd)))
