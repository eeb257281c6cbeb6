"""The main job: a document becomes data, a filled form and its translations."""

from postroom.engine import Workflow, WorkflowContext
from postroom.workflows.reading import ReadText


class ProcessUpload(Workflow):
    """Extracts a document's fields, fills a form with them and translates it."""

    text: ReadText = ReadText()

    async def run(self, ctx: WorkflowContext) -> None:
        await ctx.call(self.text)
