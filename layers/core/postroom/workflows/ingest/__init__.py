"""`ingest`: a document becomes a tree of sections and chunks, or of sheets and records."""

from postroom.engine import Workflow, WorkflowContext
from postroom.workflows.ingest.embeddings import Embed
from postroom.workflows.ingest.facts import ExtractFacts
from postroom.workflows.ingest.pictures import Pictures
from postroom.workflows.ingest.sheets import ListSheets, ProfileSheet, SheetRecords
from postroom.workflows.ingest.structure import Structure
from postroom.workflows.ingest.tables import Tables
from postroom.workflows.ingest.turns import Conversation
from postroom.workflows.reading import ReadText


class Ingest(Workflow):
    """Turns a document into sections, chunks, turns, tables and pictures, or a workbook into sheets and records."""

    text: ReadText = ReadText()
    structure: Structure = Structure()
    conversation: Conversation = Conversation()
    tables: Tables = Tables()
    pictures: Pictures = Pictures()
    sheets: ListSheets = ListSheets()
    sheet_profile: ProfileSheet = ProfileSheet()
    sheet_records: SheetRecords = SheetRecords()
    facts: ExtractFacts = ExtractFacts()
    embed: Embed = Embed()

    async def run(self, ctx: WorkflowContext) -> None:
        text = await ctx.call(self.text, forbids=["has_sheets"])
        declared = await ctx.call(
            self.structure,
            text,
            name="structure_declared",
            requires=["has_headings"],
            forbids=["is_conversation"],
        )
        inferred = await ctx.call(
            self.structure, text, name="structure_inferred", forbids=["has_headings", "is_conversation"]
        )
        turns = await ctx.call(self.conversation, text, requires=["is_conversation"])
        tables = await ctx.call(self.tables, text, forbids=["has_tables = false"])
        pictures = await ctx.call(self.pictures, requires=["has_pictures"], forbids=["is_scanned"])
        sheets = await ctx.call(self.sheets, requires=["has_sheets"])
        await ctx.map(self.sheet_profile, sheets)
        rows = await ctx.map(self.sheet_records, sheets)
        await ctx.map(
            self.facts,
            [declared, inferred, turns],
            requires=["options.facts.enabled"],
            forbids=["char_count < options.facts.min_characters"],
        )
        leaves = [declared, inferred, turns, tables, pictures, rows]
        await ctx.map(self.embed, leaves, requires=["has_embedder", "options.embed.enabled"])


class IngestWithFacts(Ingest):
    """Ingests a document, and has the model list the facts that each chunk states."""

    facts: ExtractFacts = ExtractFacts(enabled=True)
