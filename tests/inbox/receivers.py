"""A webhook and a mail server on loopback, which keep what they are sent."""

import email
import email.policy
import json
import socketserver
import ssl
import subprocess
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler


def make_certificate(folder):
    """One file with a self-signed certificate for localhost, and its key."""
    key, certificate = folder / "key.pem", folder / "localhost.pem"
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"]
    files = ["-keyout", key, "-out", certificate]
    subprocess.run([*command.split(), *names, *files], check=True, capture_output=True)
    certificate.write_text(certificate.read_text() + key.read_text())
    return certificate


class _Receiver(socketserver.ThreadingTCPServer):
    daemon_threads = True

    def __init__(self, handler, certificate):
        super().__init__(("127.0.0.1", 0), handler)
        self.port, self.received, self.tls = self.server_address[1], [], None
        self.statuses = []
        if certificate:
            self.tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            self.tls.load_cert_chain(certificate)

    def finish_request(self, request, address):
        with suppress(OSError):  # A client that distrusts the certificate hangs up.
            super().finish_request(request, address)


class _Hook(BaseHTTPRequestHandler):
    def setup(self):
        if self.server.tls:
            self.request = self.server.tls.wrap_socket(self.request, server_side=True)
        super().setup()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.received.append(json.loads(body))
        self.send_response_only(self.server.statuses.pop(0) if self.server.statuses else 200)
        self.send_header("Content-Length", "0")
        self.end_headers()


class _Mail(socketserver.StreamRequestHandler):
    """It takes a login, and so a letter, only after STARTTLS."""

    def handle(self):
        secure = False
        self.say("220 localhost")
        while (verb := self.rfile.readline().split(b" ")[0].strip().upper()) not in (b"", b"QUIT"):
            if verb == b"EHLO":
                self.say("250-localhost\r\n250 " + ("AUTH PLAIN" if secure else "STARTTLS"))
            elif verb == b"STARTTLS":
                self.say("220 go ahead")
                self.request = self.server.tls.wrap_socket(self.request, server_side=True)
                self.setup()
                secure = True
            elif not secure:
                self.say("530 STARTTLS first")
            elif verb == b"DATA":
                self.say("354 go ahead")
                letter = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(
                    email.message_from_bytes(letter, policy=email.policy.default)
                )
                self.say("250 kept")
            else:
                self.say("235 welcome" if verb == b"AUTH" else "250 fine")
        self.say("221 bye")

    def say(self, line):
        self.wfile.write(f"{line}\r\n".encode())


@contextmanager
def _serving(handler, certificate):
    with _Receiver(handler, certificate) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


def webhook(certificate=None):
    return _serving(_Hook, certificate)


def mail_server(certificate):
    return _serving(_Mail, certificate)
