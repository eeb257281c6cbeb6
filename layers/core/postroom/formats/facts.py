"""The facts that `probe` measures of a file. A guard may read only these names; None means "not measured"."""

from pydantic import BaseModel, ConfigDict, Field


class Facts(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    format: str | None = Field(None, description="The format that the bytes have, such as `pdf` or `xlsx`.")
    byte_count: int | None = Field(None, description="The size of the file.")
    page_count: int | None = Field(None, description="Pages, slides or sheets.")
    char_count: int | None = Field(None, description="Characters of text. Not measured where OCR is needed.")
    unit_count: int | None = Field(
        None, description="Lines, rows and paragraphs. Not measured for a PDF or image."
    )
    sheet_count: int | None = Field(None, description="Sheets of a workbook; a CSV file has one.")
    has_text_layer: bool | None = Field(None, description="Some text can be read without OCR.")
    is_scanned: bool | None = Field(None, description="At least one whole page needs OCR.")
    has_headings: bool | None = Field(None, description="The document declares headings.")
    has_tables: bool | None = Field(
        None, description="It has rows of cells. Not measured for a PDF or image."
    )
    has_pictures: bool | None = Field(None, description="A PDF, Word file or presentation holds pictures.")
    is_conversation: bool | None = Field(None, description="It is a chat, or a mail that quotes its thread.")
    is_recording: bool | None = Field(None, description="It is sound, which must be transcribed.")
    has_sheets: bool | None = Field(None, description="It is a workbook or a CSV file.")
    has_einvoice: bool | None = Field(None, description="It is, or carries, e-invoice XML.")
    has_model: bool | None = Field(None, description="A model is configured.")
    has_embedder: bool | None = Field(None, description="An embedding model is configured.")

    @property
    def needs_ocr(self) -> bool:
        """Whether a page does, or only a picture on one."""
        return bool(self.is_scanned or (self.page_count and self.char_count is None))
