import random
from contextlib import suppress

import pytest
from PIL import Image

from postroom.errors import LimitExceeded, UnreadableDocument
from postroom.formats.readers import probe, read
from tests import samples
from tests.oversized import OVERSIZED

COMPOUND_FILE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(500)


def halved(content):
    return content[: len(content) // 2]


@pytest.mark.parametrize(
    ("cause", "build"),
    [
        ("empty", lambda: b""),
        ("empty", lambda: b"\xef\xbb\xbf \r\n"),
        ("empty", lambda: samples.pdf([])),
        ("empty", lambda: samples.docx([])),
        ("empty", lambda: samples.xlsx(Sheet=[])),
        ("password-protected", lambda: samples.pdf(encrypt="secret")),
        ("password-protected", lambda: COMPOUND_FILE + "EncryptedPackage".encode("utf-16-le")),
        ("old Office formats", lambda: COMPOUND_FILE),
        ("damaged", lambda: b"%PDF-1.7\nnothing more"),
        ("damaged", lambda: halved(samples.pdf())),
        ("damaged", lambda: halved(samples.docx())),
        ("damaged", lambda: halved(samples.image(Image.linear_gradient("L")))),
        ("damaged", lambda: halved(samples.image(Image.linear_gradient("L"), format="JPEG"))),
        ("damaged", lambda: b"<order><total>94.50</total>"),
        ("unknown", lambda: random.Random(1).randbytes(2000)),
        ("damaged", lambda: b"\0\0\0\x18ftypheic"),
        ("video", lambda: b"\0\0\0\x18ftypmp42"),
    ],
)
def test_an_unreadable_file_is_refused_by_its_cause(cause, build):
    for function in (read, probe):
        with pytest.raises(UnreadableDocument, match=cause):
            function(build())


@pytest.mark.parametrize("name", OVERSIZED)
def test_a_file_past_a_limit_is_refused_with_that_limit(name):
    limit, build = OVERSIZED[name]
    content = build()

    for function in (read, probe):
        with pytest.raises(LimitExceeded, match=f"{limit.most:,} {limit.of}"):
            function(content)


def test_xml_entities_are_refused_rather_than_resolved(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("not for the reader")
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))

    for doctype in (
        f'[<!ENTITY e9 SYSTEM "{secret.as_uri()}">]',
        f'[<!ENTITY e0 "ha">{laughs}]',
        f'SYSTEM "{secret.as_uri()}"',
    ):
        with pytest.raises(UnreadableDocument, match="entities"):
            read(f"<!DOCTYPE r {doctype}><r>&e9;</r>".encode())


@pytest.mark.parametrize(
    "build",
    [
        lambda: samples.pdf(pageCompression=0),
        lambda: samples.xlsx(Goods=[["Ink", 8.25]]),
        lambda: samples.mail(files={"a.txt": b"Ink"}, html="<p>Ink</p>"),
        lambda: samples.image(Image.linear_gradient("L").resize((8, 8)), format="TIFF"),
        lambda: b'<?xml version="1.0" encoding="UTF-8"?><order id="1"><total>94.50</total></order>',
        lambda: b'item,price\n"Ink",8.25\nPads,4.50\n',
    ],
)
def test_a_corrupted_file_is_measured_or_refused_but_never_crashes(build):
    rng, content = random.Random(7), build()

    for _ in range(60):
        corrupted = bytearray(content)
        for _ in range(2):
            corrupted[rng.randrange(len(corrupted))] = rng.randrange(256)
        with suppress(UnreadableDocument, LimitExceeded):
            assert probe(bytes(corrupted)).byte_count == len(content)
