"""Records put straight into a deployed team, as a reader would leave them, so that a test waits for no run."""

from decimal import Decimal

from postroom.catalogue import texts
from postroom.formats.readers import read
from postroom.storage.items import DocumentRow, RecordFlag
from tests import samples
from tests.e2e.harness import eventually
from tests.integration.office import FIELDS, GERMAN, invoice_lines, write_record

LINES = [{"description": "Ruled notebooks", "amount": Decimal("100.00")}]
READ = FIELDS | {"line_items": LINES, "subtotal": Decimal("100.00"), "tax": Decimal("20.00"), "iban": GERMAN}


def enter(team, name, *, doubtful=None, evidence=(), printed=(), suggestions=(), **fields):
    """Gives the record's id. With `doubtful`, a field's name, it is a draft. None leaves a field out."""
    fields = {key: value for key, value in (READ | {"invoice_number": name} | fields).items() if value}
    content = samples.pdf([*invoice_lines(fields.get("invoice_number")), *printed])
    version = team.put(f"{name}.pdf", content)
    document = eventually(lambda: team.store.table.get(DocumentRow.at_key(team.name, f"{name}.pdf")))
    texts.save(team.store, team.name, document.id, version, texts.Reading(read(content)))
    flags = [RecordFlag("refused", f"{doubtful}: two could be meant", field=doubtful, origin="refusal")]
    how = {
        "flags": flags * bool(doubtful),
        "draft": bool(doubtful),
        "evidence": evidence,
        "suggestions": suggestions,
    }
    return eventually(lambda: write_record(team.store, team.name, document.id, content, fields, **how))


def record(team, id):
    return team.api.get(f"/records/{id}").json()
