import subprocess

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from termdeck.core.shell import LENGTH_LIMIT, UnreadableCommand, simple_commands
from tests.harness.fuzzing import examples


@pytest.mark.parametrize(
    ("text", "commands"),
    [
        ("git status", [("git", "status")]),
        ("  git \t status ;\n", [("git", "status")]),
        ("a && b || c | d; e\nf", [("a",), ("b",), ("c",), ("d",), ("e",), ("f",)]),
        ("printf '%5s%%' 'a[0-9]$'", [("printf", "%5s%%", "a[0-9]$")]),
        ("a &&\n b", [("a",), ("b",)]),
        ("git commit -m 'a; $(b) > c'", [("git", "commit", "-m", "a; $(b) > c")]),
        (r'echo "a \" \$ \n" b\;c ""', [("echo", r'a " $ \n', "b;c", "")]),
        ("g'i't log HEAD~1 --format=%h", [("git", "log", "HEAD~1", "--format=%h")]),
    ],
)
def test_plain_commands_are_split(text, commands):
    assert simple_commands(text) == commands


@pytest.mark.parametrize(
    "text",
    [
        *("a $(b)", "a `b`", 'a "$(b)"', 'a "`b`"', "a $B", "a $'b'", "a <(b)", "a {b,c}", "(a)"),
        *("a > b", "a >> b", "a 2>&1", "a < b", "a <<E\nb\nE", "a & b", "a |& b", "a &"),
        *("a *", "a b?", "a [b]", "a ~", "a ~/b", "a b=~", "a =b", "! a", "a #b", "a \\\nb"),
        *("A=1 a", "a; PATH+=b c", "if a; then b; fi", "time a", "a 'b", 'a "b', "a \\"),
        *("", " \n", "a &&", "a |", "; a", "a;; b", "a\rb", "a\0", "a\u202eb", "a\xa0b"),
        *("printf -v PATH a", "printf %d PATH=0", "export A=1", "wait -p 'a[$(b)]'"),
        pytest.param("a" * (LENGTH_LIMIT + 1), id="long"),
    ],
)
def test_whatever_the_shell_would_interpret_is_refused(text):
    with pytest.raises(UnreadableCommand):
        simple_commands(text)


PIECES = ["a", " ", "'b c'", '"', "'", "\\", "\\ ", '"\\""', "=", "~", ":", "%", "$", "*", "é", "^"]


@pytest.mark.fuzz
@given(st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map("".join), min_size=40))
@settings(max_examples=examples(15))
def test_the_words_are_those_that_bash_passes(samples):
    script, expected = [], []
    for sample in samples:
        try:
            (words,) = simple_commands(f"show {sample}")
        except UnreadableCommand:
            continue
        script.append(f"show {sample}")
        expected.append("".join(f"<{word}>" for word in words[1:]))
    prelude = "show() { for word; do printf '<%s>' \"$word\"; done; echo; }"
    done = subprocess.run(
        ["bash", "-c", "\n".join([prelude, *script])], capture_output=True, encoding="utf-8"
    )
    assert done.stdout.splitlines() == expected
