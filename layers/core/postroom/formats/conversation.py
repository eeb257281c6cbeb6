"""Splits a chat's transcript, or a mail with its quoted thread, into turns by speaker."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from postroom.formats.text import Text
from postroom.patterns import lazy_pattern

_STAMP = r"\d[\d:./,T -]{2,22}\d(?:\s?[AaPp][Mm])?"
_CHAT_LINE = lazy_pattern(
    rf"(?:[\[(]?(?P<when>{_STAMP})[\])]?[\s-]+)?(?P<who>[^\W\d][\w .'’-]{{0,39}}?)"
    rf"(?: ?[\[(](?P<then>{_STAMP})[\])])?:\s+(?P<said>.+)"
)
_WROTE = lazy_pattern(
    r"(?:On|Am|Le|Op|El|Il) (?P<when>.{4,60}\d(?:\s?[AP]M)?(?: Uhr)?),? (?:(?:schrieb|schreef) (?P<first>.{1,200})"
    r"|(?P<last>.{1,200}?) (?:wrote|a écrit|escribió|ha scritto)) ?:"
)
_FROM = lazy_pattern(r"(?:From|Von|Van|De|Da) ?:\s+(.+)")
_SENT = lazy_pattern(r"(?:Date|Sent|Datum|Gesendet|Verzonden|Envoyé) ?:\s+(.+)")
_OTHER_HEADER = lazy_pattern(r"(?:To|Cc|Subject|An|Betreff|Aan|Onderwerp|À|Objet) ?:\s|-{4,}|_{4,}")


@dataclass
class Said:
    speaker: str
    when: str  # as it is written
    lines: list[str] = field(default_factory=list)


def turns_of(text: Text) -> list[Said]:
    """The speakers' turns in order, which hold every line. Empty if the text is no conversation."""
    lines = [unit.text for unit in text.units]
    if text.format == "eml":
        turns = _thread(lines)
        return turns if len(turns) > 1 else []
    return _chat(lines) if text.format in ("text", "markdown", "docx", "html", "csv") else []


def _chat(lines: Sequence[str]) -> list[Said]:
    turns: list[Said] = []
    for line in lines:
        if found := _CHAT_LINE.fullmatch(line):
            turns.append(Said(found["who"], found["when"] or found["then"] or "", [found["said"]]))
        elif turns:
            turns[-1].lines.append(line)
        else:
            turns.append(Said("", "", [line]))
    spoken = [turn for turn in turns if turn.speaker]
    speakers = len({turn.speaker for turn in spoken})
    # A form has labels and colons too, but each label once, and values instead of sentences.
    timed = all(turn.when for turn in spoken)
    talk = len(spoken) > speakers and 2 * sum(len(turn.lines[0].split()) > 3 for turn in spoken) >= len(
        spoken
    )
    return turns if speakers > 1 and 3 * len(spoken) >= len(lines) and (timed or talk) else []


def _thread(lines: Sequence[str]) -> list[Said]:
    turns, in_headers = [Said("", "")], False
    for quoted in lines:
        line = quoted.lstrip("> ")
        if wrote := _WROTE.fullmatch(line):
            turns.append(Said(wrote["first"] or wrote["last"], wrote["when"]))
        elif sender := _FROM.fullmatch(line):
            turns.append(Said(sender[1], ""))
            in_headers = True
        elif in_headers and (sent := _SENT.fullmatch(line)):
            turns[-1].when = sent[1]
        elif line:
            in_headers = in_headers and bool(_OTHER_HEADER.match(line))
            turns[-1].lines.append(line)
    return [turn for turn in turns if turn.lines]
