"""Where a webhook may point. Nothing but the tests' own receivers is looked up or connected to."""

import socket
import ssl
from contextlib import suppress
from datetime import UTC, datetime, timedelta

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from postroom.errors import InvalidInput
from postroom.webhooks import http_post
from postroom.webhooks.addresses import checked_address
from tests.receiver import Receiver

NOT_PUBLIC = [
    *("10.0.0.5", "172.16.0.1", "192.168.1.1", "169.254.1.1", "100.64.0.1", "0.0.0.0", "224.0.0.1"),
    *("::", "fd00::1", "fe80::1", "ff02::1", "::ffff:10.0.0.5", "64:ff9b::a00:5", "2002:a00:5::1"),
]
THIS_MACHINE = ["http://127.0.0.1:8000/", "https://127.0.0.2/", "http://localhost/", "https://[::1]/"]


@pytest.fixture
def network(monkeypatch):
    """Every name stands for `network.numbers`, and a connection is only noted."""

    def look_up(host, port, **_):
        return [(socket.AF_INET, socket.SOCK_STREAM, 0, "", (each, port)) for each in look_up.numbers]

    def connect(place, _):
        look_up.connections.append(place)
        raise ConnectionRefusedError(111, "Connection refused")

    look_up.connections = []
    monkeypatch.setattr(socket, "getaddrinfo", look_up)
    monkeypatch.setattr(socket, "create_connection", connect)
    return look_up


@pytest.mark.parametrize("loopback", [False, True])
def test_what_is_not_public_https_is_refused(loopback):
    hosts = [f"[{each}]" if ":" in each else each for each in NOT_PUBLIC]
    hosts += [
        "2130706433",
        "0x7f.1",
        "127.1",
        "0177.0.0.1",
        "intranet",
        "a.localhost",
        "db.internal.",
        "nas.local",
    ]
    hosts += [
        "a:b@example.com",
        "example.com\\@10.0.0.5",
        "example.com:0",
        "example.com:99999",
        "[",
        "",
        "a b.com",
    ]
    urls = [f"https://{host}/" for host in [*hosts, "straße.example", "a..com"]]
    urls += ["http://example.com/", "ftp://example.com/", "example.com", "", "https://example.com/\r\nX: y"]
    allowed = []
    for url in urls + ([] if loopback else THIS_MACHINE):
        with suppress(InvalidInput):
            allowed.append(checked_address(url, loopback=loopback))
    assert allowed == []


def test_what_is_allowed():
    address = checked_address("HTTPS://Hooks.Example.com.:8443/büro/a%20b?x=1&y=2#z", loopback=False)
    assert (address.host, address.port, address.target) == (
        "hooks.example.com",
        8443,
        "/b%C3%BCro/a%20b?x=1&y=2",
    )
    assert checked_address("https://xn--strae-oqa.example", loopback=False).target == "/"
    assert all(checked_address(url, loopback=True).on_this_machine for url in THIS_MACHINE)


@pytest.mark.parametrize("loopback", [False, True])
def test_a_name_that_stands_for_any_private_address_is_not_connected_to(network, loopback):
    for number in [*NOT_PUBLIC, "127.0.0.1"]:
        network.numbers = ["93.184.215.14", number]
        assert "not public" in http_post.post("https://example.com/", {}, b"", loopback=loopback).error
    assert network.connections == []


def test_the_connection_goes_to_the_numbers_that_were_checked(network):
    network.numbers = ["93.184.215.14", "93.184.215.15"]
    outcome = http_post.post("https://example.com/", {}, b"", loopback=False)
    assert network.connections == [(number, 443) for number in network.numbers]
    assert outcome.error == "the connection failed: Connection refused"


def test_a_hook_from_a_local_stack_is_not_sent_on_aws(network):
    assert "must be public" in http_post.post(THIS_MACHINE[0], {}, b"", loopback=False).error


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_a_failure(status):
    with Receiver() as receiver:
        receiver.answer = status
        assert "not followed" in http_post.post(receiver.url, {}, b"{}", loopback=True).error
    assert [each.path for each in receiver.received] == ["/hook"]


def test_a_receiver_cannot_stretch_the_time_limit(monkeypatch):
    def drip(handler):
        with suppress(OSError):
            while not receiver.closing.wait(0.02):
                handler.wfile.write(b"H")

    monkeypatch.setattr(http_post, "SECONDS", 0.3)
    with Receiver() as receiver:
        receiver.answer = drip
        assert http_post.post(receiver.url, {}, b"{}", loopback=True).overloaded


def test_the_certificate_must_be_trusted_and_be_the_names(tmp_path, monkeypatch):
    key, now, pem = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC), tmp_path / "receiver.pem"
    name = x509.Name.from_rfc4514_string("CN=receiver")
    made = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    made = made.add_extension(x509.SubjectAlternativeName([x509.DNSName("localhost")]), critical=False)
    as_pem = serialization.Encoding.PEM
    pem.write_bytes(
        made.sign(key, hashes.SHA256()).public_bytes(as_pem)
        + key.private_bytes(as_pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    )
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(pem)

    def post(host):
        return http_post.post(f"https://{host}:{receiver.server_port}/", {}, b"{}", loopback=True)

    with Receiver(tls) as receiver:
        assert "not trusted" in post("localhost").error
        monkeypatch.setattr(http_post, "_tls", lambda: ssl.create_default_context(cafile=pem))
        assert "mismatch" in post("127.0.0.1").error
        assert post("localhost").status_code == 204
    assert [each.headers["host"] for each in receiver.received] == [f"localhost:{receiver.server_port}"]
