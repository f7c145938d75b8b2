"""`rediss://`, against a server on loopback that only shakes hands."""

import socketserver
import ssl
import threading
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
import redis
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from kombu import Connection
from kombu.exceptions import OperationalError

from config.settings.stack import _broker_url
from tests.loopback import in_background


class Handshake(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), self.server.tls.wrap_socket(self.request, server_side=True) as line:
            if line.recv(1):
                self.server.trusted.set()


@pytest.fixture
def self_signed(tmp_path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    day = (datetime.now(UTC) - timedelta(days=1), datetime.now(UTC) + timedelta(days=1))
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, *day)
    certificate = builder.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    pem = serialization.Encoding.PEM
    (file := tmp_path / "both.pem").write_bytes(
        certificate.sign(key, hashes.SHA256()).public_bytes(pem)
        + key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    with in_background(socketserver.ThreadingTCPServer(("127.0.0.1", 0), Handshake)) as server:
        server.tls, server.trusted, server.file = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), threading.Event(), file
        server.tls.load_cert_chain(file)
        yield server


@pytest.mark.parametrize(
    ("host", "query", "trusted"),
    [
        ("localhost", "", False),
        ("localhost", "?ssl_ca_certs={}", True),
        ("127.0.0.1", "?ssl_ca_certs={}", False),
        ("127.0.0.1", "?ssl_cert_reqs=none", True),
    ],
)
def test_the_broker_talks_only_to_a_certificate_that_it_trusts_for_that_name(self_signed, host, query, trusted):
    url = _broker_url(f"rediss://{host}:{self_signed.server_address[1]}/0{query.format(self_signed.file)}")
    with pytest.raises((OperationalError, redis.RedisError)), Connection(url) as broker:  # it hangs up either way
        broker.ensure_connection(max_retries=0)
    assert self_signed.trusted.is_set() == trusted
