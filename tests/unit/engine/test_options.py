from decimal import Decimal
from typing import Any, Literal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from postroom.cli.options import Flags, gather_options
from postroom.engine import Facts, Module, Workflow
from postroom.engine.decisions import decide
from postroom.engine.explain import explain
from postroom.engine.measuring import measure
from postroom.errors import InvalidInput
from postroom.inference import Inference
from tests.unit.engine.parts import Join, Line, Lines, Shout, Whisper


class Greet(Module):
    kind: Literal["test_greet"] = "test_greet"
    floor: int = 0
    max_children = 1

    def run(self, ctx, name: str, extra: dict[str, Any]) -> Line:
        return Line(number=0, words=f"hello {name}")


class Voices(Workflow):
    names: list[str] = []
    extra: dict[str, Any] = {}
    lines: Lines = Lines()
    voice: Shout | Whisper = Shout()
    greet: Greet = Greet()
    join: Join = Join()

    async def run(self, ctx):
        lines = await ctx.call(self.lines)
        voiced = await ctx.map(self.voice, lines, requires=["options.voice.enabled", "format = 'text'"])
        greeted = await ctx.map(
            self.greet, self.names, extra=self.extra, forbids=["char_count < options.greet.floor"]
        )
        await ctx.call(self.join, [voiced, greeted])


class LoudVoices(Voices):
    voice: Shout | Whisper = Shout(mark="?", times=3)


def test_the_request_is_over_the_preset_and_the_preset_over_the_module(run, joined):
    run(LoudVoices.configure({"voice": {"times": 2}}))
    assert joined() == "A??|B??|C??"
    assert (Voices().voice.mark, LoudVoices.name) == ("!", "loud-voices")


def test_a_kind_picks_a_member_of_a_union_within_the_same_plan():
    chosen = LoudVoices.configure({"voice": {"kind": "test_whisper"}})
    assert chosen.voice == Whisper(mark="?")
    assert chosen.plan.id == Voices.plan.id


@pytest.mark.parametrize(
    ("options", "sentence"),
    [
        ({"voice": {"times": True}}, "option voice.times: expected a valid integer, got true"),
        ({"voice": {"times": "2"}}, 'option voice.times: expected a valid integer, got "2"'),
        ({"voice": {"enabled": 1}}, "option voice.enabled: expected a valid boolean, got 1"),
        ({"voice": {"tims": 2}}, "option voice.tims does not exist; there is kind, mark, times, enabled"),
        ({"voice": {"kind": "sing"}}, "option voice.kind: expected test_shout or test_whisper"),
        ({"voice": 3}, "option voice: expected a group"),
        ({"names": "Ada"}, "option names: expected a valid array"),
    ],
)
def test_options_are_strictly_typed(options, sentence):
    with pytest.raises(InvalidInput, match=sentence):
        Voices.configure(options)


def test_an_amount_in_an_option_stays_a_decimal():
    assert repr(Voices.configure({"extra": {"total": Decimal("0.10")}}).extra["total"]) == "Decimal('0.10')"


def test_a_setting_is_read_as_its_option_wants():
    typed = ["voice.mark=7", "voice.times=7", "voice.enabled=False", "names=Ada, Bo"]
    assert gather_options(Voices, Flags(settings=typed)) == {
        "voice": {"mark": "7", "times": 7, "enabled": False},
        "names": ["Ada", "Bo"],
    }


def reasons(options, **facts):
    return {
        each.name: (each.outcome, each.reason) for each in decide(Voices.configure(options), Facts(**facts))
    }


def test_an_unmeasured_fact_blocks_a_requirement_but_forbids_nothing():
    decided = reasons({"names": ["Ada"], "greet": {"floor": 400}})
    assert decided["voice"] == ("skip", "format was not measured")
    assert decided["greet"][0] == decided["join"][0] == "run"


def test_a_reason_gives_the_measurement_and_the_threshold():
    decided = reasons({"names": ["Ada"], "greet": {"floor": 400}}, char_count=271, format="pdf")
    assert decided["greet"] == (
        "skip",
        "char_count is 271, and greet does not run when it is less than options.greet.floor (400)",
    )
    assert decided["voice"] == ("skip", 'format is "pdf", and voice runs only when it is "text"')
    assert decided["join"] == ("skip", "its input comes from voice or greet, which will not run")


@given(
    content=st.sampled_from(
        ["a", "one\ntwo\nthree", "# Title\n\n- a\n- b\n", "<a><b>1</b></a>", "a,b\n1,2\n3,4"]
    ),
    names=st.lists(st.sampled_from(["Ada", "Bo"]), max_size=3),
    floor=st.integers(0, 20),
    voice=st.sampled_from([{}, {"enabled": False}, {"kind": "test_whisper"}]),
)
def test_explain_says_what_the_run_then_does(run, content, names, floor, voice):
    workflow = Voices.configure({"names": names, "greet": {"floor": floor}, "voice": voice})
    forecast = explain(workflow, measure(content.encode(), Inference({})), Inference({}))
    manifest = run(workflow, content)
    assert manifest.status == "succeeded"
    for said, done in zip(forecast.steps, manifest.steps, strict=True):
        assert (said.name, said.outcome, said.reason) == (done.name, done.outcome, done.reason)
        assert (done.started_at is not None) == (said.outcome == "run")
        assert done.units in said.forecast.units
