"""Pages that look like a document of their own, and belong to the invoice before them."""

from postroom.splitting.document_classes import NOT_TO_PAY
from postroom.splitting.document_so_far import Document
from postroom.splitting.headings import PAYABLE
from postroom.splitting.page_signs import Signs, amounts_in
from postroom.splitting.vocabulary import letters_of

PAPERS = {kind: NOT_TO_PAY[kind] for kind in ("order", "delivery_note", "quote")}


def is_its_paper(invoice: Document, page: Signs) -> bool:
    """Whether a page begins an order, a delivery note or a quote that is about this invoice's goods."""
    is_finished = (
        invoice.has_total and not invoice.awaits_more and not (page.counter and page.counter.page > 1)
    )
    if not (is_finished and _is_only_a_paper(invoice, page)):
        return False
    # A pro forma invoice asks for money, so the same sum alone does not make it this one's.
    is_same_sum = page.kind != "quote" and max(page.totals, default=0) in invoice.amounts - {0}
    return is_same_sum or _is_named(invoice, page)


def is_its_next_page(invoice: Document, page: Signs) -> bool:
    """Whether an invoice that has no total yet goes on, under the order or delivery that its lines are of."""
    if invoice.has_total or page.has_addressee or not _is_only_a_paper(invoice, page):
        return False
    is_tied = _is_named(invoice, page) or bool(page.margins & invoice.margins)
    return page.has_total and (is_tied or not invoice.amounts)


def _is_only_a_paper(invoice: Document, page: Signs) -> bool:
    is_invoice_too = page.is_titled_payable or not page.invoice_numbers <= invoice.numbers
    return invoice.first.kind in PAYABLE and page.kind in PAPERS and page.has_title and not is_invoice_too


def _is_named(invoice: Document, page: Signs) -> bool:
    return any(map(invoice.shows, page.references)) or any(map(page.shows, invoice.numbers))


def is_its_slip(invoice: Document, page: Signs) -> bool:
    """Whether a page on payment is about this invoice."""
    if not (page.invoice_numbers <= invoice.numbers and invoice.first.kind in PAYABLE):
        return False
    if page.kind not in ("other", "receipt", invoice.first.kind) or invoice.begins_again(page):
        return False
    if page.has_total and not invoice.shares_total(page):
        return False
    return not asks_for_more(invoice, page) and not _is_anothers(invoice, page)


def asks_for_more(invoice: Document, page: Signs) -> bool:
    """Whether a page has amounts, and neither one of the invoice's nor its number."""
    amounts = page.amounts - {0}
    return bool(amounts) and not amounts & invoice.amounts and not any(map(page.shows, invoice.numbers))


def is_its_details(invoice: Document, page: Signs) -> bool:
    """Whether a page with no head of its own works out the invoice's total, or lists a payment to its sender."""
    if page.kind != "other" or page.has_addressee or page.is_for_payment:
        return False
    if page.has_total:
        return max(page.totals) in invoice.totals and len(page.amounts & invoice.amounts - {0}) > 1
    rows = (line for line in page.words.split("\n") if amounts_in(line))
    return any(letters_of(cell) in invoice.first.letterhead for row in rows for cell in row.split("\t"))


def _is_anothers(invoice: Document, page: Signs) -> bool:
    """Whether a page has all that an invoice needs, under a letterhead that this one lacks."""
    is_invoice = page.kind == invoice.first.kind and page.has_title and page.has_date and page.has_total
    return is_invoice and not page.letterhead <= invoice.wording
