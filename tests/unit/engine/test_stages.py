"""Steps that share a Lambda behave as they would with one each."""

from collections import Counter
from decimal import Decimal
from typing import Any, Literal

import pytest

from postroom.engine import Entity, Module, Output, Workflow, runner, stages
from postroom.engine.folder_host import FolderHost
from tests.unit.engine.parts import Join, Line, Lines, Shout


def chain_of(first, second):
    class Chain(Workflow):
        lines: Lines = Lines()
        one: type(first) = first
        other: type(second) = second
        join: Join = Join()

        async def run(self, ctx):
            lines = await ctx.call(self.lines)
            await ctx.call(self.join, await ctx.call(self.other, await ctx.call(self.one, lines)))

    return Chain()


@pytest.fixture
def tries(monkeypatch):
    """The name of each stage that the runner has called, in order."""
    names = []

    def noted(workflow, host, stage, *arguments):
        names.append(stage.name)
        return stages.run_stage(workflow, host, stage, *arguments)

    monkeypatch.setattr(runner, "run_stage", noted)
    return names


def test_neighbours_are_one_call_and_the_manifest_lists_each(run, joined, tries):
    manifest = run(chain_of(Shout(), Shout(mark="?")), "a")
    assert (joined(), tries) == ("A!?", ["probe", "join"])
    assert [(each.name, each.status) for each in manifest.steps] == [
        (name, "succeeded") for name in ("probe", "lines", "one", "other", "join")
    ]


def test_each_step_has_its_own_retries_and_one_that_has_answered_is_not_run_again(run, joined, waits):
    calls = Counter()

    class Flaky(Module):
        kind: Literal["flaky"] = "flaky"
        name: str

        def run(self, ctx, line: Line) -> Line:
            calls[self.name] += 1
            if calls[self.name] < 3:
                raise ConnectionError
            return line

    manifest = run(chain_of(Flaky(name="one"), Flaky(name="other")), "a")
    assert (manifest.status, joined(), calls, waits) == (
        "succeeded",
        "a",
        {"one": 3, "other": 3},
        [1, 2, 1, 2],
    )
    assert [len(each.attempts) for each in manifest.steps] == [0, 0, 2, 2, 0]


def test_retries_that_went_on_publishing_are_not_taken_from_the_next_step(run, monkeypatch):
    faults, publish = iter([True, True, False, True]), FolderHost.publish

    def unless_faulty(work):
        if next(faults, False):
            raise ConnectionError
        return work()

    class Copy(Module):
        kind: Literal["copy"] = "copy"

        def run(self, ctx, line: Line) -> list[Line | Output]:
            return [line, Output(suffix=".copy", content=b"", media_type="text/plain")]

    class Flaky(Module):
        kind: Literal["flaky"] = "flaky"

        def run(self, ctx, line: Line) -> Line:
            return unless_faulty(lambda: line)

    monkeypatch.setattr(FolderHost, "publish", lambda *given: unless_faulty(lambda: publish(*given)))
    assert run(chain_of(Copy(), Flaky()), "a").status == "succeeded"


def test_a_step_that_follows_a_long_one_gets_a_call_of_its_own(run, joined, tries, monkeypatch):
    monkeypatch.setattr(stages, "PAUSE_AFTER_SECONDS", -1)
    manifest = run(chain_of(Shout(), Shout()), "a")
    assert (manifest.status, joined(), tries) == ("succeeded", "A!!", ["probe", *["join"] * 4])


class Loose(Entity):
    data: dict[str, Any]


def test_each_reader_gets_a_copy_of_its_own_with_the_values_that_storage_would_give(run):
    class Make(Module):
        kind: Literal["make"] = "make"
        initial = True

        def run(self, ctx, file) -> Loose:
            return Loose(data={"rate": 0.1, "rows": ({"n": 1},)})

    class Meddle(Module):
        kind: Literal["meddle"] = "meddle"
        terminal = True

        def run(self, ctx, loose: Loose) -> str:
            seen = repr(loose.data)
            loose.data["rows"][0]["n"] = 2
            return seen

    class Twice(Workflow):
        make: Make = Make()
        meddle: Meddle = Meddle()

        async def run(self, ctx):
            made = await ctx.call(self.make)
            await ctx.call(self.meddle, made)
            await ctx.call(self.meddle, made, name="again")

    assert run(Twice()).result == [repr({"rate": Decimal("0.1"), "rows": [{"n": 1}]})] * 2


@pytest.mark.parametrize(("lines", "calls"), [("a\nb", 1), ("a\nb\nc", 2)])
def test_a_module_may_keep_a_small_fan_out_in_its_stage(run, joined, tries, lines, calls):
    class Thrifty(Shout):
        kind: Literal["thrifty"] = "thrifty"

        def spreads(self, items):
            return len(items) > 2

    class Small(Workflow):
        lines: Lines = Lines()
        shout: Thrifty = Thrifty(mark="")
        join: Join = Join()

        async def run(self, ctx):
            await ctx.call(self.join, await ctx.map(self.shout, await ctx.call(self.lines)))

    manifest = run(Small(), lines)
    assert (manifest.status, joined()) == ("succeeded", lines.upper().replace("\n", "|"))
    assert (tries.count("join"), manifest.steps[2].units) == (calls, len(lines.split()))
