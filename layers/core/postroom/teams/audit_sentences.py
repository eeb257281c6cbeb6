"""For each action in the audit log, a sentence that says who did what to which thing."""

from collections.abc import Callable

from postroom.formats.locales import conventions
from postroom.storage.items import AuditEntry
from postroom.teams.audit_names import Names
from postroom.teams.audit_wording import (
    Told,
    change,
    count,
    day,
    differences,
    label,
    listed,
    quoted,
    value,
    with_article,
)

Sentences = dict[str, Callable[[Told], str]]

LEDGERS = {"datev": "DATEV", "xero": "Xero"}
VISIBILITIES = {"team": "open to the team", "shared": "open to chosen people only", "private": "private"}
LIMITS = {"daily_tokens": "tokens a day", "run_tokens": "tokens for one run", "cap": "runs at once"}
TRIGGER_SETTINGS = {
    "prefix": "folder",
    "content_types": "types of file",
    "workflow": "workflow",
    "max_tokens": "most tokens for a document",
    "max_dollars": "most dollars for a document",
    "fire_on_derived": "running on what other automations make",
}


def sentence_for(entry: AuditEntry, names: Names) -> str:
    told = Told(entry, names)
    if entry.action not in SENTENCES:  # a later release wrote it
        return f"{told.who}: {label(entry.action)}."
    return f"{SENTENCES[entry.action](told)}."


def _member_changed(e: Told) -> str:
    role = with_article(e["role"])
    if not e["was"]:
        return f"{e.who} saved {e.person} as {role}"
    is_new_role: bool = e["role"] != e["role_was"]
    if e["was"] != e["name"]:
        return f"{e.who} renamed {e['was']} to {e.person}" + f", and made them {role}" * is_new_role
    if is_new_role:
        return f"{e.who} made {e.person} {role} instead of {with_article(e['role_was'])}"
    return f"{e.who} saved {e.person} with no change of name or role"


def _token_created(e: Told) -> str:
    return f"{e.who} signed in" if e["session"] else f"{e.who} made {e.the('token')}{e.for_member}"


def _token_revoked(e: Told) -> str:
    if e["session"]:
        return (
            f"{e.who} ended a session of {e.member}" if e.for_member else f"{e.who} signed out of a browser"
        )
    return f"{e.who} revoked {e.the('token')}" + f" of {e.member}" * bool(e.for_member)


def _identity(e: Told) -> str:
    return f"the sender {e.entry.subject}" if "@" in e.entry.subject else e.the("upload identity")


def _automation(e: Told) -> str:
    if e["name"] or not e["prefix"]:
        return e.the("automation")
    return f"the automation for the folder {quoted(e['prefix'].rstrip('/'))}"


def _trigger_changed(e: Told) -> str:
    detail = e.entry.detail
    given = ((words, e[name]) for name, words in TRIGGER_SETTINGS.items() if name in detail)
    changes = [f"{words} to {value(setting, words)}" for words, setting in given]
    changes += ["its options"] * ("input" in detail)
    if e["was"] and e["was"] != e["name"]:
        changes.insert(0, f"its name, which was {quoted(e['was'])}")
    return _switched_or_changed(e, e.the("automation"), changes)


def _webhook_changed(e: Told) -> str:
    changes = [f"its {name}" for name in ("events", "description") if name in e.entry.detail]
    return _switched_or_changed(e, _webhook(e), changes)


def _switched_or_changed(e: Told, thing: str, changes: list[str]) -> str:
    if e["enabled"] is None:
        return f"{e.who} {'changed' if changes else 'saved'} {thing}{listed(changes)}"
    switched = f"{e.who} switched {'on' if e['enabled'] else 'off'} {thing}"
    return f"{switched}, and changed it{listed(changes)}" if changes else switched


def _webhook(e: Told) -> str:
    return e.the("webhook to") if e.names.subject else "a webhook"


def _language(locale: str | None) -> str:
    return str(conventions(locale).get_display_name("en")) if locale else "every language"


def _translation(e: Told) -> str:
    """A memory entry's id holds its owner and then its locale."""
    owner, locale, *_ = e.entry.subject.split(".")
    line = (
        quoted(e["source"])
        if e["source"]
        else "a form's line"
        if owner == "team"
        else f"a line of {e.document}"
    )
    return f"the wording of {line} in {_language(locale)}"


def _corrected(e: Told) -> str:
    changes = (change(each["field"], each.get("from"), each.get("to")) for each in e["changes"] or [])
    return f"{e.who} corrected {e.document}{listed(changes)}"


def _coded(e: Told) -> str:
    if not e["coding"]:
        return f"{e.who} removed the coding of {e.document}"
    parts = (
        f"{label(name)} {e['coding'][name]}"
        for name in ("account", "cost_centre", "tax_key")
        if e["coding"].get(name)
    )
    return f"{e.who} coded {e.document} to {', '.join(parts)}"


def _paid(e: Told) -> str:
    how = {"statement": ", as a bank statement shows", "set_off": ", by setting it off"}.get(e["source"], "")
    return f"{e.who} marked {e.document} as paid{e.on('day')}{how}"


def _line(e: Told) -> str:
    return f"a bank line of {day(e['line_id'] or e.entry.subject)}"


def _account(e: Told) -> str:
    return f"the account {value(e['iban'], 'IBAN')} of {e.the('vendor')}"


def _invoices(e: Told) -> str:
    return count(len(e["record_ids"] or []), "invoice")


def _renamed_or(e: Told, noun: str, verb: str) -> str:
    if e["was"] and e["was"] != e["name"]:
        return f"{e.who} renamed the {noun} {quoted(e['was'])} to {quoted(e['name'])}"
    return f"{e.who} {verb} {e.the(noun)}"


PEOPLE: Sentences = {
    "team.created": lambda e: f"The team was set up, with {e.person} as its owner",
    "team.restored": lambda e: f"The team was restored from a backup that was made{e.on('began_at')}",
    "member.created": lambda e: f"{e.who} added {e.person} as {with_article(e['role'])}",
    "member.changed": _member_changed,
    "member.removed": lambda e: f"{e.who} removed {e.person} from the team",
    "member.erased": lambda e: "The name of a former member was erased",
    "member.invited": lambda e: f"{e.who} invited {e.person} to sign in as {e['email']}",
    "member.uninvited": lambda e: f"{e.who} untied {e.person} from the sign-in provider",
    "member.link_created": lambda e: f"{e.who} made an account link for {e.person}",
    "member.joined": lambda e: f"{e.who} joined by signing in as {e['email'] or e['account']}",
    "domain.allowed": lambda e: f"{e.who} let everyone at {e['domain']} join as {with_article(e['role'])}",
    "domain.removed": lambda e: f"{e.who} stopped people at {e['domain']} from joining",
    "sign_in_code.created": lambda e: f"{e.who} made a sign-in link for {e.person}",
    "token.created": _token_created,
    "token.revoked": _token_revoked,
    "identity.created": lambda e: f"{e.who} registered {_identity(e)}{e.for_member}",
    "identity.removed": lambda e: f"{e.who} removed {_identity(e)}",
}
SETTINGS: Sentences = {
    "policy.changed": lambda e: (
        f"{e.who} changed the policy{listed(differences(e['before'] or {}, e['after'] or {}))}"
    ),
    "budget.changed": lambda e: (
        f"{e.who} changed the budget"
        + listed(f"{words} to {e[name]:,}" for name, words in LIMITS.items() if e[name] is not None)
    ),
    "webhook.created": lambda e: f"{e.who} added {_webhook(e)}",
    "webhook.changed": _webhook_changed,
    "webhook.rotated": lambda e: f"{e.who} renewed the secret of {_webhook(e)}",
    "webhook.resent": lambda e: (
        f"{e.who} had {_webhook(e)} send {'a delivery' if e['delivery_id'] else 'what had failed'} again"
    ),
    "webhook.deleted": lambda e: f"{e.who} deleted {_webhook(e)}",
    "term.saved": lambda e: (
        f"{e.who} put {quoted(e['source'])} in the glossary, as {quoted(e['target'])} in {_language(e['locale'])}"
    ),
    "term.removed": lambda e: f"{e.who} removed {quoted(e['source'])} from the glossary",
    "memory.corrected": lambda e: f"{e.who} changed {_translation(e)}{e.if_given('target', ' to “{}”')}",
    "memory.removed": lambda e: f"{e.who} removed {_translation(e)}",
    "kind.saved": lambda e: _renamed_or(e, "kind of document", "saved"),
    "lesson.forgotten": lambda e: (
        f"{e.who} had the reader forget what it had learned from {e.document if e['document_id'] else 'a document'}"
    ),
}
RUNS: Sentences = {
    "trigger.created": lambda e: f"{e.who} made {_automation(e)}",
    "trigger.changed": _trigger_changed,
    "trigger.deleted": lambda e: f"{e.who} deleted {_automation(e)}",
    "trigger.backfilled": lambda e: f"{e.who} ran {_automation(e)} on {count(e['fires'], 'earlier file')}",
    "fire.failed": lambda e: f"Postroom could not run {_automation(e)} on {e.document}",
    "run.started": lambda e: f"{e.who} started a run on {e.document}",
    "run.cancelled": lambda e: f"{e.who} cancelled a run on {e.document}",
    "run.started_in_console": lambda e: f"An operator started a run on {e.document} in AWS",
    "run.redriven": lambda e: f"An operator restarted a failed run on {e.document} in AWS",
    "queue.paused": lambda e: "Postroom paused the queue of runs",
    "queue.resumed": lambda e: f"{e.who} resumed the queue of runs",
}
DOCUMENTS: Sentences = {
    "upload.refused": lambda e: (
        f"Postroom refused an upload of {e.document}" + f" by {e.who}" * bool(e.entry.actor)
    ),
    "delete.refused": lambda e: (
        f"Postroom kept {e.document}, which {e.names.actor or 'someone'} deleted in the bucket"
    ),
    "document.trashed": lambda e: f"{e.who} put {e.document} in the trash",
    "document.restored": lambda e: f"{e.who} restored {e.document} from the trash",
    "document.deleted": lambda e: f"{e.who} deleted {e.document} for good",
    "document.erased": lambda e: "The name of a deleted document was erased",
    "document.split": lambda e: f"{e.who} split {e.document}{e.if_given('pages', ' into the pages {}')}",
    "document.visibility": lambda e: f"{e.who} made {e.document} {VISIBILITIES[e['visibility']]}",
    "grant.created": lambda e: (
        f"{e.who} let {e.member} {e['capability']} {e.document}"
        + (f" until {day(e['expires_at'])}" if e["expires_at"] else "")
    ),
    "grant.revoked": lambda e: f"{e.who} stopped sharing {e.document} with {e.member}",
    "hold.placed": lambda e: f"{e.who} put {e.document} on legal hold",
    "hold.lifted": lambda e: f"{e.who} lifted the legal hold on {e.document}",
    "node.added": lambda e: f"{e.who} added to the outline of {e.document}",
    "node.changed": lambda e: f"{e.who} changed the outline of {e.document}",
    "mail.refused": lambda e: f"Postroom held back a mail from {e['sender']}",
    "mail.let_in": lambda e: f"{e.who} let in {e.document}, a mail from {e['sender']}",
    "mail.turned_away": lambda e: f"{e.who} turned away {e.document}, a mail from {e['sender']}",
    "record.corrected": _corrected,
    "record.accepted": lambda e: f"{e.who} accepted {e.document} despite its flags",
    "record.approved": lambda e: f"{e.who} approved {e.document}",
    "record.dismissed": lambda e: f"{e.who} dismissed {e.document}{e.if_given('reason', ': “{}”')}",
    "record.reopened": lambda e: f"{e.who} reopened {e.document}",
}
BOOKS: Sentences = {
    "record.coded": _coded,
    "record.paid": _paid,
    "record.unpaid": lambda e: f"{e.who} took back that {e.document} was paid{e.on('day')}",
    "record.returned": lambda e: f"{e.who} recorded that the payment of {e.document} came back{e.on('day')}",
    "record.paid_in_part": lambda e: f"{e.who} marked {e.document} as paid in part, by {_line(e)}",
    "record.unpaid_in_part": lambda e: f"{e.who} took back the part payment of {e.document} by {_line(e)}",
    "payment.made": lambda e: (
        f"{e.who} made a payment file for {_invoices(e)}, of {e['total']:,.2f} EUR in all"
    ),
    "payment.cancelled": lambda e: (
        f"{e.who} cancelled a payment file for {_invoices(e)}"
        + e.if_given("bank_refused", ", which the bank had refused")
    ),
    "payments.resumed": lambda e: f"{e.who} resumed payments after the restore",
    "account.confirmed": lambda e: f"{e.who} confirmed {_account(e)}",
    "account.withdrawn": lambda e: f"{e.who} withdrew {_account(e)}",
    "vendor.imported": lambda e: (
        f"{e.who} imported {e.the('vendor')}, with {count(len(e['accounts'] or []), 'account')}"
    ),
    "vendor.numbered": lambda e: (
        f"{e.who} changed {e.the('vendor')}{listed([change('number', e['before'], e['after'])])}"
    ),
    "vendor.renamed": lambda e: _renamed_or(e, "vendor", "named"),
    "vendor.merged": lambda e: (
        f"{e.who} merged {quoted(e['was']) if e['was'] else 'another vendor'} into {e.the('vendor')}"
    ),
    "statement.imported": lambda e: (
        f"{e.who} imported {e.the('bank statement')}, with {count(e['entries'], 'line')}"
    ),
    "bank_line.matched": lambda e: (
        f"{e.who} matched {_line(e)} with {_invoices(e)}"
        + e.if_given("in_part", ", as a part payment")
        + e.if_given("in_full", ", in full though the amounts differ")
    ),
    "bank_line.ignored": lambda e: f"{e.who} ignored {_line(e)}",
    "bank_line.reopened": lambda e: f"{e.who} reopened {_line(e)}",
    "handover.made": lambda e: (
        f"{e.who} made hand-over {e.entry.subject}, of {count(e['records'], 'invoice')} for {LEDGERS[e['format']]}"
    ),
    "handover.taken_back": lambda e: (
        f"{e.who} took back hand-over {e.entry.subject} for {LEDGERS[e['format']]}"
    ),
}
SENTENCES = PEOPLE | SETTINGS | RUNS | DOCUMENTS | BOOKS
