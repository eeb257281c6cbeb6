import io
import struct

import pytest
from PIL import Image

from postroom.errors import LimitExceeded, UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import media_type_of
from postroom.formats.readers import attachments, read
from tests import samples
from tests.packets import zipped
from tests.wrapped_files import (
    Embedded,
    compound_file,
    msg,
    multipart,
    packed_rtf,
    part,
    tnef_attribute,
    winmail,
)

PDF = samples.pdf()
FONTS = (
    rb"{\rtf1\ansi\ansicpg1252\deff0{\fonttbl{\f0\fcharset0 Arial;}{\f1\fcharset204 A;}{\f2\fcharset128 B;}}"
)


def seen(rtf):
    """The text of a mail with no other body, which is the same in both of Outlook's formats."""
    packed = packed_rtf(FONTS + rtf + b"}")
    text = read(winmail(properties={0x1009: packed}))
    assert str(read(msg(None, rtf=packed))).endswith(f"März\n{text}")
    return text


def test_a_winmail_gives_its_wording_and_each_file_whole_under_its_long_name():
    archive = zipped({"a.txt": b"Ink"})  # it ends in zeros
    files = {"Rechnung für März 2026.pdf": PDF, "more.zip": {0x3701: archive}}
    content = (
        winmail(files, "Grüße", {0x0037: "Invoices", 0x0C1A: "Ann", 0x0C1F: "ann@mill.example"}) + b"\r\n"
    )

    assert attachments(content) == [("Rechnung für März 2026.pdf", PDF), ("more.zip", archive)]
    assert str(read(content)).startswith("From: Ann <ann@mill.example>\nSubject: Invoices\nGrüße\n")
    assert media_type_of(content) == "application/vnd.ms-tnef"


def test_the_text_that_outlook_sends_twice_is_read_once():
    table = "<table><tr><td>Total für Tinte<td>94.50</table>".encode()
    rich = part("application/ms-tnef", winmail(properties={0x1013: table}), "base64", "winmail.dat")

    assert str(read(multipart(part("text/plain", "Total für Tinte 94.50"), rich))) == "Total für Tinte\t94.50"
    assert str(read(multipart(part("text/plain", "See below"), rich))) == "See below\nTotal für Tinte\t94.50"


@pytest.mark.parametrize(
    ("rtf", "text"),
    [
        (rb"Gr\'fc\'dfe {\f1 \'c4\'e0} {\f2 \'89\'7e} \{a\\b\}\par", "Grüße Да 円 {a\\b}"),
        (rb"\u8364?5 {\uc2\u8364\'80?}6 \u-10179?\u-8704?", "€5 €6 😀"),
        (rb"<b> &amp;\line IBAN\tab DE89" + b"\r\n3704", "<b> &amp;\nIBAN\tDE893704"),
        (
            rb"Due\par\trowd\intbl Ink\par blue\cell\cell\tab 4.50\cell\row\pard End",
            "Due\nInk blue\t\t4.50\nEnd",
        ),
        (
            rb"\intbl Ink\nestcell 4.50\nestcell{\*\nesttableprops\trowd\nestrow}{\nonesttables\par}"
            rb"Pen\nestcell 2.00\nestcell{\*\nesttableprops\nestrow}\cell\row",
            "Ink\t4.50\nPen\t2.00",
        ),
        (rb'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt Pay}}{\info{\author Ann}}{\*\x \bin2 }{}', "Pay"),
        (rb"{\shp{\*\shpinst{\sp{\sn a}{\sv 1}}{\shptxt Boxed}}{\shprslt Boxed}}", "Boxed"),
        (rb"HL-2041{\super 1}", "HL-2041"),
        (
            rb"\fromhtml1{\*\htmltag <table><tr><td>}\htmlrtf {\b x\htmlrtf0 Gr\'fc\'dfe\htmlrtf }\htmlrtf0"
            rb"{\*\mhtmltag <td>}{\*\htmltag64 <td>&euro;}\htmlrtf \'80\htmlrtf0 4.50{\*\htmltag </table>}",
            "Grüße\t€4.50",
        ),
        (rb"\fromtext <b>\tab 1\par 2", "<b>\t1\n2"),
    ],
)
def test_an_rtf_body_is_read_as_outlook_shows_it(rtf, text):
    assert (str(found := seen(rtf)), found.warnings) == (text, ())


@pytest.mark.parametrize(
    "unseen", [rb"{\v 99}", rb"\strike 99\strike0 ", rb"{\deleted 99}", rb"\fs2 99\plain ", rb"{\cf1 99}"]
)
def test_hidden_and_struck_rtf_is_left_out_with_a_warning(unseen):
    colours = rb"{\colortbl;\red255\green255\blue255;\red0\green0\blue0;}"
    text = seen(colours + rb"{\cf1\highlight2 Total} " + unseen + b"4.50")

    assert str(text) == "Total 4.50" and "was left out" in text.warnings[0]


def test_a_picture_in_rtf_is_an_attachment_and_what_cannot_be_read_is_named():
    png = samples.image(Image.new("L", (90, 30)))
    rtf = (
        rb"{\rtf1 Hi{\*\shppict{\pict{\*\blipuid 00}\pngblip %s}}{\nonshppict{\pict 00}}}"
        % png.hex().encode()
    )

    assert attachments(msg(None, rtf=packed_rtf(rtf))) == [("attachment-1.bin", png)]
    assert seen(rb"Hi{\pict\wmetafile8\picwgoal900\pichgoal300 0100}").warnings == ()
    for unread in (rb"{\pict\wmetafile8\picwgoal9000\pichgoal9000 0100}", rb"{\object{\*\objdata 0105}}"):
        assert "another program's object" in seen(b"Hi" + unread).warnings[0]


def bitmap():
    Image.new("L", (90, 30)).save(out := io.BytesIO(), "BMP")
    return out.getvalue()


PACKAGED = b"\0\0\0\0\2\0a.pdf\0C:\\a.pdf\0\0\0\3\0\2\0\0\0t\0" + struct.pack("<I", len(PDF)) + PDF + b"more"


@pytest.mark.parametrize(
    ("streams", "files", "warning"),
    [
        ({"CONTENTS": PDF}, [("Object", PDF)], None),
        ({"\x01Ole10Native": PACKAGED}, [("a.pdf", PDF)], None),
        ({"CONTENTS": bitmap()}, None, None),
        ({"Workbook": bytes(64)}, [], "Object was not read. It is another program's object"),
    ],
)
def test_an_embedded_object_gives_its_file_or_is_named(streams, files, warning):
    for content in (
        msg(files={"Object": streams}),
        winmail({"Object": {0x3701: Embedded(compound_file(streams))}}, "Hello"),
    ):
        assert files is None or attachments(content) == files
        assert [warning in each for each in read(content).warnings] == [True] * bool(warning)


def test_a_damaged_or_oversized_rtf_body_gives_way_to_the_plain_one_and_is_named():
    packed = packed_rtf(rb"{\rtf1 Total 4.50}")
    oversized = packed + bytes(limits.PACKED_RTF_BYTES.most)

    for rtf, reason in ((packed[:-3], "damaged"), (oversized, "over the limit")):
        text = read(msg("Plain", rtf=rtf))
        assert str(text).endswith("Plain") and reason in text.warnings[0]
        with pytest.raises(UnreadableDocument, match=reason):
            read(msg(None, rtf=rtf))


def test_a_winmail_past_a_limit_is_refused():
    deep = winmail(body="Ink")
    for _ in range(limits.MAIL_DEPTH.most):
        deep = winmail({"Fw": {0x3701: Embedded(deep)}})
    many = winmail({f"{number}.txt": b"Ink" for number in range(limits.MAIL_PARTS.most + 1)})
    long = winmail() + tnef_attribute(0x8005, b"") * limits.TNEF_VALUES.most

    for content, limit in ((deep, "levels"), (many, "parts"), (long, "values")):
        with pytest.raises(LimitExceeded, match=limit):
            read(content)
