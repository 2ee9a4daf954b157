"""Prompts and pasted files for another machine's agents."""

import base64
import os
import shlex

import pytest

from termdeck.prompts.pasted_files import SIZE_LIMIT, new_place, prune_pasted
from tests.harness.agents import install_fake, start_agent
from tests.harness.machines import await_link
from tests.harness.waiting import until

PNG = b"\x89PNG\r\n\x1a\n"


def paste(console, text, then=""):
    console.type(f"\x1b[200~{text}\x1b[201~{then}")


def copies(machine):
    return {one.name: one for one in (machine.paths.data / "pasted").glob("*/*")}


def prompts(machine):
    return machine.call("machine history")[::-1]


def remote_agent(termdeck, lab):
    install_fake(lab)
    lab.run("server", "reload")
    agent = start_agent(lab, "fake", name="api")
    until(lambda: f"lab/{agent}" in [one["id"] for one in termdeck.call("ls")])
    termdeck.run("focus", "lab/api")
    return agent


@pytest.mark.slow
def test_only_what_is_dropped_on_a_pane_is_copied_and_keys_keep_their_order(
    termdeck, lab, tmp_path_factory
):
    agent = remote_agent(termdeck, lab)
    folder = tmp_path_factory.mktemp("d")  # A short path, so that no row wraps.
    big, secret, huge, xclip = (folder / one for one in ("a b.bin", "key", "huge", "xclip"))
    big.write_bytes(os.urandom(2 << 20))
    secret.write_text("hunter2")
    with huge.open("wb") as file:
        file.truncate(SIZE_LIMIT + 1)
    xclip.write_text('#!/bin/sh\ncase "$*" in *image/png*) printf "\\211PNG shot";; esac\n')
    xclip.chmod(0o755)
    desktop = {"DISPLAY": ":99", "PATH": f"{folder}:{os.environ['PATH']}"}
    console = termdeck.attach(size=(220, 30), env=desktop)
    console.see("---")

    console.type("read ")
    paste(console, f"{shlex.quote(str(big))} ", "now\r")
    console.see("a_b.bin now", "Done.")
    copy = copies(lab)["a_b.bin"]
    assert f"you: read {copy} now" in lab.screen(agent)
    assert copy.read_bytes() == big.read_bytes()
    assert (copy.stat().st_mode | copy.parent.stat().st_mode) & 0o77 == 0

    in_the_way = termdeck.paths.data / "pasted"
    in_the_way.touch()
    console.type("\x16see this")
    console.see("cannot save the clipboard's picture", "in its composer")
    in_the_way.unlink()
    console.press("ctrl+v")
    console.see("clipboard.png")
    console.lose("in its composer")
    assert copies(lab)["clipboard.png"].read_bytes() == b"\x89PNG shot"

    paste(console, huge, "lost?\r")
    console.see("over the limit of 50 MB", "in its composer")
    console.press("ctrl+u")
    hidden = folder / ".env"
    hidden.write_text("KEY=hunter2")
    paste(console, hidden)
    console.see(f"> {hidden}", "its path stays text")
    console.press("ctrl+u")
    paste(console, f"look at {secret}", " please ")
    console.see(f"> look at {secret} please")
    paste(console, secret)
    console.see(f"please {secret}", "copied as text")

    copied = base64.b64encode(f"{secret}\n".encode()).decode()
    console.press("ctrl+u")
    console.type(f"DO: printf '\\033]52;c;{copied}\\a' > /dev/tty\r")
    console.until(lambda: console.text.count("Done.") == 2)
    termdeck.run("server", "restart")
    await_link(termdeck, "lab", "up")
    console.until(lambda: console.text.count("Done.") == 2)
    paste(console, secret)
    console.see(f"> {secret}")
    assert sorted(copies(lab)) == ["a_b.bin", "clipboard.png"] and not copies(termdeck)


@pytest.mark.slow
def test_the_composer_reaches_both_machines_and_keeps_what_a_lost_link_did_not_take(termdeck, lab):
    install_fake(termdeck)
    termdeck.run("server", "reload")
    start_agent(termdeck, "fake", name="web")
    agent = remote_agent(termdeck, lab)
    (lab.folder / "far_only.py").touch()
    (termdeck.folder / "shot.png").write_bytes(PNG)
    console = termdeck.attach(size=(200, 40))
    console.see("---")
    console.prefix("i")
    console.type("see @far")
    console.see("far_only.py")
    console.type("\t")
    paste(console, termdeck.folder / "shot.png")
    console.see("to copy to lab: shot.png")
    console.press("ctrl+t")
    console.type("every\r")
    console.lose("Send to")
    lab.freeze()
    console.type("\r")
    until(lambda: prompts(termdeck))
    lab.unplug()
    console.see("Your text is in the composer")

    termdeck.run("server", "restart")
    lab.plug_in()
    await_link(termdeck, "lab", "up")
    console.see("---")
    console.prefix("i")
    console.see("see @far_only.py", "to copy to lab: shot.png")
    console.press("ctrl+t")
    console.type("every\r")
    console.lose("Send to")
    console.type("\r")
    console.see("lab: prompt 1 was submitted", "prompt 1 was submitted to web")
    copy = copies(lab)["shot.png"]
    assert prompts(lab) == [f"see @far_only.py {copy}\n[image: {copy}]"]

    for text in ("HOLD: go", "SAY: second", "SAY: third"):
        termdeck.run("prompt", "lab/api", text)
    console.prefix("Q")
    console.see("Queue of lab/api", "SAY: second", "SAY: third")
    console.type("e")
    console.see("Edit")
    (lab.folder / "go").touch()
    lab.await_state(agent, "idle")
    console.type(" mended\r")
    until(lambda: "fake: second mended" in lab.screen(agent), lambda: console.text)

    termdeck.run("prompt", "web", "both", "--also", "lab/api", "--image", "shot.png")
    assert prompts(termdeck)[-1] == f"both\n[image: {termdeck.folder / 'shot.png'}]"
    assert prompts(lab)[-1].startswith(f"both\n[image: {lab.paths.data}/pasted/")


def test_a_copy_has_a_plain_name_and_is_deleted_after_a_week(paths):
    old, new = new_place(paths, "../$(x) é.png"), new_place(paths, "..")
    assert (old.name, new.name) == ("_x_é.png", "file")
    os.utime(old, (0, 0))
    prune_pasted(paths)
    assert new.exists() and not old.parent.exists()
