"""Bytes of a mail that cannot be read, and how they travel on with the reason."""

from email.message import Message
from email.mime.application import MIMEApplication
from enum import Enum
from typing import NamedTuple

# It holds a fault's name and no words, so a sender who forges it gains only a flag.
_HEADER = "X-Postroom-Unread"


class Fault(Enum):
    CUT_SHORT = "The mail ends early, so some of it may be missing. Ask for it again."
    DAMAGED = "It is damaged or incomplete. Ask for it again."
    ENCODING = "It has an encoding that is not read, such as BinHex or yEnc. Save it from a mail program."
    ENCRYPTED = "It is encrypted. Open the mail, and upload its attachments instead."
    FRAGMENT = "It is one piece of a mail that was sent in several. Join them in a mail program."
    LINK = "The mail only links to it. Download it, and upload it."
    OBJECT = "It is another program's object. Open it in Outlook, and save it as a PDF."
    TOO_LARGE = "It is formatted text that is over the limit. Save the mail as a PDF."
    UNDIVIDED = "The marks between the mail's parts are missing. Ask for it again."
    UNSHOWN = "Mail programs do not show this text, and it looks like another invoice. Ask the sender."


class Unread(NamedTuple):
    name: str  # empty if it is no attachment
    content: bytes
    fault: Fault

    @property
    def message(self) -> str:
        return not_read(self.name, self.fault.value)

    def as_part(self) -> Message:
        """A MIME part, and so a mail of its own, in which `fault_of` finds the fault again."""
        part = file_part(self.name, self.content)
        part[_HEADER] = self.fault.name
        return part


def fault_of(part: Message) -> Fault | None:
    return Fault.__members__.get(str(part.get(_HEADER)))


def not_read(name: str, why: str) -> str:
    return f"{f'The attachment {name}' if name else 'A part of the mail'} was not read. {why}"


def file_part(name: str, content: bytes) -> Message:
    part = MIMEApplication(content)
    part.add_header("Content-Disposition", "attachment", filename=on_one_line(name)[:255])
    return part


def on_one_line(value: str) -> str:
    return " ".join("".join(char for char in value[:4000] if char.isprintable() or char.isspace()).split())
