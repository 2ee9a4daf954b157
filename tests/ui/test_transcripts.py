import re
from contextlib import closing

import pytest

from termdeck.terminal.effects import Clipboard
from termdeck.transcripts.index import Transcripts
from termdeck.transcripts.sources import AgentLog
from termdeck.ui.text.spans import plain
from termdeck.ui.views.transcripts.layout import MOST_LINES, Layout, lay_out
from tests.agents.logs.homes import Home, assistant, call, result, user
from tests.harness.agents import install_fake, start_agent, submit
from tests.harness.waiting import until

TURNS = 120


@pytest.fixture
def home(termdeck, paths):
    home = Home(paths.data.parent.parent)
    for turn in range(1, TURNS + 1):
        output = "\n".join(f"row {turn}.{row}" for row in range(60))
        home.say(
            "long",
            user(f"prompt {turn}."),
            call(f"c{turn}", command=f"job {turn}"),
            result(f"c{turn}", output + ("\nneedle one\nneedle two" if turn in (7, 90) else "")),
            assistant(f"reply {turn}.\n\n```sh\necho {turn}\n```"),
        )
    home.say("short", user("数据库 needle \x1b[31m", cwd="/code/other", at=1e9))
    return home


def copied(console, text):
    console.until(lambda: text in [e.text for e in console.effects if isinstance(e, Clipboard)])


@pytest.mark.slow
def test_a_subagents_work_unfolds_under_its_call(termdeck, paths):
    home = Home(paths.data.parent.parent)
    home.say("c", user("tidy up", parentUuid="0"), call("t", "Agent", description="Look around"))
    home.say("c", assistant("it is started"), user("never mind", parentUuid="0"))
    home.subagent("c", "a", call("x", command="dropdb quokka"), toolUseId="t", agentType="Explore")
    console = termdeck.attach(size=(100, 30))
    console.click(*console.find("tidy up"))
    console.see("▸ Agent  Look around  ↳ 1 step", " · rewound", "Rewound: the last turn")
    assert "quokka" not in console.text

    console.type("/quokka\r")
    console.see("1 of 1 found", "┆ Explore", "┆ ▾ Bash  dropdb quokka", "in Explore")
    home.subagent("c", "a", assistant("all gone"))
    console.see("┆ ● all gone")
    assert console.text.index("all gone") < console.text.index("it is started")
    console.press("tab")
    console.see("┃   ┆ ● all gone")
    console.press("u")
    console.see("┃ ▸ Agent  Look around  ↳ 2 steps")
    console.lose("all gone")
    assert "  ┆ ● all gone" in termdeck.run("transcript", "show", "c").stdout
    assert "[rewound] [Explore] " in termdeck.run("transcript", "search", "quokka").stdout


def test_a_copied_reply_cannot_end_the_paste_that_it_goes_into(termdeck, paths):
    Home(paths.data.parent.parent).say("c", user("a trap"), assistant("```\nls\x1b[201~; rm\n```"))
    console = termdeck.attach(size=(80, 24))
    console.click(*console.find("a trap"))
    console.see("turn 1 of 1")
    console.press("c")
    console.until(lambda: any(isinstance(one, Clipboard) for one in console.effects))
    (text,) = [one.text for one in console.effects if isinstance(one, Clipboard)]
    assert text == "ls\u241b[201~; rm"


@pytest.mark.slow
def test_the_reader(termdeck, home):
    console = termdeck.attach(size=(80, 24))
    console.click(*console.find("prompt 1."))
    console.see(f"reply {TURNS}.", f"turn {TURNS} of {TURNS}")
    console.press("c")
    copied(console, f"echo {TURNS}")
    home.say("long", user("one more"), assistant("it is live"))
    console.see("┃ ● it is live")

    console.press("g", "]", "]", "tab")
    console.see("turn 3 of", "┃ ▸ Bash  job 3")
    assert "row 3.0" not in console.text
    console.press("enter")
    console.see("row 3.0")
    console.press("enter")
    console.lose("row 3.0")
    console.press("tab", "y")
    copied(console, "reply 3.\n\n```sh\necho 3\n```")
    home.say("long", user("and another"))
    console.see(f"turn 3 of {TURNS + 2}")
    console.press(*["pagedown"] * 12)
    console.see("┃ ▸ Bash  job 31")

    console.type("/needle\r")
    console.see("2 of 2 found", "›   │ needle one", "row 90.59")
    console.press("n")
    console.see("›   │ needle two")
    console.press("n")
    console.see("1 of 2 found", "row 7.59")
    console.press("N")
    console.see("2 of 2 found", "›   │ needle two")
    console.press("t")
    console.see("Go to a turn")
    console.type("prompt 55.\r")
    console.see("┃ ▌ prompt 55.")
    for size in ((1, 1), (7, 3), (200, 50)):
        console.resize_deck(*size)
    console.see("reply 58.")

    console.press("x", "y")
    console.see("TRANSCRIPTS", "forgot prompt 1.")
    console.lose("  prompt 1.  ")


def test_the_search(termdeck, home):
    console = termdeck.attach(size=(100, 24))
    console.see("No sessions yet")
    console.press("/")
    console.see("2 transcripts")
    console.type("needle")
    console.see("3 hits", "数据库 needle ␛[31m")
    console.press("down", "enter")
    console.see("row 7.59", "›   │ needle one")
    console.press("q")
    console.see("3 hits")
    console.press("ctrl+t")
    console.type("week\r")
    console.see("2 hits", "^T past week")
    console.click(*console.find("all projects"))
    console.see("Filter by project")
    console.type("/code/other\r")
    console.see("Nothing matches with these filters")
    console.type("x" * 500)
    console.see("up to 500 characters")


def test_a_hit_far_down_a_huge_entry_is_laid_out(paths, home):
    home.say("huge", user("go"), call("c", command="cat"), result("c", "row\n" * 50_000 + "zebra"))
    with closing(Transcripts(paths, home.env)) as index:
        index.refresh([AgentLog("claude", "huge")])
        for pattern, last in ((None, "there is more"), (re.compile("zebra"), "zebra")):
            layout = Layout(80, 50, True, frozenset(), pattern)
            lines = lay_out(index, index.resolve("huge"), (1,), layout, {})[-1].lines
            assert last in plain(lines[-1])
            assert len(lines) <= MOST_LINES + 1


@pytest.mark.slow
def test_flipping_a_pane_and_forking_from_it(termdeck):
    install_fake(termdeck)
    agent = start_agent(termdeck, "fake")
    console = termdeck.attach()
    console.see("---")
    console.prefix("t")
    console.see("Nothing has been said here yet")
    submit(termdeck, agent, "SAY: **first** words")
    console.see("● first words")
    console.prefix("t")
    console.see("fake: **first** words")
    console.prefix("t")
    console.see("● first words")
    console.press("f")
    until(lambda: len(termdeck.call("ls")) == 2)

    shell = termdeck.new(tab=True)
    termdeck.see(shell, "$")
    console.lose("● first words")
    console.prefix("t")
    console.see("Esc back")
    termdeck.call("send", session=shell, text="echo $((6 * 7))nd\r")
    console.see("  42nd")

    termdeck.call("transcript forget", transcript=agent)
    termdeck.run("transcript", "forget", "--older-than", 0)
    console.see("Nothing has been said here yet")
    console.lose("SAY:")
