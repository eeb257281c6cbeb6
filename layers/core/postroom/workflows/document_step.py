"""The `text` step of a workflow that takes one document at a time."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import Field, PrivateAttr

from postroom.engine import File, NonRetryableError, Part, RuntimeContext
from postroom.engine.records import Records
from postroom.extraction.rule_readers import EINVOICES_IN_FILE
from postroom.formats.text import Text
from postroom.workflows.extraction.lanes import MAIN, SchemaOption, load_lanes, load_schema
from postroom.workflows.reading import ForClass, ReadText, SourceText

if TYPE_CHECKING:
    from postroom.splitting.boundaries import Boundaries, Identity
    from postroom.splitting.document_classes import DocumentClass
    from postroom.splitting.einvoices import Carried
    from postroom.splitting.pieces import Division

_CANNOT_READ = ("unreadable", "limit_exceeded", "ocr_unavailable")


class ReadDocument(ReadText):
    """Reads the source's text and tells its class. If it holds several documents, publishes each instead."""

    kind: Literal["read_document"] = "read_document"  # type: ignore[assignment]

    split: bool = Field(True, description="Look for several documents in a mail, a PDF or a TIFF.")

    _schema: Any = PrivateAttr("invoice")
    _classes: Mapping[Any, ForClass] = PrivateAttr({})
    _is_asserted: bool = PrivateAttr(False)
    _rereads: bool = PrivateAttr(False)

    def given(
        self, schema: Any, classes: Mapping[Any, ForClass], *, is_asserted: bool, rereads: bool
    ) -> Self:
        """A copy with the workflow's options. They cannot be arguments of `run`, as a plain `ReadText` lacks them."""
        copy = self.model_copy()
        copy._schema, copy._classes, copy._is_asserted, copy._rereads = schema, classes, is_asserted, rereads
        return copy

    def has_values(self, records: Records) -> bool:
        """Whether a person has given the document's values, which are then those of the whole file."""
        return self._is_asserted or (not self._rereads and records.correction(MAIN) is not None)

    def run(self, ctx: RuntimeContext, file: File) -> SourceText | None:  # type: ignore[override]
        has_values = self.has_values(ctx.records)
        try:
            return self._read(ctx, file, looks=self.split and not has_values)
        except NonRetryableError as error:
            if not (has_values and error.code in _CANNOT_READ):
                raise
            ctx.divide([])
            ctx.warn(f"A person's values were used, and the file was not read. {error}")
            return SourceText(file=file, text=Text(str(ctx.facts.format), ()), is_read=False)

    def _read(self, ctx: RuntimeContext, file: File, *, looks: bool) -> SourceText | None:
        from postroom.formats.readers import unwrapped
        from postroom.splitting.pieces import Division

        content, format = unwrapped(ctx.files.read(file)), ctx.facts.format
        division = Division()
        if format == "zip" or (format == "eml" and looks):
            from postroom.splitting.attachments import divide_mail, divide_zip

            divide = divide_zip if format == "zip" else divide_mail
            division = divide(content, _carried_by, seeks_invoices=_is_to_pay(ctx, self._schema))
        elif format == "eml" and not self.has_values(ctx.records):
            from postroom.splitting.attachments import whole_mail

            division = whole_mail(content, _carried_by)
        if not division.pieces:
            source = super().run(ctx, file)
            carried = _carried_by(content) if ctx.facts.has_einvoice else []
            found = self._boundaries(ctx, source.text) if self.split else None
            division = _by_contents(ctx, content, source.text, carried, division, found, looks)
        _note(ctx, division)
        ctx.divide(
            [
                Part(
                    suffix=each.suffix,
                    content=each.content,
                    media_type=each.media_type,
                    is_whole=each.is_whole,
                )
                for each in division.pieces
            ]
        )
        if division.pieces:
            return None
        for message in division.unread:
            ctx.flag("attachment_unread", message)
        if division.doubts:
            ctx.flag("boundary_in_doubt", _doubt(division.doubts))
        chosen = self._classes.get(name := _class_of(source.text, carried), ForClass())
        ctx.note("class", name)
        if not self._is_asserted and _is_to_pay(ctx, chosen.schema_ or self._schema):
            _flag_what_may_not_be_to_pay(ctx, name, content, source.text)
        source = source.model_copy(update={"for_class": chosen})
        return _without(ctx, source, found.attached) if found and found.attached else source

    def _boundaries(self, ctx: RuntimeContext, text: Text) -> "Boundaries | None":
        from postroom.splitting.boundaries import find_boundaries
        from postroom.splitting.page_ranges import PAGED_FORMATS

        if not (text.format in (*PAGED_FORMATS, "eml") and text.pages):
            return None
        is_own = len(text.pages) > 1 and not _is_to_pay(ctx, self._schema)
        return find_boundaries(text, _identities(ctx, text, self._schema) if is_own else {})


def _is_to_pay(ctx: RuntimeContext, schema: SchemaOption) -> bool:
    return bool(load_schema(schema, ctx.files.read).get("x-payable"))


def _identities(ctx: RuntimeContext, text: Text, schema: SchemaOption) -> dict[int, "Identity"]:
    """Each page is read alone, since only its kind's labels and lessons tell where such a document begins."""
    from postroom.splitting.own_pages import only_page
    from postroom.workflows.extraction.readers import Readers

    [lane] = load_lanes(schema, {}, ctx.files.read)
    pages = text.pages if "number" in lane.described["roles"] else ()
    return {
        each.number: Readers(ctx, only_page(text, each), None)["builtin"].identity(lane) for each in pages
    }


def _flag_what_may_not_be_to_pay(
    ctx: RuntimeContext, name: "DocumentClass", content: bytes, text: Text
) -> None:
    from postroom.formats.readers.einvoice import unknown_syntaxes
    from postroom.splitting.document_classes import NOT_TO_PAY

    if name in NOT_TO_PAY:
        ctx.flag("not_an_invoice", f"This is {NOT_TO_PAY[name]}, not an invoice.")
    # In XML a mere code may make it a credit note, or name a factor.
    may_be_unknown = text.format == "eml" or (text.format == "xml" and not ctx.facts.has_einvoice)
    for sentence in unknown_syntaxes(content)[:1] if may_be_unknown else ():
        ctx.flag("unknown_syntax", f"{sentence} It is read as plain text, so check each value.")


def _carried_by(content: bytes) -> list["Carried"]:
    found: list[Carried] = resolve_name(EINVOICES_IN_FILE)(content)
    return found


def _by_contents(
    ctx: RuntimeContext,
    content: bytes,
    text: Text,
    carried: list["Carried"],
    so_far: "Division",
    found: "Boundaries | None",
    looks: bool,
) -> "Division":
    from postroom.splitting.page_ranges import PAGED_FORMATS
    from postroom.splitting.paged_files import divide_pages, xml_pieces

    if text.format in PAGED_FORMATS:
        by_hand = ctx.files.page_ranges() if len(text.pages) > 1 else ""
        cuts = by_hand or (found if looks else None)
        return divide_pages(content, text, carried, cuts) if cuts else so_far
    if looks and text.format == "xml" and len(carried) > 1:
        so_far.pieces = xml_pieces(carried)
    elif found and (found.doubts or len(found.documents) > 1):
        so_far.pieces = so_far.in_reserve
    return so_far


def _without(ctx: RuntimeContext, source: SourceText, attached: Mapping[int, str]) -> SourceText:
    """Leaves out an invoice's copy and the order behind it, whose lines would be read a second time."""
    from postroom.splitting.own_pages import without_pages

    ctx.note("attached", [{"page": page, "what": what} for page, what in attached.items()])
    text = source.text
    return source.model_copy(update={"text": without_pages(text, attached), "all_words": str(text)})


def _class_of(text: Text, carried: list["Carried"]) -> "DocumentClass":
    from postroom.splitting.document_classes import classify

    return carried[0].kind if carried else classify(text)


def _note(ctx: RuntimeContext, division: "Division") -> None:
    if division.pages:
        ctx.note("pages", division.pages)
    if division.doubts:
        ctx.note("doubts", division.doubts)
    if division.aside:
        ctx.note("set_aside", [each._asdict() for each in division.aside])


def _doubt(pages: list[int]) -> str:
    from postroom.splitting.page_ranges import in_words

    return f"Another document may begin on {in_words(pages)}. Split the file there, or accept it as one."
