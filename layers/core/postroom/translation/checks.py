"""Whether a translation can stand in for its segment. The model's, the memory's and a person's are all checked."""

import re
from collections import Counter

from postroom.patterns import lazy_pattern
from postroom.translation.glossary import Glossary
from postroom.translation.protected_values import SEGMENT_TAG, protected_values, without_tags

# A digit or a sign against a protected value would make it another number, and two of them would make one.
_TOUCHING = lazy_pattern(
    r"(?:\d[.,]?|(?:(?<=\s)|^)[-−]|[$€£¥])<x\d+/>|<x\d+/>(?:[.,]?\d|%)|<x\d+/>(?=[.,]?<x)"
)
_FORMATTING = lazy_pattern(r"</?g\d+>")


def fault_in(segment: str, translation: str, glossary: Glossary | None = None) -> str | None:
    """Why the translation cannot be used, or None."""
    words, said = without_tags(segment), without_tags(translation)
    if not said.strip():
        return "the translation is empty"
    if len(words) >= 200 and len(said) < len(words) / 10:
        return "the translation leaves most of the text out"
    if fault := _fault_in_tags(segment, translation):
        return fault
    terms = glossary.terms_in(segment) if glossary else []
    allowed = protected_values(" ".join([words, *(term.target for term in terms)]))
    # A small number may be a word's translation: March is 3月.
    added = {value for value in protected_values(said) - allowed if not re.fullmatch(r"\d{1,2}", value)}
    if added:
        return f"the translation adds {min(added)!r}, which the text does not have"
    if any(said.count(brace) > words.count(brace) for brace in "{}"):
        return "the translation adds a brace"
    if _touching(translation) > _touching(segment):
        return (
            "the translation alters a protected value by writing a digit, a sign or another value against it"
        )
    for term in glossary.missing_from(segment, translation) if glossary else []:
        return f"the glossary has {term.target!r} for {term.source!r}, and the translation does not use it"
    return None


def _touching(segment: str) -> int:
    return len(_TOUCHING.findall(_FORMATTING.sub("", segment)))


def _fault_in_tags(segment: str, translation: str) -> str | None:
    wanted, given = (Counter(tag[0] for tag in SEGMENT_TAG.finditer(text)) for text in (segment, translation))
    if lost := wanted - given:
        return f"the translation loses the protected {', '.join(lost)}"
    if extra := given - wanted:
        return f"the translation adds or repeats {', '.join(extra)}"
    before, after = _places(segment), _places(translation)
    if moved := [tag for tag in before if before[tag] != after.get(tag)]:
        return f"the translation puts {moved[0]} out of its place"
    for name in re.findall(r"<(g\d+)>\s*</\1>", translation):
        if not re.search(rf"<{name}>\s*</{name}>", segment):
            return f"the translation leaves <{name}> empty"
    return None


def _places(segment: str) -> dict[str, tuple[int, tuple[str, ...]]]:
    """For each tag, the boundaries before it and the formatting that must stay around it."""
    places: dict[str, tuple[int, tuple[str, ...]]] = {}
    boundaries, around = 0, list[str]()
    for tag in SEGMENT_TAG.finditer(segment):
        name = tag[1] or tag[2]
        places[tag[0]] = (boundaries, () if name[0] == "x" else tuple(around))
        boundaries += name[0] == "b"
        around = [*around, name] if name[0] == "g" else around[:-1] if name[0] == "/" else around
    return places
