"""Records under faults, and under people who do everything at once."""

import random

import pytest

from postroom import jsondata
from postroom.storage.items import OutboxRow
from postroom.storage.items.lessons import PartyLessons
from tests.integration.office import VENDOR, invoice
from tests.integration.test_faults import World, crash, lose_the_reply

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")


@pytest.mark.parametrize(("moment", "fault"), [("before", crash), ("after", lose_the_reply)])
def test_a_failure_at_each_write_of_a_run_leaves_one_revision_and_one_event(
    office, olive, pipeline, moment, fault
):
    world, failed = World(pipeline), []
    olive.delete(f"/triggers/{world.trigger.id}")
    pipeline.set_team(webhooks=1)
    olive.upload("inbox/a.txt", invoice())
    [execution] = pipeline.running
    while execution.status == "RUNNING":
        # Each try of a task gets one write further than the last, or fails at its first.
        done, writes = len(execution.states), []

        def fail(operation, done=done, writes=writes):
            writes += [operation] * operation.startswith(("Put", "Update", "Transact"))
            if writes and (place := (done, len(writes), writes[-1])) not in failed:
                failed.append(place)
                fault(operation)

        setattr(world, moment, fail)
        world.advance(execution)
    world.recover()

    record = office.record("a.txt")
    assert (record["status"], record["revision"], record["flags"]) == ("ready", 1, [])
    assert len(pipeline.versions("inbox/a.txt.extracted.json")) == len(olive.items("/vendors")) == 1
    assert [len(each.taught) for each in pipeline.table.all(PartyLessons.of("acme"))] == [1]
    events = [each.event for each in pipeline.table.all(OutboxRow.of("acme", "webhooks"))]
    assert events.count("record.created") == 1 and any(each[2] == "TransactWriteItems" for each in failed)


class Day:
    """Two documents, and what people have been told is true of each."""

    def __init__(self, office, seed):
        self.office, self.olive, self.pipeline = office, office.olive, office.pipeline
        self.dice, self.vendors, self.numbers, self.count = random.Random(seed), {}, {}, 0

    def upload(self, name):
        self.count += 1
        self.olive.upload(f"inbox/{name}", invoice(f"HL-{self.count}", 100 + self.count, iban=None))
        self.numbers[name], self.vendors[name] = f"HL-{self.count}", None

    def correct(self, name):
        self.count += 1
        for record in self.olive.items("/records", key=f"inbox/{name}"):
            body = {"revision": record["revision"], "fields": {"vendor": f"Vendor {self.count}"}}
            if self.olive.send("PATCH", f"/records/{record['id']}", body).status == 200:
                self.vendors[name] = body["fields"]["vendor"]

    def run(self, name):
        self.olive.send("POST", "/runs", {"key": f"inbox/{name}"})

    def rerun(self, _):
        self.olive.send("POST", f"/runs/{self.dice.choice(self.pipeline.runs).id}/rerun", {})

    def cancel(self, _):
        self.olive.send("POST", f"/runs/{self.pipeline.runs[-1].id}/cancel", {})

    def delete(self, name):
        self.olive.delete(f"/documents/{self.pipeline.document(f'inbox/{name}').id}", outputs="true")
        self.upload(name)

    def work(self, _):
        for execution in self.dice.sample(self.pipeline.running, min(2, len(self.pipeline.running))):
            for _ in range(self.dice.randint(3, 14)):
                if execution.status == "RUNNING":
                    execution.advance()
        self.pipeline.deliver()

    def check(self, name):
        records = [each for each in self.olive.items("/records", key=f"inbox/{name}") if not each["outdated"]]
        if self.vendors[name]:
            assert [each["fields"]["vendor"] for each in records] == [self.vendors[name]], (
                "a correction lasts"
            )
        for output in self.olive.items("/documents", prefix=f"inbox/{name}."):
            if not (output["stale"] or ".earlier-" in output["key"]):
                content, vendor = self.pipeline.content(output["key"]), self.vendors[name] or VENDOR
                assert vendor.encode() in content, "what is current shows the record"
                assert (
                    "form" in output["key"] or jsondata.loads(content)["invoice_number"] == self.numbers[name]
                )


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_no_mix_of_work_loses_a_correction_or_shows_an_old_output_as_current(office, seed):
    day, names = Day(office.with_forms(), seed), ["a.txt", "b.txt"]
    for name in names:
        day.upload(name)
    office.pipeline.settle()
    moves = [day.upload, day.run, day.rerun, day.cancel, day.delete] + [day.correct] * 3 + [day.work] * 4
    for _ in range(20):
        day.dice.choice(moves)(name := day.dice.choice(names))
        day.check(name)
    office.pipeline.settle()
    for name in names:
        day.check(name)
        office.run(name, input={"template": "form.md"})
        day.check(name)
        assert office.stale(name) == []
