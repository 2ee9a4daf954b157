"""Real apprise, against a webhook and a mail server on loopback."""

import asyncio
import socket

import pytest

from termdeck.inbox.notify_urls import send_notices
from tests.inbox.receivers import mail_server, make_certificate, webhook

NOTICE = ("api needs approval", "rm <b> & 漢字")


def problems(urls, notices=(NOTICE,), **options):
    return [one.problem for one in asyncio.run(send_notices(urls, notices, **options))]


@pytest.fixture
def certificate(tmp_path):
    return make_certificate(tmp_path)


def test_each_notice_reaches_each_url_once_with_and_without_tls(certificate, monkeypatch):
    for name in ("SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"):
        monkeypatch.setenv(name, str(certificate))
    with (
        webhook() as plain,
        webhook(certificate) as secure,
        mail_server(certificate) as mail,
    ):
        urls = [
            f"json://localhost:{plain.port}/hook",
            f"jsons://localhost:{secure.port}/hook",
            f"mailtos://me:hunter@example.com:{mail.port}?smtp=localhost&to=you@example.com",
        ]
        assert problems(urls, [NOTICE, ("api has finished", "")]) == ["", "", ""]

    for hook in (plain, secure):
        assert [post["title"] for post in hook.received] == [NOTICE[0], "api has finished"]
        assert hook.received[0]["message"] == NOTICE[1]
    assert [letter["Subject"] for letter in mail.received] == [NOTICE[0], "api has finished"]
    assert NOTICE[1] in mail.received[0].get_body(["plain"]).get_content()


def test_a_bad_url_is_named_without_its_secret_and_holds_up_no_other(certificate):
    with webhook() as good, webhook(certificate) as untrusted, mail_server(certificate) as mail:
        urls = [
            "nonsense://hunter",
            f"jsons://localhost:{untrusted.port}/hunter",
            f"mailtos://me:hunter@example.com:{mail.port}?smtp=localhost&to=you@example.com",
            f"json://localhost:{good.port}",
        ]
        deliveries = asyncio.run(send_notices(urls, [NOTICE]))

    assert [bool(one.problem) for one in deliveries] == [True, True, True, False]
    assert deliveries[1].target == "URL 2 (jsons)"
    assert "hunter" not in repr(deliveries)
    assert (len(good.received), untrusted.received, mail.received) == (1, [], [])


def test_a_server_that_never_answers_is_given_up():
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"json://127.0.0.1:{silent.getsockname()[1]}?rto=600"
        assert problems([url], seconds=2) == ["no answer within 2 s"]
