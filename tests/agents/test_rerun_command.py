import shlex

import pytest

from termdeck.agents.catalogue import load_profiles
from termdeck.agents.rerun_command import lasting_command
from termdeck.config.settings import load_settings

ID = "0199c5a2-7b1e-4c3d-9a8b-0123456789ab"


def lasting(paths, command, first_prompt="", keep_history=False):
    words = shlex.split(command)
    profile = load_profiles(load_settings(paths))[words[0]]
    is_path = {"../lib", "web"}.__contains__
    kept = lasting_command(profile, words, first_prompt, is_path, keep_history=keep_history)
    return shlex.join(kept)


@pytest.mark.parametrize(
    ("command", "kept"),
    [
        ("claude 'fix it' --model opus", "claude --model opus"),
        ("claude --model=opus deploy", "claude --model=opus"),
        ("claude --model opus deploy", "claude --model opus"),
        ("claude --dangerously-skip-permissions go", "claude --dangerously-skip-permissions"),
        ("claude --verbose -- --odd prompt", "claude --verbose"),
        (f"claude --resume {ID} --fork-session --verbose", "claude --verbose"),
        (f"claude -r {ID}", "claude"),
        (f"claude --session-id={ID} -c --model opus", "claude --model opus"),
        ("claude --continue 'go on'", "claude"),
        ("claude --disallowedTools Edit 'Bash(rm *)'", None),
        ("claude --append-system-prompt 'be brief' --add-dir web ../lib", None),
        ("codex -c model=x -s read-only 'fix it'", "codex -c model=x -s read-only"),
        ("codex resume --last -m x", "codex -m x"),
        (f"codex fork {ID} 'try again'", "codex"),
        ("gemini -i 'fix it' -m pro", "gemini -m pro"),
        ("qwen --yolo -i deploy", "qwen --yolo"),
        ("opencode web --prompt 'fix it' -s ses_4a7b9c2d1ffeXy12Zq9AbCdEfG", "opencode web"),
    ],
)
def test_flags_last_but_prompts_and_conversations_do_not(paths, command, kept):
    assert lasting(paths, command) == (kept or command)


def test_the_log_settles_whether_a_word_was_the_prompt(paths):
    assert lasting(paths, "claude --ide deploy", first_prompt="deploy") == "claude --ide"


def test_the_users_choice_of_conversation_stays_while_no_other_is_known(paths):
    assert lasting(paths, f"codex resume {ID} 'go on'", keep_history=True) == f"codex resume {ID}"
