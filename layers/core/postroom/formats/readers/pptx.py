"""PowerPoint: each slide is a page, with its title first and the speaker's notes last."""

from collections.abc import Iterator
from zipfile import ZipFile

from postroom.formats import limits
from postroom.formats.readers.office_zip import (
    linked_part,
    main_part,
    open_archive,
    parse_part,
    related,
    relationships,
    warn_of_pictures,
)
from postroom.formats.readers.text_builder import Draft
from postroom.formats.readers.text_style import Run, as_seen
from postroom.formats.readers.xml import Element


def read_pptx(content: bytes, draft: Draft) -> None:
    archive = open_archive(content)
    main = main_part(archive)
    links = relationships(archive, main)
    slides = parse_part(archive, main).findall("{*}sldIdLst/{*}sldId")
    limits.PAGES.check(len(slides))
    for part in dict.fromkeys(linked_part(slide, links) for slide in slides):
        draft.start_page()
        _read_slide(archive, part, draft)
    warn_of_pictures(archive, draft)


def _read_slide(archive: ZipFile, part: str, draft: Draft) -> None:
    slide = parse_part(archive, part)
    if slide.get("show") in ("0", "false"):
        draft.left_out("hidden")
        return
    for fallback in slide.findall(".//{*}Fallback"):
        fallback.clear()
    for shape in sorted(slide.iter("{*}sp", "{*}tbl"), key=lambda shape: not _is_title(shape)):
        if _is_title(shape):
            draft.add_paragraph(" ".join(" ".join(_paragraphs(shape, draft)).split()), level=1)
        elif rows := shape.findall("{*}tr"):
            for row in rows:
                draft.add_row(" ".join(_paragraphs(cell, draft)) for cell in row.iterfind("{*}tc"))
        else:
            draft.add_paragraph("\n".join(_paragraphs(shape, draft)))
    for diagram in related(archive, part, "diagramData"):
        draft.add_paragraph("\n".join(_paragraphs(parse_part(archive, diagram), draft)))
    for chart in related(archive, part, "chart"):
        _read_chart(parse_part(archive, chart), draft)
    for notes in related(archive, part, "notesSlide"):
        for shape in parse_part(archive, notes).iter("{*}sp"):
            if _placeholder(shape) == "body":
                draft.add_paragraph("\n".join(_paragraphs(shape, draft)))


def _read_chart(chart: Element, draft: Draft) -> None:
    """Adds a chart's titles to the draft, then a row for each point: series, category, value."""
    draft.add_paragraph("\n".join(_paragraphs(chart, draft)))
    for series in chart.iter("{*}ser"):
        name = series.findtext("{*}tx//{*}v") or ""
        labels = {point.get("idx"): point.findtext("{*}v") for point in series.iterfind("{*}cat//{*}pt")}
        for point in series.iterfind("{*}val//{*}pt"):
            draft.add_row([name, labels.get(point.get("idx")) or "", point.findtext("{*}v") or ""])


def _paragraphs(element: Element, draft: Draft) -> Iterator[str]:
    is_hidden = any(
        each.get("hidden") in ("1", "true")
        for shape in (element, *element.iterancestors("{*}grpSp", "{*}graphicFrame"))
        for each in shape.iterfind("*/{*}cNvPr")
    )
    for paragraph in element.iter("{*}p"):
        runs = map(_run, paragraph.iter("{*}t", "{*}br"))
        yield as_seen(((text, "hidden" if is_hidden else look) for text, look in runs), draft)


def _run(text: Element) -> Run:
    if text.tag.endswith("}br"):
        return "\n", "plain"
    format = next(text.itersiblings("{*}rPr", preceding=True), text)
    if format.get("strike", "noStrike") != "noStrike":
        return text.text or "", "struck through"
    return text.text or "", "plain" if format.get("baseline", "0")[:1] in "0-" else "raised"


def _placeholder(shape: Element) -> str | None:
    placeholder = shape.find("{*}nvSpPr/{*}nvPr/{*}ph")
    return None if placeholder is None else placeholder.get("type")


def _is_title(shape: Element) -> bool:
    return _placeholder(shape) in ("title", "ctrTitle")
