"""A document's text without the pages that only travel with it."""

from collections.abc import Collection
from dataclasses import replace

from postroom.formats.text import PageInfo, Text


def without_pages(text: Text, numbers: Collection[int]) -> Text:
    """The text with those pages made blank, so that the others keep their numbers."""
    units = (unit for unit in text.units if unit.page not in numbers)
    return replace(
        text,
        units=tuple(replace(unit, id=index) for index, unit in enumerate(units)),
        # A model is shown a picture of each page that was read by OCR.
        pages=tuple(replace(page, ocr=False) if page.number in numbers else page for page in text.pages),
    )


def only_page(text: Text, page: PageInfo) -> Text:
    """One page, as if it were the whole file."""
    units = (unit for unit in text.units if unit.page == page.number)
    return replace(
        text,
        units=tuple(replace(unit, id=index, page=1) for index, unit in enumerate(units)),
        pages=(replace(page, number=1),),
    )
