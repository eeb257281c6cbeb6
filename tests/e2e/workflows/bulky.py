"""A workflow whose one result is larger than Step Functions' whole state may be."""

from typing import Literal

from postroom.engine import Entity, File, Module, RuntimeContext, Workflow, WorkflowContext


class Bulk(Entity):
    id_from = ("text",)

    text: str


class Load(Module):
    kind: Literal["bulky_load"] = "bulky_load"

    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> Bulk:
        return Bulk(text=ctx.files.read(file).decode())


class Measure(Module):
    kind: Literal["bulky_measure"] = "bulky_measure"

    terminal = True

    def run(self, ctx: RuntimeContext, bulk: Bulk) -> dict[str, int]:
        return {"characters": len(bulk.text)}


class Bulky(Workflow):
    load: Load = Load()
    measure: Measure = Measure()

    async def run(self, ctx: WorkflowContext) -> None:
        await ctx.call(self.measure, await ctx.call(self.load))
