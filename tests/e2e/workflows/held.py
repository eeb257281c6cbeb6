"""A workflow whose step waits until a test lets it go. The emulator's workers share the test's disk."""

import os
import time
from pathlib import Path
from typing import Literal

from postroom.engine import File, Module, Output, RuntimeContext, Workflow, WorkflowContext


class Hold(Module):
    kind: Literal["hold"] = "hold"
    gate: str = ""

    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> Output:
        Path(self.gate, f"worker-{os.getpid()}").touch()
        deadline = time.monotonic() + 240
        while not Path(self.gate, "open").exists() and time.monotonic() < deadline:
            time.sleep(0.05)
        return Output(suffix=".held", content=ctx.files.read(file), media_type="text/plain")


class Stamp(Module):
    kind: Literal["stamp"] = "stamp"

    initial = True

    def run(self, ctx: RuntimeContext, file: File) -> Output:
        return Output(suffix=".stamped", content=b"stamped", media_type="text/plain")


class Held(Workflow):
    hold: Hold = Hold()
    stamp: Stamp = Stamp()

    async def run(self, ctx: WorkflowContext) -> None:
        await ctx.call(self.hold)
        await ctx.call(self.stamp, name="first_shape")
