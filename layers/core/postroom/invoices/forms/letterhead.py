"""The name at the head of a document's first page."""

from postroom.invoices.forms.entries import Form
from postroom.invoices.forms.labels import colon_in
from postroom.invoices.reader.cells import Cell, Layout, Spot
from postroom.invoices.reader.names import ends_a_name, has_postcode, name_in, runs_on

_HEAD_ROWS = 3


def letterhead(form: Form) -> Spot | None:
    """The first name with a legal form or an address, unless another stands level with it in the same type."""
    layout = form.layout
    labelled = {spot.cell for each in form.entries for spot in (each.label, each.value) if spot}
    cells = (cell for row in layout.rows[:_HEAD_ROWS] for cell in row)
    names = [spot for cell in cells if cell not in labelled and (spot := _name(layout, cell))]
    level = [each for each in names if each.cell.row == names[0].cell.row]
    large = [each for each in names if layout.is_large(each.cell)]
    return own[0] if len(own := large[:1] if len(large) == 1 else level) == 1 else None


def _name(layout: Layout, cell: Cell) -> Spot | None:
    name, under = name_in(cell.text), layout.below(cell, reach=1.5)
    if not name or colon_in(cell.text) or name.text not in cell.text or has_postcode(cell.plain[:8]):
        return None
    if ends_a_name(cell.plain) or runs_on(cell.plain) or (under and ends_a_name(under.plain)):
        return None  # one of its lines is not the name
    further = under and under.has_digit and layout.below(under)
    is_addressed = any(has_postcode(each.plain) for each in (cell, under, further) if each)
    at = cell.text.find(name.text)
    return Spot(cell, at, at + len(name.text)) if name.is_legal or is_addressed else None
