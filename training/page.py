"""A page on which the generator sets text, read into rows as a PDF's words are."""

from collections.abc import Sequence
from random import Random

from postroom.formats.readers.reading_order import arrange
from postroom.formats.readers.text_builder import Draft
from postroom.formats.text import Text, Word

WIDTH, HEIGHT = 595, 842


def _scanned(word: Word, random: Random) -> Word:
    if not word.text.isalpha() or random.random() > 0.04:
        return word._replace(confidence=1 - random.random() ** 8 / 5 - 0.001)
    at = random.randrange(len(word.text))
    return word._replace(text=word.text[:at] + random.choice("lieonrc") + word.text[at + 1 :], confidence=0.6)


class Page:
    def __init__(self, size: float, leading: float, width: float = WIDTH) -> None:
        self.size, self.pitch, self.width = size, size * leading, width
        self.words: list[Word] = []

    def put(self, x: float, y: float, text: str, scale: float = 1, align: float = 0) -> float:
        """Returns the top of the next line. `align` is 0 for left, 0.5 for centred and 1 for right."""
        size = self.size * scale
        letter = 0.48 * size
        x -= align * letter * len(text)
        for word in text.split():
            self.words.append(Word(word, x, y, x + letter * len(word), y + size * 1.1))
            x += letter * len(word) + 0.28 * size
        return y + self.pitch * scale

    def block(self, x: float, y: float, lines: Sequence[str], scale: float = 1, align: float = 0) -> float:
        for line in lines:
            y = self.put(x, y, line, scale, align)
        return y

    def text(self, scanner: Random | None = None, *, boxes: bool = True) -> Text:
        """A scanner's chance spoils some letters. With no boxes, it is plain text whose columns are kept by spaces."""
        words = [_scanned(word, scanner) for word in self.words] if scanner else self.words
        draft, lines = Draft(), arrange(words)
        if boxes:
            draft.start_page(self.width, HEIGHT, ocr=bool(scanner))
            draft.add_lines(lines)
            return draft.finish("pdf")
        for line in lines:
            row, right = "", -99.0
            for word in line:
                is_near = word.left - right < word.bottom - word.top
                row = f"{row} " if is_near else f"{row}  ".ljust(int(word.left / (0.4 * self.size)))
                row, right = row + word.text, word.right
            draft.add(row)
        return draft.finish("text")
