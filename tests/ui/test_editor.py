from tests.harness.agents import install_fake, start_agent
from tests.harness.waiting import until


def test_text_that_is_saved_after_its_terminal_has_closed_comes_back(termdeck, tmp_path):
    install_fake(termdeck)
    session = start_agent(termdeck, "fake")
    termdeck.call("prompt", session=session, text="SAY: hello", wait=True)
    editor = tmp_path / "editor"
    editor.write_text('#!/bin/sh\necho editing; read words; echo "$words" > "$1"\n')
    editor.chmod(0o755)
    first = termdeck.attach(env={"VISUAL": str(editor)})
    first.prefix("X")
    first.see("Hand over")
    first.press("ctrl+g")
    first.see("editing")
    first.prefix("d")
    first.exit_status()

    second = termdeck.attach()
    second.see("editing")
    second.type("Mind the tests.\r")
    until(lambda: len(termdeck.call("ls")) == 1)
    second.lose("editing")
    second.prefix("X")
    second.see("Hand over", "Mind the tests.")
