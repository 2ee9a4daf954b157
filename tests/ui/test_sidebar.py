import pytest

from tests.harness.agents import await_request, install_fake, start_agent, submit
from tests.harness.waiting import until
from tests.prompts.conversing import install_lifelike
from tests.scene.projects import make_repository


@pytest.fixture
def blog(termdeck):
    install_fake(termdeck, "[inbox]\nsettle_seconds = 0")
    make_repository(folder := termdeck.folder.parent / "blog", {"feed.py": ""})
    return str(folder)


def side(console, width=26):
    return "\n".join(row[:width].rstrip() for row in console.rows)


def asking(termdeck, folder, task):
    session = start_agent(termdeck, "fake", cwd=folder, tab=True, prompt=f"{task}\nRUN: touch made")
    await_request(termdeck, session)
    return session


def pending(termdeck):
    return [one["label"] for one in termdeck.call("signals", pending=True)]


@pytest.mark.slow
def test_every_request_is_in_sight_and_only_a_whole_one_is_approved(termdeck, blog):
    for number in range(6):
        asking(termdeck, blog, f"Task {number}")
    console = termdeck.attach(size=(80, 24))
    console.until(lambda: all(f"▲ Task {number}" in side(console) for number in range(6)))
    console.until(lambda: "TRANSCRIPTS            ▸" in side(console))
    shown = side(console)
    assert shown.index("SIGNALS") < shown.index("SESSIONS")
    assert 0 < shown.count("once always no") == shown.count("blog ⎇ main") < 6
    assert shown.count("› Task") == shown.count("once always no")

    console.click(*console.find("▲ Task 4"))
    console.see("┏ Task 4")
    console.click(1, console.find("once always no")[1])  # The margin is no button.
    console.see("┏ Task 0")
    console.click(*console.find("once always no"))
    console.until(lambda: pending(termdeck) == [f"Task {number}" for number in range(1, 6)])


@pytest.mark.slow
def test_troubles_show_beside_a_request_and_one_lap_visits_each(termdeck):
    install_lifelike(termdeck)
    scripts = {
        "done-1": "SAY: yes",
        "asks": "RUN: touch made",
        "stalls": "RETRY: 529 Overloaded, retrying in 10m\nHOLD: go",
        "limit": "FAIL: You've hit your session limit",
        "fails": "FAIL: API Error: 500",
        "done-2": "SAY: yes",
        "stopped": "HOLD: go",
    }
    for name, script in scripts.items():
        submit(termdeck, start_agent(termdeck, "fake", name=name, tab=True), script)
    termdeck.await_state("stopped", "working")
    termdeck.call("send", session="stopped", text="\x1b")
    until(lambda: all(termdeck.session(name)["attention"] for name in scripts))
    shell = termdeck.new(tab=True)
    termdeck.call("send", session=shell, text="cat", enter=True)
    termdeck.await_state(shell, "working")
    console = termdeck.attach(size=(200, 50))
    console.see("1 waiting · 1 failed · 1 limited · 1 stalled · 1 interrupted · 2 finished")
    console.see("✗ fails", "◷ limit", "! stalls", "‖ stopped", "▸ cat")
    assert "working" not in console.rows[-1]
    for name in ("asks", "fails", "limit", "stalls", "stopped", "done-1", "done-2", "asks"):
        console.prefix("w")
        console.see(f"┏ {name}")


@pytest.mark.slow
def test_the_edge_is_dragged_down_to_a_rail_and_remembered(termdeck, blog):
    session = asking(termdeck, blog, "Mend it")
    console = termdeck.attach(size=(90, 24))

    def drag(start, end, pane_width):
        console.mouse(start, 10)
        console.mouse(end, 10, button=32)
        console.mouse(end, 10, final="m")
        console.until(lambda: termdeck.session(session)["size"][0] == pane_width)

    console.see("SESSIONS")
    drag(26, 40, 48)
    until(lambda: termdeck.json("config", "get", "sidebar.width") == 40)
    drag(39, 3, 80)
    console.until(lambda: side(console, 8).startswith(" ▲ 1\n blog\n▌▲ Mend\n"))
    until(lambda: termdeck.json("config", "get", "sidebar.rail") is True)
    assert "sidebar" not in termdeck.paths.config_file.read_text()

    console.prefix("s")
    console.see("blog ⎇ main", "y once")
    console.press("esc")
    console.lose("SESSIONS")
    console.click(1, 0)
    console.see("Inbox")
    console.press("esc")
    console.resize_deck(120, 30)
    console.until(lambda: termdeck.session(session)["size"][0] == 78)


def test_panels_fold_and_are_turned_off(termdeck):
    termdeck.new("cat", name="job")
    console = termdeck.attach()
    console.see("▸ job")
    console.click(*console.find("SESSIONS"))
    console.lose("▸ job")
    console.click(*console.find("SESSIONS"))
    console.see("▸ job")
    console.prefix(":")
    console.type("sidebar's panels\r")
    console.see("[x] Checkpoints")
    console.type("checkpoints\r")
    console.lose("CHECKPOINTS")
    assert "checkpoints" not in termdeck.json("config", "get", "sidebar.panels")


@pytest.mark.slow
def test_a_waiting_pane_keeps_the_colour_of_the_focus(termdeck, blog):
    session = start_agent(termdeck, "fake", cwd=blog, name="one")
    console = termdeck.attach()

    def corner():
        x, y = console.find("┏ one")
        return console.terminal.screen.buffer[y][x]

    before = corner()
    submit(termdeck, session, "RUN: touch made")
    console.see("┏ one · fake · ⎇ main", "▲ waiting")
    assert corner() == before


@pytest.mark.slow
def test_a_sidebar_that_was_out_of_sight_opens_on_the_longest_wait_again(termdeck, blog):
    asking(termdeck, blog, "Mend it")
    console = termdeck.attach(size=(60, 24))
    for _ in range(2):
        console.prefix("s")
        console.see("y once a always")
        console.press("tab")
        console.see("once always no")
        console.press("esc")
        console.lose("SESSIONS")
