"""The step wrapper, through the in-process runner."""

import itertools
import json
import os
import threading
import time
from decimal import Decimal
from typing import Literal

import pytest
from pydantic import computed_field

from postroom.engine import (
    Enrichment,
    Module,
    NonRetryableError,
    Output,
    Problem,
    Record,
    Validator,
    Workflow,
)
from postroom.engine.failures import StepFailed
from postroom.engine.folder_host import FolderHost
from postroom.engine.runner import follow
from postroom.engine.stages import Try, run_batch, run_stage
from postroom.engine.testing import try_module
from postroom.inference import Inference
from tests.scripted_model import HttpError
from tests.unit.engine.parts import Line, Lines, Shout


def module(run, **settings):
    """A module class around a `run`, with these class-level settings."""
    namespace = {"__module__": __name__, "__annotations__": {"kind": Literal["made"]}, "kind": "made"}
    return type("Made", (Module,), {**namespace, "run": run, **settings})()


def step(manifest, name):
    return next(each for each in manifest.steps if each.name == name)


def test_results_keep_their_order_whatever_finishes_first(run, around, joined):
    def slowest_first(self, ctx, line: Line) -> Line:
        time.sleep(0.03 * (3 - line.number))
        return line

    run(around(module(slowest_first, compute="threads", max_in_flight=3)))
    assert joined() == "a|b|c"


@pytest.mark.parametrize(("settings", "width"), [({"max_in_flight": 2}, 2), ({"workload": "io"}, 8)])
def test_so_many_units_run_at_once_and_no_more(run, around, settings, width):
    together, lock, flying, peak = threading.Barrier(width, timeout=20), threading.Lock(), set(), []

    async def meet(self, ctx, line: Line) -> Line:
        with lock:
            flying.add(line.number)
            peak.append(len(flying))
        together.wait()
        with lock:
            flying.remove(line.number)
        return line

    assert run(around(module(meet, **settings)), "x\n" * 16).status == "succeeded"
    assert max(peak) == width


def test_a_batch_is_as_large_as_batch_size(run, around, joined):
    def count(self, ctx, lines: list[Line]) -> Line:
        return Line(number=0, words=str(len(lines)))

    run(around(module(count, batch_size=2)), "x\n" * 5)
    assert joined() == "2|2|1"


def test_a_group_is_one_call(run, around, joined):
    def count(self, ctx, lines: list[Line]) -> Line:
        return Line(number=0, words=f"{lines[0].words}{len(lines)}")

    run(around(module(count, group_by="words")), "x\ny\nx")
    assert joined() == "x2|y1"


def test_a_wide_fan_out_is_packed_into_batches_that_the_history_can_hold(run, around, joined):
    workflow = around(Shout(mark=""))
    manifest = run(workflow, "\n".join(f"n{number}" for number in range(1_200)))
    assert joined() == "|".join(f"N{number}" for number in range(1_200))
    assert step(manifest, "middle").units == 1_200


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_process_has_the_whole_context_and_is_metered(run, around, joined, model):
    def elsewhere(self, ctx, line: Line) -> Line:
        ctx.warn("from afar")
        source = ctx.files.read(ctx.scope.source).decode()
        return Line(number=0, words=f"{os.getpid()} {source} {ctx.inference.complete('Greet.', 'hi')}")

    model.script("hello")
    model.inference.complete("Warm up.", "hi")
    manifest = run(around(module(elsewhere, compute="processes")), "a", inference=model.inference)
    pid, *rest = joined().split()
    assert (int(pid) != os.getpid(), rest) == (True, ["a", "hello"])
    assert (manifest.tokens, manifest.warnings) == (120, ["from afar"])


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
@pytest.mark.parametrize("compute", ["inline", "processes"])
def test_a_step_that_always_times_out_fails_after_one_retry(run, around, waits, compute):
    def hang(self, ctx, line: Line) -> Line:
        time.sleep(30)

    manifest = run(around(module(hang, timeout=0.05, compute=compute)), "a")
    assert (manifest.status, manifest.error.code, len(waits)) == ("failed", "timeout", 1)


def test_a_step_that_times_out_once_succeeds(run, around, joined):
    delays = iter([30, 0])

    def hang_once(self, ctx, line: Line) -> Line:
        time.sleep(next(delays))
        return line

    manifest = run(around(module(hang_once, timeout=0.5)), "a")
    assert (manifest.status, joined()) == ("succeeded", "a")
    assert "timeout" in step(manifest, "middle").attempts[0].reason


class BadSettings(NonRetryableError):
    pass


@pytest.mark.parametrize(("error", "retries"), [(BadSettings("no good"), 0), (KeyError("no good"), 2)])
def test_only_unforeseen_errors_are_retried(run, around, waits, error, retries):
    def fail(self, ctx, line: Line) -> Line:
        raise error

    manifest = run(around(module(fail)), "a")
    assert (manifest.status, len(waits)) == ("failed", retries)
    assert "no good" in manifest.error.message
    assert [each.status for each in manifest.steps] == ["succeeded", "succeeded", "failed", "pending"]


def test_a_busy_model_is_waited_for(run, around, joined, model, waits):
    def ask(self, ctx, line: Line) -> Line:
        return Line(number=0, words=ctx.inference.complete("Greet.", line.words))

    model.script(HttpError(429), HttpError(529), "hello")
    run(around(module(ask)), "a", inference=model.inference)
    assert (joined(), waits) == ("hello", [1, 2.5])


def test_what_escapes_a_step_carries_no_words_of_the_document(tmp_path, around):
    def quote(self, ctx, line: Line) -> Line:
        raise NonRetryableError(f"cannot use {line.words}")

    (tmp_path / "in.txt").write_text("confidential")
    workflow = around(module(quote))
    host = FolderHost(tmp_path / "in.txt", tmp_path, workflow.name, Inference({}))
    with pytest.raises(StepFailed) as caught:
        follow(workflow, host)
    assert (str(caught.value), caught.value.__suppress_context__) == ("failed", True)
    assert host.close().error.message == "cannot use confidential"


class NoB(Validator):
    def check(self, ctx, answer):
        (line,) = answer.outputs
        if line.words == "b":
            yield Problem("$.words", "is b")
        yield Enrichment(name=f"seen.{line.number}", value=line.words)


def test_a_rejected_answer_does_not_move_on_and_is_kept(run, around, joined, waits, tmp_path):
    def echo(self, ctx, line: Line) -> Line:
        return line

    manifest = run(around(module(echo, chain=lambda self, input: [NoB()])))
    assert (manifest.status, manifest.error.message, waits) == ("refused", "$.words: is b", [])
    assert joined() == "a|c"
    kept = json.loads((tmp_path / "out" / manifest.rejections[0].answer).read_text())
    evidence = json.loads((tmp_path / "out" / "in.txt.evidence.json").read_text())["items"]
    assert (kept["words"], [each["name"] for each in evidence]) == ("b", ["seen.0", "seen.2"])


def test_a_step_whose_whole_input_was_refused_is_skipped(run, around, joined):
    def echo(self, ctx, line: Line) -> Line:
        return line

    manifest = run(around(module(echo, chain=lambda self, input: [NoB()])), "b")
    assert (manifest.status, step(manifest, "join").status, joined()) == ("refused", "skipped", None)


def test_a_second_attempt_is_told_why_the_first_was_rejected(run, around, joined):
    def mend(self, ctx, line: Line) -> Line:
        return Line(number=0, words=f"not [{ctx.rejection}]") if ctx.rejection else line

    checked = module(mend, chain=lambda self, input: [NoB()], attempts_for=lambda self, input: 2)
    manifest = run(around(checked), "b")
    assert (manifest.status, joined()) == ("succeeded", "not [$.words: is b]")
    assert [each.reason for each in step(manifest, "middle").attempts] == ["$.words: is b"]


def test_a_validator_cannot_change_an_answer():
    class Meddler(Validator):
        def check(self, ctx, answer):
            answer.outputs[0].data["total"] = 0
            return []

    def make(self, ctx, line: Line) -> Record:
        return Record(data={"total": Decimal("1.10"), "raw": b"\xff"})

    trial = try_module(module(make, chain=lambda self, input: [Meddler()]), [Line(number=0, words="")])
    assert repr(trial.entities[0].data) == repr({"total": Decimal("1.10"), "raw": b"\xff"})


def test_a_step_done_twice_publishes_and_passes_on_its_first_answer(tmp_path, around):
    answers = itertools.count()

    def fickle(self, ctx, line: Line) -> list[Line | Output]:
        words = str(next(answers))
        return [
            Line(number=0, words=words),
            Output(suffix=".n", content=words.encode(), media_type="text/plain"),
        ]

    (tmp_path / "in.txt").write_text("a")
    workflow = around(module(fickle))
    host = FolderHost(tmp_path / "in.txt", tmp_path, workflow.name, Inference({}))
    probe, *stages = workflow.plan.stages
    progress = run_stage(workflow, host, probe, None, Try())
    for stage in stages:
        progress, _ = [run_stage(workflow, host, stage, progress, Try()) for _ in range(2)]
        for _ in range(2 * bool(stage.then)):
            run_batch(workflow, host, stage.then, 0, progress, Try())
    assert (tmp_path / "in.txt.n").read_text() == (tmp_path / "in.txt.joined.txt").read_text() == "0"


@pytest.mark.parametrize(
    ("returned", "settings", "sentence"),
    [
        ("text", {}, "returned a str"),
        ([Line(number=0, words="")] * 2, {"max_children": 1}, "its max_children is 1"),
        ([Record(data={"a": 1}), Record(data={"a": 2})], {}, "one would be lost"),
    ],
)
def test_a_module_that_breaks_its_contract_fails_at_once(run, around, waits, returned, settings, sentence):
    def give(self, ctx, line: Line):
        return returned

    manifest = run(around(module(give, **settings)), "a")
    assert sentence in manifest.error.message
    assert waits == []


def test_a_terminal_module_gives_the_result_and_sees_the_stored_tree(run):
    class Store(Module):
        kind: Literal["store"] = "store"

        def run(self, ctx, line: Line) -> list[Record]:
            return [Record(parent_id=ctx.scope.source.id, position=line.number, content=line.words)] * 2

    class Tell(Module):
        kind: Literal["tell"] = "tell"
        terminal = True

        def run(self, ctx, records: list[Record]) -> list[str]:
            return [record.content for record in ctx.db.find(Record, parent=ctx.scope.source)]

    class Stored(Workflow):
        lines: Lines = Lines()
        store: Store = Store()
        tell: Tell = Tell()

        async def run(self, ctx):
            await ctx.call(self.tell, await ctx.call(self.store, await ctx.call(self.lines)))

    assert run(Stored()).result == ["a", "b", "c"]


def test_a_file_that_cannot_be_read_leaves_nothing(run, around, tmp_path, waits):
    manifest = run(around(Shout()), "")
    assert (manifest.status, manifest.error.code, waits) == ("failed", "unreadable", [])
    assert not (tmp_path / "out").exists()


def test_two_outputs_with_one_suffix_fail_the_step(run, around):
    def each_its_own(self, ctx, line: Line) -> list[Line | Output]:
        return [line, Output(suffix=".line.txt", content=line.words.encode(), media_type="text/plain")]

    manifest = run(around(module(each_its_own)))
    assert manifest.status == "failed" and "one would be lost" in manifest.error.message


def test_an_entity_with_a_computed_field_passes_to_the_next_step():
    class Measured(Line):
        @computed_field
        def length(self) -> int:
            return len(self.words)

    def measure(self, ctx, line: Line) -> Measured:
        return Measured(**dict(line))

    assert try_module(module(measure), [Line(number=0, words="abc")]).entities[0].length == 3


def test_a_trial_gives_the_flags_that_its_module_raised():
    def doubt(self, ctx, line: Line) -> Line:
        ctx.warn("it is short")
        ctx.flag("short", f"Line {line.number} is short.", holds=bool(line.number), field="words")
        return line

    trial = try_module(module(doubt), [Line(number=0, words="a"), Line(number=1, words="b")])
    assert [(each.code, each.message, each.holds, each.field) for each in trial.flags] == [
        ("short", "Line 0 is short.", False, "words"),
        ("short", "Line 1 is short.", True, "words"),
    ]
    assert "it is short" in trial.warnings
