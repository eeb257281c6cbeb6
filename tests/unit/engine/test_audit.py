"""A mistaken workflow stops at import, with one sentence."""

import asyncio
from typing import Literal

import pytest

from postroom.engine import DefinitionError, Entity, Module, Record, Workflow
from tests.unit.engine.parts import Lines, Shout


def define(body):
    class Mistaken(Workflow):
        lines: Lines = Lines()
        shout: Shout = Shout()
        run = body

    return Mistaken


@pytest.mark.parametrize(
    ("guard", "sentence"),
    [
        ("has_hedings", "has_hedings, which is not a fact"),
        ("format = pdf", "text goes in quotes"),
        ("options.shout.volume > 1", "options.shout.volume, which is not an option"),
        ("char_count = true", r"compares char_count \(a number\) with true \(a flag\)"),
        ("options.shout.mark = 1", r"\(a text\) with 1 \(a number\)"),
        ("has_headings > false", "orders has_headings with >, but a flag has no order"),
        ("char_count == 1", "a guard is a string"),
        ("1 < 2", "names no fact or option"),
        (True, "a guard is a string"),
    ],
)
def test_a_bad_guard(guard, sentence):
    async def run(self, ctx):
        await ctx.call(self.shout, await ctx.call(self.lines), requires=[guard])

    with pytest.raises(DefinitionError, match=sentence):
        define(run)


@pytest.mark.parametrize("use", [bool, list, len, lambda it: it == 1, lambda it: it > 1, lambda it: it.words])
def test_a_result_cannot_be_looked_at(use):
    async def run(self, ctx):
        use(await ctx.call(self.lines))

    with pytest.raises(DefinitionError, match=r"uses the result of 'lines' as a value.*requires="):
        define(run)


async def branches_on_an_option(self, ctx):
    if self.shout.enabled:
        await ctx.call(self.lines)


async def repeats_a_step(self, ctx):
    await ctx.call(self.shout, await ctx.call(self.shout, await ctx.call(self.lines)))


async def looks_ahead(self, ctx):
    await ctx.call(self.shout, lines)  # noqa: F821
    lines = await ctx.call(self.lines)
    await ctx.call(self.shout, lines, name="again")


async def leaves_a_field_unused(self, ctx):
    await ctx.call(self.lines)


async def forgets_an_input(self, ctx):
    await ctx.call(self.shout)


async def passes_an_unknown_name(self, ctx):
    await ctx.call(self.lines, mark=self.shout.mark)


async def makes_its_own_module(self, ctx):
    await ctx.call(Lines())


async def sleeps(self, ctx):
    await asyncio.sleep(0)


@pytest.mark.parametrize(
    ("body", "sentence"),
    [
        (branches_on_an_option, "uses the option shout.enabled as a value"),
        (repeats_a_step, "two steps are named 'shout'"),
        (looks_ahead, "uses a result before the step that makes it"),
        (leaves_a_field_unused, "no step uses the field 'shout'"),
        (forgets_an_input, "needs an input, or initial = True"),
        (passes_an_unknown_name, "is given mark=, which its run"),
        (makes_its_own_module, "must be a field of the workflow"),
        (sleeps, "may await only ctx.call and ctx.map"),
    ],
)
def test_a_bad_run(body, sentence):
    with pytest.raises(DefinitionError, match=f"^mistaken: .*{sentence}"):
        define(body)


def test_steps_whose_types_do_not_meet():
    class WantsRecords(Module):
        kind: Literal["wants_records"] = "wants_records"

        def run(self, ctx, record: Record) -> Record:
            return record

    with pytest.raises(DefinitionError, match="takes Record, but Lines returns Line"):

        class Mistaken(Workflow):
            lines: Lines = Lines()
            records: WantsRecords = WantsRecords()

            async def run(self, ctx):
                await ctx.call(self.records, await ctx.call(self.lines))


def test_two_modules_of_one_kind():
    with pytest.raises(DefinitionError, match="Copy and Shout both have the kind 'test_shout'"):

        class Copy(Module):
            kind: Literal["test_shout"] = "test_shout"


@pytest.mark.filterwarnings("ignore:Field name")
def test_an_entitys_field_that_its_own_label_would_hide():
    with pytest.raises(TypeError, match="Verdict needs another name for its field 'label'"):

        class Verdict(Entity):
            label: str


@pytest.mark.filterwarnings("ignore:Field name")
def test_a_class_setting_that_is_annotated_and_so_would_be_ignored():
    with pytest.raises(DefinitionError, match="batch_size is a class setting"):

        class InPairs(Shout):
            batch_size: int = 2
