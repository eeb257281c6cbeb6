"""Counts a document's words: postroom run FILE --workflow examples/word_count.py:WordCount"""

from collections import Counter
from typing import Literal

from pydantic import Field

from postroom.engine import Entity, File, Module, Page, RuntimeContext, Workflow, WorkflowContext


class Tally(Entity):
    id_from = ("page",)

    page: int
    counts: dict[str, int]


class ReadPages(Module):
    kind: Literal["read_pages"] = "read_pages"

    initial = True  # it takes the run's source
    max_model_calls = 0

    def run(self, ctx: RuntimeContext, file: File) -> list[Page]:
        return [
            Page(parent_id=file.id, position=number, content=text) for number, text in ctx.pdf.pages(file)
        ]


class CountWords(Module):
    kind: Literal["count_words"] = "count_words"
    min_length: int = Field(default=1, ge=1, description="Shorter words are not counted.")

    max_children = 1
    max_model_calls = 0

    def run(self, ctx: RuntimeContext, page: Page) -> Tally:  # one call for each page
        words = [word for word in page.content.lower().split() if len(word) >= self.min_length]
        return Tally(page=page.position, counts=Counter(words))


class AddUp(Module):
    kind: Literal["add_up"] = "add_up"

    terminal = True  # what it returns is the run's result
    max_model_calls = 0

    def run(self, ctx: RuntimeContext, tallies: list[Tally]) -> dict[str, int]:  # one call for all of them
        counts = sum((Counter(tally.counts) for tally in tallies), Counter())
        lines = "".join(f"{count}\t{word}\n" for word, count in counts.most_common())
        ctx.files.upload(".words.txt", lines.encode(), "text/plain")
        return {"pages": len(tallies), "words": counts.total()}


class WordCount(Workflow):
    """Counts the words of a document."""

    pages: ReadPages = ReadPages()
    count: CountWords = CountWords()
    total: AddUp = AddUp()

    async def run(self, ctx: WorkflowContext) -> None:
        pages = await ctx.call(self.pages, forbids=["page_count > 500"])
        tallies = await ctx.map(self.count, pages)
        await ctx.call(self.total, tallies)


class LongWordCount(WordCount):
    """A preset: the same workflow with another default."""

    count: CountWords = CountWords(min_length=6)
