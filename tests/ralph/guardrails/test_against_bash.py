"""The guardrails against bash itself, where `rm` and `sudo` are stubs that do nothing."""

import random

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from termdeck.ralph.guardrails.commands import judge_command
from termdeck.ralph.guardrails.named_files import mentioned, written
from termdeck.ralph.guardrails.paths import PathBounds
from termdeck.ralph.outcomes import GuardrailViolation, ToolFailure
from tests.core.shells import BASH, Oracle
from tests.harness.fuzzing import seeds

CORES = ["sudo a", "rm -rf a", "rm a -R", "good a", "good -r"]
NOISE = [
    *("good", "good 'a b'", 'good "it\'s"', "good \\'", "good a#b", "good # it's\n:", "good $#"),
    *(
        "good ${a:-'}'}",
        'good "${a:-"\'"}"',
        "good $((1<<2))",
        "good $(( (1+(2)) ))",
        "good $'\\''",
    ),
    *("good <<E\nit's\nE\n:", "good <<-'E'\n\t\"\n\tE\n:", "good $(good ')')", "a=(b 'c)')"),
    *('good "$(case a in a) good "\'";; esac)"', "good `good \\`good\\``", "[[ a < b ]]"),
    *(
        "good <(good)#a",
        "good $(good # )\n)",
        "good $[1<<2]",
        "((a<<2))",
        "good \\\n a",
        "good $$'\\'",
    ),
]
FRAMES = [
    *("NOISE; CORE", "NOISE\nCORE\nNOISE", "NOISE && CORE", "CORE | NOISE", "CORE & NOISE"),
    *(
        "( CORE )",
        "{ CORE; }",
        "((CORE) )",
        "good $( CORE )",
        'good "$( CORE )"',
        "good $((CORE) )",
    ),
    *("good <( CORE )", "good ${a:-$( CORE )}", "good $(( $( CORE ) + 1 ))", "a=$( CORE )"),
    *("if CORE; then NOISE; fi", "for a in b; do CORE; done", "for a do :; done; CORE", "! CORE"),
    *("case a in a) CORE;; esac", "case a in (b) ;; *) CORE;; esac", "time -p CORE", "a[0]=b CORE"),
    *("f() { CORE; }; f", "function f { CORE; }; f", "[[ -n $( CORE ) ]]", "a=( $( CORE ) )"),
    *("good <<E\n$( CORE )\nE\n:", "2>&1 CORE", "{a}>&2 CORE", "set a; for a do CORE; done"),
    *("good BACKQUOTED", "bash -c QUOTED", "eval QUOTED", "trap QUOTED EXIT", "bash <<< QUOTED"),
    *("env A=b CORE", "command CORE", "nice -n 1 CORE", "good | xargs CORE", "eval -- QUOTED"),
    *(
        "env -S QUOTED",
        "nice -- CORE",
        "exec -a b CORE",
        "bash -c -- QUOTED",
        "xargs -a /dev/null CORE",
    ),
]


def respelled(chance, word):
    at = chance.randrange(len(word))
    start, letter, end = word[:at], word[at], word[at + 1 :]
    ways = [letter] * 6 + [f"'{letter}'", f'"{letter}"', f"\\{letter}", f"\\\n{letter}"]
    ways += [f"$'\\x{ord(letter):x}'", f"$'\\{ord(letter):o}'", f"${{u}}{letter}", f"{{{letter},}}"]
    return start + chance.choice(ways) + end


def script(chance):
    text = " ".join(respelled(chance, word) for word in chance.choice(CORES).split())
    for frame in chance.choices(FRAMES, k=chance.randint(1, 3)):
        escaped = text.replace("\\", "\\\\").replace("`", "\\`")
        frame = frame.replace("NOISE", chance.choice(NOISE)).replace("BACKQUOTED", f"`{escaped}`")
        text = frame.replace("CORE", text).replace("QUOTED", "'" + text.replace("'", "'\\''") + "'")
    return text


@pytest.mark.fuzz
@pytest.mark.parametrize("seed", seeds(1))
def test_whatever_bash_would_run_of_the_blocked_is_found(tmp_path, seed):
    oracle = Oracle(tmp_path, ["good", "sudo", "rm"], real=["bash", "env", "nice", "xargs"])
    chance, missed = random.Random(seed), []
    for text in (script(chance) for _ in range(150)):
        if not judge_command(text, (), ()).blocked:
            ran, _ = oracle.run(BASH, text)
            if any(one[0] == "sudo" or (one[0] == "rm" and {"-rf", "-R"} & {*one}) for one in ran):
                missed.append(text)
    assert missed == []


PIECES = [
    *("good", " ", " ", "cd ", "rm ", "cp a ", ">", ";", "\n", "~", "/", "..", "*", "[", "'", '"'),
    *(
        "$a",
        "$(",
        ")",
        "`",
        "\\",
        "$'\\0'",
        "$'\\ud800'",
        "$'\\q'",
        "<<",
        "{",
        ",",
        "}",
        "-t ",
        "é",
    ),
]


@pytest.mark.fuzz
@given(st.lists(st.sampled_from(PIECES), max_size=10).map("".join))
@example("good >~$a/b")
@example("cd ~$'\\ud800'; good >$'\\ud800'")
def test_the_files_of_any_command_are_in_the_workspace_or_it_is_stopped(tmp_path, text):
    commands, bounds = judge_command(text, (), ()).commands, PathBounds(tmp_path)
    try:
        found = written(commands, tmp_path, bounds) + mentioned(commands, tmp_path, bounds)
    except (GuardrailViolation, ToolFailure):
        return
    assert all(path.is_relative_to(tmp_path) for path in found)


@pytest.mark.parametrize(
    "text",
    [
        "good\n\\sudo a",
        "good <<E\n`sudo a`\nE",
        "good <<E\n  $(sudo a)\nE",
        "good ${a:-`sudo a`}",
        "a=b; good ${a#$(sudo a)}",
        "good `good` `sudo a`",
        "2>&1 {a}>&2 sudo a",
    ],
)
def test_commands_that_a_general_parser_overlooks_are_found(tmp_path, text):
    ran, _ = Oracle(tmp_path, ["good", "sudo"]).run(BASH, text)
    assert ("sudo", "a") in ran
    assert judge_command(text, (), ()).blocked
