"""What a rule allows, real shells run as written: the named programs alone, and no file appears."""

import random

import pytest

from termdeck.config.policy.rules import PolicyQuestion, judge
from termdeck.config.sections.policy import Rule
from termdeck.core.shell import simple_commands
from tests.core.shells import SHELLS, Oracle
from tests.harness.fuzzing import seeds

BUILTINS = ("echo", "printf", "test", "true")
RULES = [Rule("allow", command=("good *", *(f"{name} *" for name in BUILTINS)))]

STARTS = [
    *("good", "good", "good", "g'oo'd", "\\good", "bad", *BUILTINS),
    *("printf -v", "printf %d", "printf %s", "printf %n", "test -v", "test -t", "test 1 -eq"),
]
JOINTS = [";", " && ", "||", " | ", "\n", " &&\n", ";\n"]
PLAIN = ["a", " ", " ", "-v ", "%n ", "é", "%", "^", ":", ",", "+", "@", "=", "~", "'", '"', "\\"]
LOADED = [
    *("$(bad)", "`bad`", "a[$(bad)]", "path[`bad`]", ";bad", "\nbad", "&bad", "|bad", ">file"),
    *("<(bad)", "=(bad)", "=bad", "PATH=0", "PATH", "${a:=b}", "*", "{a,b}", "#", "!", "$'\\n'"),
]


def piece(chance):
    if chance.random() < 0.5:
        return chance.choice(PLAIN)
    text = chance.choice(LOADED)
    escaped = "".join(f"\\{character}" for character in text)
    return chance.choice([text, f"'{text}'", f" '{text}' ", f'"{text}"', escaped, f'"{escaped}"'])


def allowed_commands(seed, count):
    chance = random.Random(seed)
    while count:
        text = ""
        for _ in range(chance.randint(1, 2)):
            arguments = "".join(piece(chance) for _ in range(chance.randint(0, 4)))
            text += f"{chance.choice(STARTS)} {arguments}{chance.choice(JOINTS)}"
        text += "good last"
        if judge(RULES, PolicyQuestion("any", "/", "Bash", text)).decision == "allow":
            count -= 1
            yield text


@pytest.mark.fuzz
@pytest.mark.parametrize("seed", seeds(1))
def test_what_is_allowed_runs_only_what_the_rule_names(tmp_path, seed):
    oracle = Oracle(tmp_path, ["good", "bad"])
    for text in allowed_commands(seed, 25):
        read = [words for words in simple_commands(text) if words[0] == "good"]
        for shell in SHELLS:
            ran, files = oracle.run(shell, text)
            assert not files and all(words in read for words in ran), (shell, text, ran)
            if "&&" not in text and "||" not in text:
                assert sorted(ran) == sorted(read), (shell, text)
