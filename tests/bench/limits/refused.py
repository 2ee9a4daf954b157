"""Input that is past a limit, and words that its refusal must hold."""

from functools import partial

from termdeck.plans.parsing.plan import parse_plan
from tests.bench.limits import sized


def text_as_plan(text, bench):
    with bench.timed():
        parse_plan(text)


def one_more_comment(bench):
    sized.comments(bench, 500)
    with bench.timed():
        bench.termdeck.call("review comment", path="file", text="One more")


def command(name, bench, **arguments):
    with bench.timed():
        bench.termdeck.call(name, **arguments)


ALIASES = (
    f"---\na: &t {{content: a}}\nb: &p {{todos: [{'*t,' * 3000}]}}\nphases: [{'*p,' * 3000}]\n---"
)
REFUSED = [
    *(
        (f"2,001 steps, {dialect}", partial(sized.plan, dialect, steps=2001), "2,000 steps")
        for dialect in sized.PLANS
    ),
    ("1 MB of stories", partial(text_as_plan, "[" + '{"name":"a"},' * 70_000 + "{}]"), "2,000"),
    ("1 MB of YAML", partial(text_as_plan, f"---\ntodos: [{'a,' * 500_000}]\n---"), "30,000"),
    ("Nine million todos by alias", partial(text_as_plan, ALIASES), "alias"),
    ("A layout of 501 panes", partial(sized.layout, panes=501), "500 panes"),
    ("A layout of 25,000 panes", partial(sized.layout, panes=25_000), "500 panes"),
    ("A layout of 2 MB", partial(sized.layout, panes=60_000), "1 MB"),
    ("A comment too long", partial(sized.comments, count=1, length=10_001), "10,000"),
    ("The 501st comment", one_more_comment, "500 comments"),
    ("33 background commands", partial(sized.background_commands, count=33), "32"),
    ("A line of 1 MB", partial(command, "command exec", line="a" * 2**20), "64"),
    (
        "Nine agents to compare",
        partial(command, "compare start", text="a", agent=["fake"] * 9),
        "8",
    ),
    ("501 sessions of a machine", partial(sized.far_news, sessions=501, signals=0), "500"),
    ("2,001 signals of a machine", partial(sized.far_news, sessions=1, signals=2001), "too many"),
    ("21 images for a machine", partial(sized.images, count=21, megabytes=0.1), "20"),
    ("54 MB for a machine", partial(sized.images, count=18, megabytes=3), "50 MB"),
]
