from pathlib import Path

from termdeck.cli.manual.pages import pages

for name, text in pages().items():
    Path(name).write_text(text, encoding="utf-8")
