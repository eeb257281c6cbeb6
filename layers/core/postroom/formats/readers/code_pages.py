"""Windows' code pages, by which Outlook says how its text is encoded."""

import codecs
from contextlib import suppress
from functools import lru_cache

from oxmsg.domain.encodings import encoding_from_codepage
from oxmsg.domain.model import UnrecognizedCodePageError, UnsupportedEncodingError


@lru_cache(maxsize=64)
def codec_of(code_page: int) -> str:
    with suppress(LookupError):  # where Python has both, this one has Microsoft's additions
        return codecs.lookup(f"cp{code_page}").name
    with suppress(LookupError, UnrecognizedCodePageError, UnsupportedEncodingError):
        return codecs.lookup(encoding_from_codepage(code_page)).name
    return "cp1252"
