"""Cutting text into the words that an index holds. It is done here, so that every index finds the same."""

import re
import unicodedata

LONGEST_WORD = 64
GRAM = 3

# Written without spaces, so each character is a word: Thai, kana, Chinese characters and Hangul.
_UNSPACED = "\u0e01-\u0e4e\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3\U00020000-\U0002ffff"
_WORD = re.compile(rf"[^\W\d_{_UNSPACED}]+|\d+(?:[.,'’]\d+)*|[{_UNSPACED}]")
_ACCENTS = re.compile("[\u0300-\u036f\u00ad\u200b-\u200f\u2060\ufe0f\ufeff]")
_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_LETTER = re.compile(f"[{''.join(_LETTERS)}]")
_UMLAUTS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue"})
_GROUPED = re.compile(
    r"([1-9]\d{0,2}([.,'’])\d{3}(?:\2\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3})(?:(?!\2)[.,](\d+))?",
)
_DECIMAL = re.compile(r"(\d+)[.,](\d+)")
_SPACED_AMOUNT = re.compile(r"(?<![\d.,])[1-9]\d{0,2}(?: \d{3})+(?:[.,]\d\d)?(?!\d)")
_SPACED_IBAN = re.compile(r"\b([a-z]{2}\d\d(?: [a-z\d]{4}\b){2,7})( [a-z\d]{1,3}\b)?")
_CODE = re.compile(r"(?<![a-z\d])[a-z\d]+(?:[-/._][a-z\d]+)*")
_PUNCTUATION = re.compile(r"[\s\x00-/:-@\[-`{-\x7f\u2010-\u2027\u3001-\u3003\u3008-\u3011\u30fb]+")


def fold(text: str) -> str:
    """The text without case, accents or width. Line breaks are kept, so lines can be counted in it."""
    if text.isascii():
        return text.lower()
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", _LETTER.sub(lambda found: _LETTERS[found[0]], plain))


def spelled_out(text: str) -> str:
    """As `fold`, but März gives maerz."""
    return fold(unicodedata.normalize("NFC", text).lower().translate(_UMLAUTS))


def name_forms(text: str) -> list[str]:
    """Its `name_form`, and if it has umlauts, that of its other spelling."""
    return list(dict.fromkeys(name_form(spell(text)) for spell in (fold, spelled_out)))


def words(folded: str) -> list[str]:
    """Splits folded text into words. An amount is one word however printed: 1.234,50 and 1,234.5 are 1234.5."""
    found: list[str] = []
    for word in _WORD.findall(folded):
        if word.isalnum() or len(word) == 1:
            found.append(word[:LONGEST_WORD])
        else:
            found += (part[:LONGEST_WORD] for part in _number(word))
    return found


def _number(printed: str) -> list[str]:
    if grouped := _GROUPED.fullmatch(printed):
        whole, fraction = re.sub(r"\D", "", grouped[1]), grouped[3] or ""
    elif decimal := _DECIMAL.fullmatch(printed):
        whole, fraction = decimal.groups()
    else:
        return re.split(r"\D", printed)
    return [f"{whole}.{fraction}".rstrip("0").rstrip(".")]


def closed_up(folded: str) -> set[str]:
    """Codes and amounts as one word: RE-2026/17 as re202617, and 1 234,50 as 1234.5."""
    digits = "\n".join(line for line in folded.split("\n") if re.search(r"\d", line))
    amounts = {words(each.replace(" ", ""))[0] for each in _SPACED_AMOUNT.findall(digits)}
    codes = (code for code in _CODE.findall(digits) if not code.isalpha() and len(words(code)) > 1)
    # What follows an IBAN's last full group may be its end, or the next word.
    ibans = {
        (head + end).replace(" ", "") for head, tail in _SPACED_IBAN.findall(digits) for end in ("", tail)
    }
    return amounts | ibans | {re.sub(r"[-/._]", "", code)[:LONGEST_WORD] for code in codes}


def name_form(folded: str) -> str:
    """The name with each run of punctuation and spaces as one `_`, so that all of it matches alike."""
    return _PUNCTUATION.sub("_", folded).strip("_")


def grams(name: str) -> list[str]:
    """The name's trigrams, one at each position, so that a run of them finds any part of the name."""
    return [name[start : start + GRAM] for start in range(len(name))]
