"""The scene's three repositories, with a little history each."""

import subprocess
from textwrap import dedent

_SHOP = {
    "README.md": "# shop\n\nA small web shop.\n\nRun `make test` before you push.\n",
    "shop/totals.py": '''\
        """What an order costs."""

        TAX_RATE = 0.2


        def subtotal(lines):
            return sum(line.price * line.count for line in lines)


        def tax(amount):
            return amount * TAX_RATE


        def total(lines, shipping=0):
            amount = subtotal(lines)
            return amount + tax(amount) + shipping
        ''',
    "shop/orders.py": """\
        from dataclasses import dataclass


        @dataclass
        class Order:
            number: int
            customer: str
            lines: list
        """,
    "shop/cart.py": """\
        def add(cart, item, count=1):
            cart[item] = cart.get(item, 0) + count


        def remove(cart, item):
            del cart[item]
        """,
    "tests/test_totals.py": """\
        from shop.totals import total


        def test_an_empty_order_costs_its_shipping():
            assert total([], shipping=5) == 5
        """,
    "PLAN.md": """\
        # Prepare the release

        ## Documents

        1. Write the changelog `accept-file: s1.1.txt`
        2. Write the upgrade guide `accept-file: s1.2.txt`
        """,
}
_BLOG = {
    "README.md": "# blog\n\nA static blog.\n",
    "feed.py": """\
        def entry(post):
            return f"<item><title>{post.title}</title></item>"


        def feed(posts):
            return "<rss>" + "".join(entry(post) for post in posts) + "</rss>"
        """,
    "style.css": "body {\n  color: #222;\n  background: white;\n  max-width: 60em;\n}\n",
    "posts/first.md": "# The first post\n\nWe recieve a lot of mail.\n",
}
_LAB = {
    "README.md": "# lab\n\nTraining runs.\n",
    "train.py": """\
        RATE = 0.01
        EPOCHS = 10


        def train(model, batches):
            for _ in range(EPOCHS):
                for batch in batches:
                    model.step(batch, RATE)
        """,
    "load.py": "def batches(rows, size=32):\n    return [rows[:size]]\n",
}
PROJECTS = {"shop": _SHOP, "blog": _BLOG, "lab": _LAB}


def make_repository(folder, files):
    """One commit for each file."""

    def git(*words):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)

    folder.mkdir(exist_ok=True)
    git("init", "-b", "main")
    git("config", "user.name", "termdeck")
    git("config", "user.email", "termdeck@example.com")
    for name, text in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(dedent(text))
        git("add", name)
        git("commit", "-m", f"Add {name}")
