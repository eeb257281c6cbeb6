"""`ingest`: a document becomes a tree of sections and chunks, or of sheets and records."""

from postroom.engine import Workflow, WorkflowContext
from postroom.workflows.ingest.facts import ExtractFacts
from postroom.workflows.ingest.sheets import ListSheets, ProfileSheet, SheetRecords
from postroom.workflows.ingest.structure import Structure
from postroom.workflows.reading import ReadText


class Ingest(Workflow):
    """Turns a document into sections and chunks, or a workbook into sheets and records."""

    text: ReadText = ReadText()
    structure: Structure = Structure()
    sheets: ListSheets = ListSheets()
    sheet_profile: ProfileSheet = ProfileSheet()
    sheet_records: SheetRecords = SheetRecords()
    facts: ExtractFacts = ExtractFacts()

    async def run(self, ctx: WorkflowContext) -> None:
        text = await ctx.call(self.text, forbids=["has_sheets"])
        declared = await ctx.call(self.structure, text, name="structure_declared", requires=["has_headings"])
        inferred = await ctx.call(self.structure, text, name="structure_inferred", forbids=["has_headings"])
        sheets = await ctx.call(self.sheets, requires=["has_sheets"])
        await ctx.map(self.sheet_profile, sheets)
        await ctx.map(self.sheet_records, sheets)
        await ctx.map(
            self.facts,
            [declared, inferred],
            requires=["options.facts.enabled"],
            forbids=["char_count < options.facts.min_characters"],
        )


class IngestWithFacts(Ingest):
    """Ingests a document, and has the model list the facts that each chunk states."""

    facts: ExtractFacts = ExtractFacts(enabled=True)
