"""Size limits on the files that Postroom reads. Each is checked before the work that it guards."""

from typing import NamedTuple

from postroom.errors import LimitExceeded


class Limit(NamedTuple):
    most: int
    of: str
    remedy: str = "Split it into smaller files."

    def check(self, count: int) -> None:
        if count > self.most:
            raise LimitExceeded(f"The file is over the limit of {self.most:,} {self.of}. {self.remedy}")


BYTES = Limit(100_000_000, "bytes")
TEXT_BYTES = Limit(20_000_000, "bytes for a text, CSV, HTML or Markdown file")
PAGES = Limit(2_000, "pages")
OCR_PAGES = Limit(200, "pages that need OCR")
PIXELS = Limit(70_000_000, "pixels in an image", "Save it at a lower resolution.")
ROWS = Limit(200_000, "rows or lines")
CELLS = Limit(2_000_000, "cells")
UNZIPPED_BYTES = Limit(150_000_000, "bytes when unzipped")
PDF_STREAM_BYTES = Limit(50_000_000, "bytes for one unzipped part of a PDF")
ARCHIVE_MEMBERS = Limit(20_000, "parts in an Office file")
XML_TAGS = Limit(2_000_000, "XML or HTML tags")
XML_DEPTH = Limit(200, "levels of XML or HTML nesting", "Save it again with a flatter structure.")
MAIL_DEPTH = Limit(20, "levels of mail nesting", "Upload the attachments on their own.")
SIGNATURES = Limit(10, "signatures around one file", "Upload the document that they sign.")
PARTS = Limit(500, "documents")
ZIP_DEPTH = Limit(5, "levels of ZIP files and mails inside each other", "Unpack it, and upload the files.")
MAIL_PARTS = Limit(500, "parts in a mail", "Upload the attachments on their own.")
TNEF_VALUES = Limit(200_000, "values in a winmail.dat", "Upload the attachments on their own.")
# Unpacked, it is at most eight times as long.
PACKED_RTF_BYTES = Limit(1_000_000, "bytes for a mail's compressed RTF", "Save it as a PDF.")
RTF_CODES = Limit(500_000, "codes in a mail's RTF", "Save it as a PDF.")
STATEMENT_ENTRIES = Limit(100_000, "entries in bank statements", "Export a shorter period.")
MT940_FIELDS = Limit(2_000_000, "fields in an MT940 file", "Export a shorter period.")
