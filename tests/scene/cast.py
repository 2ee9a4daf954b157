"""The scene's 20 sessions: three projects, and every state."""

from dataclasses import dataclass

from tests.harness.waiting import until
from tests.prompts.conversing import install_lifelike
from tests.scene.projects import PROJECTS, make_repository

_FOR_EVER = "HOLD: never"


@dataclass(frozen=True)
class Part:
    """An agent with a prompt and the script of its turn, or else a command or a shell."""

    project: str
    state: str
    prompt: str = ""
    script: tuple[str, ...] = ()
    command: tuple[str, ...] = ()
    typed: str = ""
    queued: tuple[str, ...] = ()
    options: tuple[str, ...] = ()
    agent: str = "fake"
    """The name under which the scripted agent plays it."""


CAST = (
    Part(
        "shop",
        "working",
        "Round totals to whole cents",
        (
            "DO: sed -i 's/return amount . TAX_RATE/return round(amount * TAX_RATE, 2)/;"
            "s/return amount + tax(amount) + shipping/return round(amount + tax(amount), 2)"
            " + shipping/' shop/totals.py",
            "TELL: Tax and the total are rounded now. I am running the tests.",
            _FOR_EVER,
        ),
        options=("worktree",),
    ),
    Part(
        "shop",
        "blocked",
        "Add a nullable coupon column to orders",
        (
            "DO: echo '    coupon: str | None = None' >> shop/orders.py",
            "TELL: The migration is written. I will apply it now.",
            "RUN: alembic upgrade head",
        ),
        queued=("Then show the coupon on the receipt", "Then add a test for an expired coupon"),
        options=("right",),
    ),
    Part("shop", "working", typed="less README.md", options=("down",)),
    Part(
        "shop",
        "blocked",
        "Find out why the build is stale",
        ("TELL: Old bundles are left in the build folder.", "RUN: rm -rf build"),
    ),
    Part(
        "shop",
        "idle",
        "Removing a missing item from the cart crashes",
        (
            "DO: sed -i 's/del cart.item./cart.pop(item, None)/' shop/cart.py",
            r"SAY: `remove` now ignores an item that is **not in the cart**.\n\nThe tests pass.",
        ),
        options=("worktree",),
    ),
    Part("shop", "blocked", "Store the sessions in a database", ("ASK",)),
    Part(
        "shop",
        "error",
        "Translate the checkout page into French, German and Japanese (チェックアウト)",
        ("FAIL: You've hit your session limit · resets 3pm (UTC)",),
    ),
    Part("shop", "exited", command=("sh", "-c", "echo '2 failed, 31 passed'; exit 1")),
    Part(
        "blog",
        "blocked",
        "Escape the titles in the feed",
        (
            "DO: sed -i '1i from html import escape\\n\\n' feed.py",
            "DO: sed -i 's/{post.title}/{escape(post.title)}/' feed.py",
            "TELL: Titles are escaped. I will build the site afresh to check the feed.",
            "RUN: rm -rf build",
        ),
    ),
    Part("blog", "working", typed="python3 -m http.server -b 127.0.0.1 0", options=("down",)),
    Part(
        "blog",
        "working",
        "Add a dark style",
        (
            "DO: sed -i 's/#222/var(--ink)/;s/white/var(--paper)/' style.css",
            "TELL: The colours are variables now. Next is the media query.",
            _FOR_EVER,
        ),
        queued=("Check the contrast of links",),
        options=("worktree",),
    ),
    Part(
        "blog",
        "idle",
        "Fix the spelling in every post",
        ("DO: sed -i s/recieve/receive/ posts/first.md", "SAY: I fixed one word in one post."),
    ),
    Part("blog", "error", "Make the images smaller", ("FAIL: API Error: 500 Internal error",)),
    Part("blog", "idle"),
    Part(
        "lab",
        "working",
        "Tune the learning rate",
        (
            "DO: sed -i 's/0.01/0.003/;s/= 10/= 25/' train.py",
            "TELL: A rate of 0.003 does best so far. One more run will tell.",
            _FOR_EVER,
        ),
    ),
    Part("lab", "idle", typed="git log --oneline | cat", options=("right",)),
    Part(
        "lab",
        "working",
        "Profile the data loader",
        ("RETRY: 529 Overloaded, retrying in 10m", _FOR_EVER),
    ),
    Part("lab", "working", "Rewrite the trainer in Rust", (_FOR_EVER,), options=("interrupt",)),
    Part("lab", "idle", "Explain how batches are made", ("SAY: Only the first 32 rows are used.",)),
    Part("lab", "exited", command=("echo", "Exported 3 models")),
)


def stage(termdeck, cast=CAST):
    """Start the whole cast, and wait until each has reached its state. Returns their ids."""
    install_lifelike(termdeck)
    with termdeck.paths.config_file.open("a") as config:
        for name in sorted({part.agent for part in cast} - {"fake"}):
            config.write(f'\n[agents.{name}]\nlike = "fake"\n')
    folders = {name: termdeck.folder.parent / name for name in PROJECTS}
    for name, files in PROJECTS.items():
        make_repository(folders[name], files)
    sessions = [_start(termdeck, part, folders[part.project]) for part in cast]
    for part, session in zip(cast, sessions, strict=True):
        if part.typed:
            termdeck.call("send", session=session, text=part.typed, enter=True)
        elif part.prompt or part.command:
            termdeck.await_state(session, part.state)
        for text in part.queued:
            termdeck.call("prompt", session=session, text=text)
        if "interrupt" in part.options:
            termdeck.call("send", session=session, text="\x1b")
            until(lambda session=session: termdeck.session(session)["state"] == "idle")
    termdeck.call("focus", session=sessions[0])
    return sessions


FAR_CAST = (
    Part("lab", "working", "Tune the learning rate", ("TELL: Epoch 12 of 40.", _FOR_EVER)),
    Part("lab", "idle", typed="ls", options=("right",)),
    Part("lab", "blocked", "Clear the old runs", ("RUN: rm -rf runs",)),
    Part("shop", "idle", "Count the orders", ("SAY: There are 1,204.",)),
)


def _start(termdeck, part, folder):
    split = next((side for side in ("right", "down") if side in part.options), None)
    options = {"cwd": str(folder), "split": split, "worktree": "worktree" in part.options}
    if part.command or part.typed:
        return termdeck.new(*part.command, tab=not split, **options)
    if part.prompt:
        options["prompt"] = part.prompt
    script = ("--script", "\n".join(part.script))
    return termdeck.new(*script, agent=part.agent, model="claude-sonnet-4-5", **options)
