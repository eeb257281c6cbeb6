"""The audit log says who did what to which thing, by the names of the time."""

import ast
import re
from decimal import Decimal

from postroom.operations import erasure
from postroom.teams.audit_sentences import SENTENCES
from postroom.webhooks.events import EVENTS
from tests.api_caller import ROOT
from tests.integration.office import GERMAN

OF_THE_SEARCH_INDEX = {"version.deleted", "output.added"}
WRITES_AN_ENTRY = re.compile(r"\b(audited|AuditEntry|decide)\(")


def told(reader):
    """Oldest first."""
    return [entry["sentence"] for entry in reader.items("/audit")][::-1]


def actions_in(source):
    """Those that are spelt out, and those that a record's decision or settlement puts together."""
    nodes = list(ast.walk(ast.parse(source)))
    calls = [(ast.unparse(each.func), each) for each in nodes if isinstance(each, ast.Call)]

    def strings(*within):
        found = (each for node in within for each in ast.walk(node) if isinstance(each, ast.Constant))
        return {each.value for each in found if isinstance(each.value, str)}

    given = [call.args[1] for name, call in calls if name.endswith("audited")]
    given += [each.value for each in nodes if isinstance(each, ast.keyword) and each.arg == "action"]
    verbs = [each for name, call in calls if name.split(".")[-1] == "decide" for each in call.args[4:5]]
    verbs += [call.args[1] for name, call in calls if name == "self._tell"]
    given += [
        each.value
        for each in nodes
        if isinstance(each, ast.Assign) and ast.unparse(each.targets[0]) == "action"
    ]
    # The rest are handed on to a function that writes the entry.
    spelt = strings(*given) | (strings(*nodes) - set(EVENTS) - OF_THE_SEARCH_INDEX)
    actions = {each for each in spelt if re.fullmatch(r"[a-z_]+\.[a-z_]{4,}", each)}
    return actions | {f"record.{verb}" for verb in strings(*verbs)}


def test_every_audited_action_has_a_sentence():
    sources = (path.read_text() for path in (ROOT / "layers/core/postroom").rglob("*.py"))
    audited = set().union(*(actions_in(each) for each in sources if WRITES_AN_ENTRY.search(each)))
    assert {"token.revoked", "record.approved", "record.paid", "hold.lifted"} <= audited
    assert audited - set(SENTENCES) == set()


def test_what_is_gone_or_renamed_is_called_as_it_was(olive, pipeline):
    before = len(told(olive))
    olive.delete(f"/tokens/{olive.post('/tokens', name='Ledger')['id']}")
    hook = olive.post("/webhooks", url="https://ledger.example/hook/s3cret")
    olive.delete(f"/webhooks/{hook['id']}")
    path = f"/triggers/{olive.post('/triggers', name='Post', prefix='post/')['id']}"
    olive.patch(path, name="Letters", prefix="post/", max_tokens=20_000)
    olive.patch(path, enabled=False)
    olive.delete(path)
    olive.patch(f"/members/{olive.id}", name="Olive Marsh")
    olive.upload("letters/a.txt")
    olive.post(f"/runs/{olive.post('/runs', key='letters/a.txt', workflow='loud')['id']}/cancel")
    olive.post("/memory", source="Due date", locale="nl", translation="Betalen voor")
    olive.patch("/policy", company={"name": "Acme", "vat_id": "DE1"}, approval_above=5200)
    olive.patch("/policy", company={"name": "Ace"}, approval_above=Decimal("25000.5"))
    olive.patch("/policy", company={"iban": GERMAN}, ledger={"consultant_number": 1234567})
    assert told(olive)[before:] == [
        "Olive made the token “Ledger”.",
        "Olive revoked the token “Ledger”.",
        "Olive added the webhook to “ledger.example”.",
        "Olive deleted the webhook to “ledger.example”.",
        "Olive made the automation “Post”.",
        "Olive changed the automation “Letters”: its name, which was “Post”; most tokens for a document to 20,000.",
        "Olive switched off the automation “Letters”.",
        "Olive deleted the automation “Letters”.",
        "Olive renamed Olive to Olive Marsh.",
        "Olive Marsh started a run on “a.txt”.",
        "Olive Marsh cancelled a run on “a.txt”.",
        "Olive Marsh changed the wording of “Due date” in Dutch to “Betalen voor”.",
        "Olive Marsh changed the policy: company name to “Acme”; company VAT id to “DE1”; approval limit to 5,200.",
        "Olive Marsh changed the policy: company name from “Acme” to “Ace”; approval limit from 5,200 to 25,000.50.",
        "Olive Marsh changed the policy: company IBAN to DE89 3704 0044 0532 0130 00; "
        "ledger consultant number to 1234567.",
    ]


def test_an_auditor_is_not_told_the_name_of_a_document_that_they_cannot_see(olive, books, pipeline):
    astrid = olive.add("Astrid", "auditor")
    private = olive.upload("hr/dismissal.txt", visibility="private")
    olive.post(f"/runs/{olive.post('/runs', document_id=private, workflow='loud')['id']}/cancel")
    olive.delete(f"/documents/{private}")
    books.enter("a.txt", visibility="private")
    books.correct("a.txt", invoice_number="HL-7")
    assert "dismissal" not in str(astrid.items("/audit"))
    assert told(astrid)[-2:] == [
        "Olive deleted a document that you cannot see for good.",
        "Olive corrected “a.txt”: invoice number from “HL-1” to “HL-7”.",
    ]
    assert "Olive deleted “dismissal.txt” for good." in told(olive)


def test_a_deleted_document_keeps_its_name_when_another_takes_it(olive, books):
    id = books.enter("a.txt")["document_id"]
    books.correct("a.txt", date="2026-03-15")
    olive.delete(f"/documents/{id}")
    books.enter("a.txt")
    [entry] = [each for each in olive.items("/audit") if each["action"] == "record.corrected"]
    assert entry["sentence"] == "Olive corrected “a.txt”: date from 14 March 2026 to 15 March 2026."
    assert entry["document_id"] is None


def test_erasing_leaves_no_name_that_a_member_or_a_document_has_had(olive, pipeline):
    mia = olive.add("Mia Quillfeather")
    id = mia.upload("dismissal.txt")
    mia.post(f"/runs/{mia.post('/runs', document_id=id, workflow='loud')['id']}/cancel")
    olive.post("/memory", document_id=id, source="Hello.", locale="nl", translation="Hallo.")
    olive.patch(f"/members/{mia.id}", name="Mia Thornquist")
    olive.delete(f"/documents/{id}")
    olive.delete(f"/members/{mia.id}")
    assert "Mia Quillfeather started a run on “dismissal.txt”." in told(olive)
    erasure.erase_document(pipeline.outside, "acme", "dismissal.txt")
    erasure.erase_member(pipeline.outside, "acme", "Mia Thornquist")
    olive.upload("dismissal.txt")
    assert not re.search("Mia|dismissal", str(olive.items("/audit")))
