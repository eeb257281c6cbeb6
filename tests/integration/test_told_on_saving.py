"""What would be ignored, or fail later, is said when it is saved."""

import pytest


def test_a_line_that_clashes_with_the_glossary_is_refused(olive):
    olive.post("/glossary", source="due date", target="vervaldag", locale="nl")
    line = {"source": "Due date", "translation": "Betalen voor"}
    reply = olive.send("POST", "/memory", line | {"locale": "nl-BE"})
    assert reply.status == 400 and "the glossary has 'vervaldag' for 'due date'" in reply.json["message"]
    assert olive.items("/memory") == []
    olive.post("/memory", **line, locale="af")
    entry = olive.post("/memory", source="Due date", translation="Uiterste vervaldag", locale="nl")
    assert olive.send("PATCH", f"/memory/{entry['id']}", {"translation": "Betalen voor"}).status == 400


def test_a_term_says_which_lines_it_overrules(olive, postroom):
    olive.post("/memory", source="Due date", translation="Betalen voor", locale="nl")
    assert "warning" not in olive.post("/glossary", source="due date", target="scadenza", locale="it")
    assert "“Due date” does not use this term" in postroom("glossary add 'due date' vervaldag --locale nl")


@pytest.mark.parametrize(
    ("option", "key", "content"),
    [
        ("template", "templates/form.md", b"Pay {{vendor}}"),
        ("schema", "schemas/note.json", b'{"type": "object", "properties": {"to": {"type": "string"}}}'),
    ],
)
def test_a_trigger_says_that_its_file_is_private(olive, postroom, option, key, content):
    id = olive.upload(key, content, visibility="private")
    trigger = olive.post("/triggers", input={option: key})
    assert f"“{key.partition('/')[2]}” is not open to the team" in trigger["warning"]
    assert "not open to the team" in postroom(f"trigger enable {trigger['id']}")
    olive.patch(f"/documents/{id}", visibility="team")
    assert "warning" not in olive.patch(f"/triggers/{trigger['id']}", name="Notes")
