"""Files that only wrap another: a signed `.p7m`, and Outlook's ways of saving and sending a mail."""

import base64
import re

from postroom.errors import UnreadableDocument
from postroom.formats import limits
from postroom.formats.media_types import sniff


def unwrapped(content: bytes) -> bytes:
    """What a `.p7m` signs, a `.msg` or `winmail.dat` as an ordinary mail, and any other file as it is."""
    limits.BYTES.check(len(content))
    signatures = 0
    while (format := sniff(content)) == "p7m":
        signatures += 1
        limits.SIGNATURES.check(signatures)
        content = _signed_content(content)
    if format == "msg":
        from postroom.formats.readers import outlook

        return outlook.as_eml(content)
    if format == "tnef":
        from postroom.formats.readers import tnef

        return tnef.as_eml(content)
    return content


def _signed_content(content: bytes) -> bytes:
    """The file inside a `.p7m`. The signature is not verified."""
    from asn1crypto.cms import ContentInfo

    try:
        if not content.startswith(b"\x30"):
            content = base64.b64decode(re.sub(rb"-----[A-Z\d ]+-----", b"", content))
        signed: bytes | None = ContentInfo.load(content)["content"]["encap_content_info"]["content"].native
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise UnreadableDocument("The signed file is damaged or incomplete. Download it again.") from error
    if not isinstance(signed, bytes):
        raise UnreadableDocument("The file is only a signature. Upload the document that it signs.")
    return signed
