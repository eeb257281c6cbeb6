from email import message_from_bytes, policy

import pytest
from PIL import Image

from postroom.errors import UnreadableDocument
from postroom.formats.readers import attachments, einvoice_xml, page_image, probe, read
from tests import samples


def ubl(number="HL-1", kind="Invoice"):
    return f'<{kind} xmlns="urn:oasis:names:specification:ubl:schema:xsd:{kind}-2"><ID>{number}</ID></{kind}>'.encode()


def hybrid(xml):
    return samples.with_attachments(samples.pdf(), {"notes.xml": b"<notes><a/></notes>", "any name": xml})


def test_a_mail_gives_its_wording_then_its_attachments_with_pages_numbered_on():
    files = {"a.pdf": samples.pdf(["One"], ["Two"]), "b.txt": b"Three", "c.pdf": samples.pdf(["Four"])}
    content = samples.mail("Hello", files)
    text = read(content)

    assert [(unit.page, unit.text) for unit in text.units[2:]] == [
        (None, "Subject: Invoice for März"),
        (None, "Hello"),
        (None, "Attachment: a.pdf"),
        (1, "One"),
        (2, "Two"),
        (None, "Attachment: b.txt"),
        (None, "Three"),
        (None, "Attachment: c.pdf"),
        (3, "Four"),
    ]
    assert text.units[-1].words
    assert attachments(content) == list(files.items())
    assert page_image(content, 3) == page_image(files["c.pdf"], 1)
    assert page_image(content, 4) is None


def test_the_html_body_is_read_in_place_of_the_plain_one():
    text = str(read(samples.mail("Open this in a browser", html="<table><tr><td>Total<td>94.50</table>")))

    assert text.endswith("März\nTotal\t94.50")


def test_an_unreadable_attachment_is_a_warning_and_a_logo_is_passed_over():
    message = message_from_bytes(samples.mail(files={"x.bin": bytes(range(9))}), policy=policy.default)
    message.add_attachment(samples.image(Image.new("L", (90, 30))), "image", "png", cid="<logo>")

    [warning] = read(message.as_bytes()).warnings

    assert "x.bin was not read" in warning
    assert probe(message.as_bytes()).is_scanned is False


def test_a_forwarded_mail_is_read_with_its_attachments():
    inner = samples.mail(files={"invoice.pdf": samples.pdf()})
    outer = message_from_bytes(samples.mail("See below"), policy=policy.default)
    outer.add_attachment(message_from_bytes(inner, policy=policy.default))

    for content in (outer.as_bytes(), samples.mail(files={"forwarded.eml": inner})):
        assert "Total\t94.50" in str(read(content))


@pytest.mark.parametrize(
    "xml",
    [
        ubl(),
        ubl(kind="CreditNote"),
        b'<CrossIndustryInvoice xmlns="urn:un:unece:uncefact:data:standard:CrossIndustryInvoice:100"/>',
        b'<CrossIndustryDocument xmlns="urn:ferd:CrossIndustryDocument:invoice:1p0"/>',
    ],
)
def test_an_einvoice_is_found_wherever_it_travels(xml):
    envelope = (
        b"<StandardBusinessDocument><StandardBusinessDocumentHeader/>%s</StandardBusinessDocument>" % xml
    )

    for content in (
        xml,
        envelope,
        hybrid(xml),
        samples.mail(files={"a": xml}),
        samples.mail(files={"a": hybrid(xml)}),
    ):
        assert einvoice_xml(content) == xml
        assert probe(content).has_einvoice


def test_other_files_hold_no_einvoice():
    for content in (samples.pdf(), samples.mail(), b"<Invoice><ID>1</ID></Invoice>", b"Invoice"):
        assert einvoice_xml(content) is None


def test_one_invoice_twice_is_one_but_two_are_refused_by_name():
    assert einvoice_xml(samples.mail(files={"a": ubl(), "b": hybrid(ubl() + b"\n")})) == ubl()
    with pytest.raises(UnreadableDocument, match=r"2 e-invoices \(HL-1.*HL-2"):
        einvoice_xml(samples.mail(files={"a": ubl(), "b": hybrid(ubl("HL-2"))}))
