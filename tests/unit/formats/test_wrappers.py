import base64
import io
import random
from contextlib import suppress
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from PIL import Image

from postroom.errors import LimitExceeded, UnreadableDocument
from postroom.formats.media_types import media_type_of
from postroom.formats.readers import attachments, einvoice_xml, page_image, probe, read, unwrapped
from tests import samples
from tests.unit.extraction.invoices import ubl
from tests.wrapped_files import encrypted, msg, outlook_storage, signed

PDF = samples.pdf()
ENTITY = b"Content-Type: multipart" + samples.mail(files={"a.pdf": PDF}).split(b"Content-Type: multipart")[1]


def opaque_mail():
    head = b"From: a@harbour-lane.example\nSubject: Invoice\nContent-Transfer-Encoding: base64\n"
    kind = b'Content-Type: application/pkcs7-mime; smime-type=signed-data; name="smime.p7m"\n\n'
    return head + kind + base64.encodebytes(signed(ENTITY))


MAILS = {
    "Outlook": lambda: msg(files={"a.pdf": PDF}),
    "forwarded in Outlook": lambda: msg(files={"Fw": outlook_storage("Below", {"a.pdf": PDF})}),
    "Outlook's, attached": lambda: samples.mail(files={"saved.msg": msg(files={"a.pdf": PDF})}),
    "signed, opaque": opaque_mail,
    "signed, clear": lambda: signed(ENTITY, Encoding.SMIME, pkcs7.PKCS7Options.DetachedSignature),
    "signed, in Outlook": lambda: msg(files={"smime.p7m": signed(ENTITY)}),
    "with a signed file": lambda: samples.mail(files={"a.pdf.p7m": signed(PDF)}),
}


@pytest.mark.parametrize("kind", MAILS)
def test_a_mail_gives_its_attachment_however_it_was_saved_or_signed(kind):
    content = MAILS[kind]()

    assert attachments(content) == [("a.pdf", PDF)]
    assert "Total\t94.50" in str(read(content))
    assert (probe(content).format, probe(content).byte_count) == ("eml", len(content))
    assert page_image(content, 1) == page_image(PDF, 1)


def test_an_outlook_mail_keeps_its_wording_and_names_what_it_only_links_to():
    content = msg("Grüße", {"linked.pdf": b""})
    text = read(content)

    assert str(text) == "From: <accounts@harbour-lane.example>\nSubject: Invoice for März\nGrüße"
    assert "linked.pdf was not read" in text.warnings[0]
    assert media_type_of(content) == "application/vnd.ms-outlook"
    assert unwrapped(content) == unwrapped(content)


def test_a_signed_file_is_read_as_what_it_signs():
    once = signed(ubl())

    for content in (once, signed(once), base64.encodebytes(once), signed(ubl(), Encoding.PEM)):
        assert einvoice_xml(content) == ubl()
        assert read(content) == read(ubl())


@pytest.mark.parametrize(
    ("cause", "build"),
    [
        ("encrypted", lambda: encrypted(ENTITY)),
        ("only a signature", lambda: signed(PDF, Encoding.DER, pkcs7.PKCS7Options.DetachedSignature)),
        ("damaged", lambda: signed(PDF)[:900]),
    ],
)
def test_a_wrapper_that_cannot_be_opened_says_why(cause, build):
    with pytest.raises(UnreadableDocument, match=cause):
        read(build())


@pytest.mark.parametrize("build", [lambda: msg(files={"a.txt": b"Ink"}), lambda: signed(b"Ink")[:2000]])
def test_a_corrupted_wrapper_never_crashes(build):
    rng, content = random.Random(3), build()

    for _ in range(80):
        corrupted = bytearray(content)
        for _ in range(6):
            corrupted[rng.randrange(len(corrupted))] = rng.randrange(256)
        with suppress(UnreadableDocument, LimitExceeded):
            assert read(bytes(corrupted)).units


def test_a_heic_photo_is_turned_upright_and_read():
    content = Path(__file__).with_name("photo.heic").read_bytes()
    width, height = Image.open(io.BytesIO(page_image(content, 1).content)).size

    assert width > 3 * height
    assert "94.50" in str(read(content))
