"""Reading a team's own kind as a run does: by labels, by a schema made by pointing, and by lessons."""

from dataclasses import asdict
from types import SimpleNamespace

from postroom.extraction.roles import roles_of
from postroom.extraction.rule_readers import Known
from postroom.formats.readers import read
from postroom.invoices.knowledge.learning import learn
from postroom.invoices.knowledge.lessons import kind_of
from postroom.invoices.pointing import pointed_at
from postroom.invoices.readers import PageReader
from postroom.workflows.extraction import load_schema
from tests.unit.invoices.own_kinds import Sample

INVOICE = load_schema("invoice", None)


def reading(text, schema, recall=None):
    """The fields, or else a text of what holds the document."""
    flags = []
    report = SimpleNamespace(
        flag=lambda _, message, holds=True, **__: flags.extend([message] * holds),
        warn=lambda _: None,
        note=lambda *_: None,
    )
    lane = SimpleNamespace(name="main", json_schema=schema, named=str, about=str)
    reader = PageReader(report, text, None, INVOICE, lambda: None, recall)
    if faults := reader.faults(lane, has_model=False):
        return "; ".join(map(str, faults))
    fields = dict(reader.read(lane))
    return "; ".join(flags) or fields


def taught(schema, *records):
    """A team with a person's lesson from each pair of a text and its fields, the newest first."""
    kind = kind_of(schema.get("title", ""), is_payable=False)
    learned = [learn(text, fields, kind, True, roles_of(schema)) for text, fields in records]
    return lambda marks: Known(lessons=[asdict(each) for _, own, each in learned if set(own) & set(marks)])


def point(text, printed):
    """Points at the last word of a value, or quotes it where the file has no boxes."""
    for unit in text.units:
        if unit.words and (at := unit.text.find(printed)) >= 0:
            word = unit.words[len(unit.text[: at + len(printed)].split()) - 1]
            return pointed_at(text, unit.page, word.box, word.text)
    return pointed_at(text, None, None, printed)


def by_pointing(sample, text):
    """The schema of an admin who points at each value, or at its label where the page has the value twice."""
    labels = {}
    for each in sample.fields:
        value = sample.printed[each.name]
        found = point(text, each.label if each.label and str(text).count(value) > 1 else value)
        labels[each.name, False] = found and found.label
    if sample.columns and (
        found := point(text, max(sample.rows[1], key=lambda each: len(each) < 20 and len(each)))
    ):
        labels |= {(a.name, True): b.label for a, b in zip(sample.columns, found.columns, strict=False)}
    return sample.schema(lambda *key: {"x-labels": [labels[key]]} if labels.get(key) else {})


def outcomes(kind, style, seeds=range(4)):
    """For each way and document: `right`, `held` or `wrong`, with what was read and what is true."""
    series = [(sample := Sample(kind, style, seed), read(sample.content())) for seed in seeds]
    first, text = series[0]
    labels = {(each.name, False): each.label for each in first.fields}
    labels |= {(each.name, True): each.label for each in first.columns}
    unlabelled = first.schema(lambda *_: {})
    ways = {
        "labels": (first.schema(lambda *key: {"x-labels": [labels[key]]} if labels[key] else {}), None),
        "pointing": (by_pointing(first, text), None),
        "lesson": (unlabelled, taught(unlabelled, (text, first.truth))),
    }
    for way, (schema, recall) in ways.items():
        for sample, text in series[way == "lesson" :]:
            found = reading(text, schema, recall)
            outcome = "held" if isinstance(found, str) else "right" if found == sample.truth else "wrong"
            yield way, outcome, sample, found
