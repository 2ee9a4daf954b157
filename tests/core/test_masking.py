import shlex

import pytest
from hypothesis import given
from hypothesis import strategies as st

from termdeck.core.secrets import MASK, masked, masked_words

TOKEN = "ghp_" + "Zq7" * 12
PLACES = [
    "PGPASSWORD=@ psql shop",
    "export DB_PASS='@'; make",
    'MYSQL_PWD="@" make',
    "deploy --api-key @ --force",
    "deploy --github-token=@",
    "java -Ddb.password=@ -jar shop.jar",
    "psql postgres://me:@@db/shop",
    "curl 'https://example.com/feed?access_token=@&page=2'",
    "curl -H 'Authorization: Bearer @' https://example.com",
    'curl -H "X-Api-Key: @" https://example.com',
    "curl -su me:@ https://example.com",
    """curl -d '{"user": "me", "password": "@"}' https://example.com""",
    r'curl -d "{\"password\": \"@\"}" https://example.com',
    "mysql -u root -p@ shop",
    "sshpass -p @ ssh box",
    "docker login -u me -p @",
    "redis-cli -a @ ping",
    "sh -c 'echo @ | sudo -S true'",
]


@pytest.mark.parametrize("place", PLACES)
def test_a_plain_word_is_masked_where_a_secret_would_stand(place):
    real, wanted = (place.replace("@", word, 1) for word in ("hunter", MASK))
    assert masked(real) == wanted == masked(wanted)
    assert masked_words(shlex.split(real)) == shlex.split(wanted)


@pytest.mark.parametrize(
    ("text", "secret"),
    [
        ("use @, please", TOKEN),
        ("use @ please", f"{TOKEN[:20]}\n  {TOKEN[20:]}"),
        ("use @…", TOKEN[:12]),
        ("psql postgres://me:@…", "hunt"),
        ("my password is @ today", "hunter2"),
        ("+  password: @\n+  port: 5432", "hunter2"),
        ("STRIPE_KEY=@ make", "a1b2c3d4e5"),
        ("tool --password '@' run", "two $words; here"),
        ("aws configure set aws_secret_access_key @", "made/Up1" * 5),
        ("see @", "eyJtYWRlIjoidXAifQ.eyJtYWRlIjoidXAifQ.c2ln"),
        ("git clone https://@" + "\x40example.com/shop", "0a1b" * 10),
        (
            "a\n@\nb",
            f"-----BEGIN RSA PRIVATE KEY-----\n{'bWFkZQ' * 99}\n-----END RSA PRIVATE KEY-----",
        ),
    ],
)
def test_a_secret_is_masked_whole(text, secret):
    assert masked(text.replace("@", secret, 1)) == text.replace("@", MASK, 1)


@pytest.mark.parametrize(
    "text",
    [
        "git checkout 9f3a2b1c8d7e6f5a4b3c2d1e0f9a8b7c6d5e4f3a",
        "claude --resume 01234567-89ab-cdef-0123-456789abcdef --max-tokens=100",
        'TOKEN=$GH_TOKEN deploy --password "$PASSWORD" --token ${OTHER}',
        'TOKEN="$(rm -r build)" make; SECRET=$(cat key) make',
        "docker run -u 1000:1000 -p 8080:80 shop; mkdir -p a/b; mysql -P3306 -p shop",
        "docker login --password-stdin < file; tool --no-password shop --token-file ~/.token",
        "GOOGLE_APPLICATION_CREDENTIALS=/etc/shop/key.json USE_AUTH=true make",
        "git clone ssh://git@example.com:22/shop; curl http://localhost:8080/a@b",
        "def check(password: str, token: Token) -> None:\n    if token == other: pass",
        "Enter your password: \nThe token is invalid. Fix the password reset in task-runner-v2",
        "give it with `TERMDECK_SECRET=... termdeck resume api`",
        "pytest tests/test_token.py -k secret",
    ],
)
def test_what_holds_no_secret_stays_as_it_is(text):
    assert masked(text) == text


@given(st.lists(st.sampled_from([*PLACES, TOKEN, "--token", "'", '"', "\\", "", "\n", "a b"])))
def test_masking_keeps_each_word_and_needs_doing_only_once(words):
    once = masked_words(words)
    assert len(once) == len(words)
    assert TOKEN not in "".join(once)
    assert masked_words(once) == once
