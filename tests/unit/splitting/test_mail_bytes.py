"""All of a mail is read, set aside with a reason, or named as unread."""

import base64
import binascii
import random

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, pkcs7
from PIL import Image

from postroom.errors import LimitExceeded, UnreadableDocument
from postroom.formats.readers import attachments, read
from postroom.formats.readers.mail import Mail
from postroom.invoices.einvoice.carried import carried_by
from postroom.splitting.attachments import divide_mail, whole_mail
from tests import samples
from tests.integration.office import invoice, invoice_lines
from tests.packets import zipped
from tests.wrapped_files import (
    Embedded,
    encrypted,
    msg,
    multipart,
    outlook_storage,
    packed_rtf,
    part,
    signed,
    uuencoded,
    winmail,
)

ONE, TWO, THREE = (samples.pdf(invoice_lines(f"HL-100{number}")) for number in (1, 2, 3))
NOTE = part("text/plain", "Please find our invoice attached.")
OTHER = invoice("HL-2002", 300)
ARMOURED = b"-----BEGIN PGP MESSAGE-----\n\nhQEMA1\n-----END PGP MESSAGE-----\n"


def pdf_part(content, name="a.pdf"):
    return part("application/pdf", content, "base64", name)


def beside(*parts, **options):
    return multipart(NOTE, pdf_part(ONE, "one.pdf"), *parts, **options)


def divided(content):
    return divide_mail(content, carried_by)


def documents(content):
    return [piece.content for piece in divided(content).pieces]


INNER = multipart(NOTE, pdf_part(TWO))
WRAPPERS = {
    "base64 mail": lambda file: multipart(
        NOTE, part("message/rfc822", samples.mail(files={"f": file}), "base64")
    ),
    "quoted mail": lambda file: part("message/global", samples.mail(files={"f": file}), "quoted-printable"),
    "uuencoded": lambda file: part("text/plain", b"See below.\n\n" + uuencoded("f", file) + b"Regards"),
    "winmail": lambda file: winmail({"f": file}, "Hello"),
    "mail in winmail": lambda file: winmail({"Fw": {0x3701: Embedded(winmail({"f": file}))}}),
    "msg": lambda file: msg(files={"Fw": outlook_storage("Below", {"f": file})}),
    "signed": lambda file: samples.mail(files={"f.p7m": signed(file)}),
}


@pytest.mark.parametrize("outer", WRAPPERS)
def test_wrappers_open_inside_each_other_and_inside_a_zip(outer):
    for inner in WRAPPERS.values():
        content = WRAPPERS[outer](inner(ONE))
        assert [file for _, file in attachments(content)] == [ONE] and divided(content).unread == []

        [piece] = documents(WRAPPERS[outer](zipped({"f": inner(ONE)})))
        assert [file for _, file in attachments(piece)] == [ONE]


FOUND = {
    "a mail wrongly labelled base64": beside(part("message/rfc822", INNER, "BASE64")),
    "a mail in base64 with no label": beside(part("message/rfc822", b"\n" + base64.encodebytes(INNER))),
    "a file labelled as a mail": beside(part("message/rfc822", TWO, "base64")),
    "a file labelled as text": beside(part("text/plain", TWO, "base64")),
    "a file labelled as a signature": beside(part("application/pkcs7-signature", TWO, "base64")),
    "a file labelled as a report": beside(part("message/delivery-status", TWO, "base64")),
    "an unknown kind of message": beside(part("message/x-other", INNER)),
    "a uuencoded part": beside(part("application/pdf", uuencoded("a.pdf", TWO), "x-uuencode", "a.pdf")),
    "a uuencoded file": beside(part("text/plain", uuencoded("a.pdf", TWO), name="a.uue")),
    "uuencoding without its spaces": beside(
        part(
            "text/plain",
            b"\r\n".join(x.rstrip() for x in uuencoded("a", TWO).replace(b"`", b" ").split(b"\n")),
        )
    ),
    "begin-base64": beside(part("text/plain", b"begin-base64 644 a\n" + base64.encodebytes(TWO) + b"====\n")),
    "base64 padded on each line": beside(
        part(
            "a/b",
            b"".join(binascii.b2a_base64(TWO[at : at + 50]) for at in range(0, len(TWO), 50)),
            "Base64 ",
        )
    ),
    "base64 with a list's footer": beside(pdf_part(TWO) + b"\n-- \nSent by the list."),
    "before the first part": beside(before=uuencoded("a.pdf", TWO)),
    "after the last part": beside(after=INNER),
    "in the text that is not shown": beside(
        multipart(part("text/plain", uuencoded("a", TWO)), part("text/html", "<p>Hi"), kind="alternative")
    ),
    "as an alternative": beside(multipart(pdf_part(TWO), part("text/html", "<p>Hi"), kind="alternative")),
    "in the page": beside(
        part("text/html", b'<a href="data:application/pdf;base64,%s">' % base64.b64encode(TWO))
    ),
}


@pytest.mark.parametrize("where", FOUND)
def test_a_second_invoice_is_found_wherever_it_is(where):
    assert documents(FOUND[where]) == [ONE, TWO]


TEXT_FILE = part("text/plain", OTHER, "base64", "b.txt")
UNREAD = {
    "one piece of a mail": [beside(part('message/partial; id="a"; number=1', INNER[:300]))],
    "only links to it": [
        beside(part("message/external-body; access-type=URL", "Content-Type: application/pdf\n\n")),
        msg(files={"one.pdf": ONE, "b.pdf": None}),
    ],
    "encrypted": [
        beside(encrypted(INNER)),
        beside(part("text/plain", ARMOURED)),
        beside(
            multipart(
                part("application/pgp-encrypted", "Version: 1"), part("a/b", ARMOURED), kind="encrypted"
            )
        ),
    ],
    "encoding that is not read": [
        beside(
            part(
                "application/mac-binhex40", "(This file must be converted with BinHex 4.0)\n:#d&e:", name="b"
            )
        ),
        beside(part("text/plain", b"=ybegin line=128 size=3 name=b.pdf\n\x8f\x90\x91\n=yend size=3")),
        beside(part("text/plain", "H4sI", "x-gzip64")),
    ],
    "damaged": [
        beside(TEXT_FILE[:-90] + TEXT_FILE[-89:]),
        beside(TEXT_FILE[:-90] + b"\0\0\0\0" + TEXT_FILE[-86:]),
        beside(part("text/plain", uuencoded("b.txt", OTHER)[:-80])),
        beside(part("text/html", uuencoded("b.pdf", TWO).replace(b"\n", b"<br>"))),
        winmail({"one.pdf": ONE, "b.txt": OTHER}).replace(b"360.00", b"860.00"),
        winmail({"one.pdf": ONE, "b.txt": OTHER})[:-200],
        winmail({"one.pdf": ONE}) + TWO,
    ],
    "marks between": [beside(INNER.replace(b"; boundary=", b"; x=")), beside(INNER.replace(b'="b', b'="c'))],
    "ends early": [beside(TEXT_FILE)[:-100], beside(pdf_part(TWO))[:-900], beside()[:-15]],
    "do not show this text": [
        beside(after=OTHER),
        beside(multipart(part("text/plain", OTHER), part("text/html", "<p>Hi"), kind="alternative")),
    ],
}


@pytest.mark.parametrize(
    ("reason", "content"),
    [(x, each) for x in UNREAD for each in UNREAD[x]],
    ids=lambda x: x if isinstance(x, str) else "",
)
def test_what_is_not_read_is_named_on_the_mail_or_is_a_part_that_says_why(reason, content):
    for division in (divided(content), whole_mail(content, carried_by)):
        assert not division.pieces and reason in " ".join(division.unread)
    assert [file for _, file in attachments(content)] == [ONE]

    one, three, *unread = documents(samples.mail(files={"inner": content, "three.pdf": THREE}))
    assert (one, three) == (ONE, THREE)
    with pytest.raises(UnreadableDocument, match=reason):
        read(unread[0])


NOISE = base64.encodebytes(random.Random(1).randbytes(900))
LOGO = samples.image(Image.radial_gradient("L"))
SIGNATURE = signed(b"", Encoding.DER, pkcs7.PKCS7Options.DetachedSignature)
HARMLESS = {
    "a signature": beside(part("application/octet-stream", SIGNATURE, "base64", "smime.p7s")),
    "outside the mail's parts": beside(
        before=b"This is a multi-part message.", after=b"Scanned by Guard 7.52"
    ),
    "another rendition": multipart(
        multipart(part("text/plain", invoice("HL-1001")), part("text/html", "<p>Hi"), kind="alternative"),
        pdf_part(ONE),
    ),
    "delivery": beside(part("message/delivery-status", "Reporting-MTA: dns; a.example\n\nAction: delayed\n")),
    "operating system": beside(part("application/applefile", b"\0\5\x16\7" + bytes(30), "base64", "one.pdf")),
    "a logo": beside(part("text/html", b'<img src="data:image/png;base64,%s">' % base64.b64encode(LOGO))),
}


@pytest.mark.parametrize("what", HARMLESS)
def test_what_is_harmless_is_set_aside_with_its_reason(what):
    division = divided(HARMLESS[what])

    assert (division.pieces, division.unread) == ([], [])
    assert [what in " ".join(each) for each in division.aside] == [True]


@pytest.mark.parametrize(
    "content",
    [
        beside()[:-3] + b"\n",
        multipart(multipart(NOTE)[:-15], pdf_part(ONE)),
        beside(part("multipart/alternative", "Only words.")),
        beside(part("text/plain", b"We begin 644 days on.\nMonday\n" + base64.encodebytes(bytes(300)))),
        beside(part("text/plain", b"-----BEGIN CERTIFICATE-----\n%s-----END CERTIFICATE-----" % NOISE)),
        beside(part("text/html", b'<v:shape o:gfxdata="%s">Regards' % NOISE)),
        beside().rstrip(b"-\n").replace(b"=\n", b"\n") + b"--\n",
        beside().replace(b"\n", b" \r\n").replace(b"\n \r", b"\n\r"),
    ],
    ids=[
        "closed as if opened",
        "inner part not closed",
        "no parts",
        "like encodings",
        "key",
        "shape",
        "no padding",
        "spaces",
    ],
)
def test_a_sloppy_mail_that_lacks_nothing_is_not_flagged(content):
    assert divided(content).unread == [] and [file for _, file in attachments(content)] == [ONE]


def as_rtf(text):
    return packed_rtf(b"{\\rtf1 %s}" % text.replace(b"\n", b"\\par "))


def test_each_forwarded_body_that_is_an_invoice_is_a_document_once():
    saved = {f"{number}.msg": msg(None, rtf=as_rtf(invoice(f"HL-100{number}"))) for number in (1, 2)}
    note = "Invoice number: HL-1001\nVAT 20.00\nTotal EUR 120.00"

    texts = [str(read(each)) for each in documents(samples.mail(note, saved))]

    assert [("Ruled" in text, "HL-1001" in text) for text in texts] == [(True, True), (True, False)]


def test_an_invoice_in_the_body_is_told_from_a_note_on_a_scan():
    scan = {"scan.png": samples.image(samples.scan(invoice_lines("HL-1001")))}

    assert len(documents(samples.mail(OTHER.decode(), scan))) == 2
    assert documents(samples.mail(invoice("HL-1001").decode(), scan)) == []


def test_an_invoice_in_the_body_is_taken_apart_from_a_banner():
    banner = base64.b64encode(samples.image(Image.radial_gradient("L").resize((900, 200))))
    page = b'<img src="data:image/png;base64,%s"><pre>%s' % (banner, OTHER)

    division = divided(part("text/html", page))

    assert [piece.suffix for piece in division.pieces] == [".part-body.html"]
    assert [each.reason for each in division.aside] == ["a picture in the mail's body"]


@pytest.mark.parametrize(
    ("body", "count"),
    [
        ("Invoice number: JD-77\nInvoice date: 2 April 2026\nTranslation\nTotal EUR 360.00", 2),
        ("Invoice number: HL-1077\nInvoice date: 2 April 2026\nRent\nTotal EUR 120.00", 2),
        ("Invoice number: 1001\nInvoice date: 14 March 2026\nTotal EUR 120.00", 0),
        ("Invoice number: HL-1001\nTotal EUR 117.60, which is less 2.40", 0),
    ],
)
def test_a_body_with_one_sum_is_another_invoice_unless_it_is_a_note(body, count):
    assert len(documents(samples.mail(body, {"a.txt": invoice("HL-1001")}))) == count


def test_a_banner_with_a_price_is_not_read_with_the_invoice():
    picture = base64.b64encode(samples.image(samples.scan(["Spring offer: copy paper from EUR 4.99"])))
    page = b'<p>Hello</p><img src="data:image/png;base64,%s">' % picture.replace(b"+", b"&#43;")
    assert documents(multipart(part("text/html", page), pdf_part(ONE))) == [ONE]


def test_a_page_that_begins_like_xml_is_the_body():
    mail = Mail(part("text/html", b'<?xml version="1.0" ?><p>Invoice attached.</p><p>Regards</p>'))
    assert (mail.attachments, mail.has_wording) == ([], True)


FILES = {"first.txt": b"Total 4.50 for ink\n" * 6, "second.txt": b"Total 7.25 for pens\n" * 6}
TWO_FILES = multipart(*(part("text/plain", content, "base64", name) for name, content in FILES.items()))
INTACT = {
    "winmail": winmail({"Fw": {0x3701: Embedded(winmail(FILES))}}, properties={0x1009: as_rtf(b"Hello")}),
    "uuencoded": part("text/plain", b"".join(uuencoded(*each) for each in FILES.items())),
    "forwarded": multipart(NOTE, part("message/rfc822", TWO_FILES, "base64")),
    "msg": msg(None, FILES, as_rtf(b"Hello")),
}


def damaged(content, rng):
    at, length = rng.randrange(len(content)), rng.randint(1, 9)
    return rng.choice([content[:at], content[:at] + content[at + length :], None]) or (
        content[:at] + rng.randbytes(length) + content[at + length :]
    )


@pytest.mark.parametrize("kind", INTACT)
def test_damage_never_crashes_and_never_loses_a_file_without_a_word(kind):
    rng, intact = random.Random(11), INTACT[kind]
    # Without its first bytes a file is another format, and uuencoding has no mark of how much is to follow.
    start = {"winmail": 60, "msg": 8}.get(kind) or intact.index(b"\n\n") + 3

    for _ in range(250):
        content = intact[:start] + damaged(intact[start:], rng)
        try:
            mail, text = Mail(content), read(content)
        except (UnreadableDocument, LimitExceeded):
            continue
        is_cut_between = kind == "uuencoded" and intact.startswith(content)
        is_read = len(mail.attachments) >= 2 or ("for ink" in str(text) and "for pens" in str(text))
        assert is_read or text.warnings or is_cut_between, content
        if kind == "winmail":  # only it has checksums
            assert {file.content for file in mail.attachments} <= set(FILES.values())


def test_parts_are_counted_whatever_they_declare():
    for content in (multipart(*[b"\nInk"] * 501), part("text/plain", uuencoded("a", b"Ink") * 501)):
        with pytest.raises(LimitExceeded, match="parts in a mail"):
            read(content)


def test_damaged_rtf_never_crashes():
    rng = random.Random(5)
    rtf = (
        rb"\fromhtml0{\colortbl;\red9\green9\blue9;}{\fonttbl{\f1\fcharset128 B;}}\cf1\f1\'89\'7e\uc2\u8364??"
    )
    rtf += rb"{\pict\pngblip\bin2 ab}{\*\objdata 0}\trowd\intbl a\cell{\v b}\nestcell\row{\*\htmltag <p>}\ansicpg932 "

    for _ in range(300):
        pieces = [rtf[(at := rng.randrange(len(rtf))) : at + rng.randrange(60)] for _ in range(8)]
        content = winmail(
            properties={0x1009: packed_rtf(b"{\\rtf1 Kept\\par " + b"".join(pieces).ljust(2000))}
        )
        assert "Kept" in str(read(content))
