"""Translating documents, templates and forms into one locale."""

import re
from collections.abc import Callable, Mapping, Sequence

from postroom.errors import LimitExceeded
from postroom.formats import media_types
from postroom.formats.locales import check_locale, lineage
from postroom.inference import Inference, NoModel
from postroom.rendering import Rendered, Template, render
from postroom.rendering.schema_shape import Schema
from postroom.translation.checks import fault_in
from postroom.translation.glossary import Glossary
from postroom.translation.memory import Entry, TranslationMemory
from postroom.translation.model_translator import ModelTranslator, quoted
from postroom.translation.segments import Rewriter

MAX_CHARACTERS = 500_000
MAX_WORDING = 100_000  # characters of a template


class Translator:
    """Translates into one locale. An `owner` is the document whose memory is used; None is the team's."""

    def __init__(self, locale: str, inference: Inference, memory: TranslationMemory) -> None:
        self.locale = check_locale(locale)
        self.warnings: list[str] = []
        self._inference = inference
        self._memory = memory
        self._glossary = Glossary(memory.glossary(), self.locale)

    def template(
        self, template: Template, owner: str | None, wording: Mapping[str, str] | None = None
    ) -> Template:
        """The template with its wording translated and its tags as they were. `wording` is shipped with it."""
        content = self._rewrite(
            _rewriting(template.content, template.format), owner, wording or {}, MAX_WORDING
        )
        return Template(content, template.format)

    def lines(
        self, template: Template, owner: str | None, wording: Mapping[str, str]
    ) -> dict[str, str | None]:
        """Each segment of a template, with the translation that it has without a model."""
        segments = self._segments(_rewriting(template.content, template.format), MAX_WORDING)
        known = self._known(segments, owner, wording)
        return {segment: known.get(segment) for segment in segments}

    def fill(
        self,
        template: Template,
        data: object,
        owner: str,
        *,
        schema: Schema | None,
        format: str | None = None,
    ) -> Rendered:
        """Fill a template for this locale. Of the data, only printed `x-translate` fields are translated."""
        values: list[str] = []

        def note(value: str) -> str:
            values.append(value)
            return value

        plain = render(template, data, schema=schema, locale=self.locale, reword=note)
        distinct = list(dict.fromkeys(values))
        said = self._values(distinct, owner)
        if said == distinct and format != "pdf":
            return plain
        reword = dict(zip(distinct, said, strict=True)).__getitem__
        return render(template, data, schema=schema, locale=self.locale, format=format, reword=reword)

    def document(self, content: bytes, name: str, text: str, owner: str) -> Rendered:
        """DOCX, Markdown and HTML keep their structure. Anything else becomes its `text`, as it was read."""
        found = media_types.sniff(content)
        if found in ("text", "csv", "html", "markdown"):
            named = name.lower().rpartition(".")[2]
            found = {"md": "markdown", "markdown": "markdown", "html": "html", "htm": "html"}.get(
                named, found
            )
        extension = {"docx": "docx", "html": "html", "markdown": "md"}.get(found, "txt")
        source = text.encode() if extension == "txt" else content
        return Rendered(self._rewrite(_rewriting(source, extension), owner, {}, MAX_CHARACTERS), extension)

    def _rewrite(
        self, rewrite: Callable[[Rewriter], bytes], owner: str | None, wording: Mapping[str, str], limit: int
    ) -> bytes:
        """Translates in two passes of `rewrite`: one to collect the segments, and one to replace them."""
        known, missing = self._translate(self._segments(rewrite, limit), owner, wording)
        if missing:
            raise NoModel(self._why_a_model(missing))
        return rewrite(Rewriter(known.__getitem__, self.locale, self._glossary.spans))

    def _values(self, values: list[str], owner: str) -> list[str]:
        """Translates field values. With no model, unknown ones stay, with a warning: the form is still of use."""
        segments = self._segments(lambda rewriter: list(map(rewriter.text, values)), MAX_CHARACTERS)
        known, missing = self._translate(segments, owner, {})
        if missing:
            self.warnings.append("no model configured, so the fields' own words are left untranslated")
        rewriter = Rewriter(lambda segment: known.get(segment, segment), self.locale, self._glossary.spans)
        return list(map(rewriter.text, values)) if known else values

    def _segments(self, rewrite: Callable[[Rewriter], object], limit: int) -> list[str]:
        found: dict[str, str] = {}

        def note(segment: str) -> str:
            return found.setdefault(segment, segment)

        rewrite(Rewriter(note, self.locale, self._glossary.spans, only_collects=True))
        if sum(map(len, found)) > limit:
            raise LimitExceeded(f"the text is longer than the {limit:,} characters that are translated")
        return list(found)

    def _translate(
        self, segments: list[str], owner: str | None, wording: Mapping[str, str]
    ) -> tuple[dict[str, str], list[str]]:
        """The translations, and the segments that have none for want of a model."""
        known = self._known(segments, owner, wording)
        missing = [segment for segment in segments if segment not in known]
        if missing and self._inference.configured:
            return known | self._ask(missing, owner), []
        return known, missing

    def _known(
        self, segments: Sequence[str], owner: str | None, wording: Mapping[str, str]
    ) -> dict[str, str]:
        """Translates with no model, by the first that passes: a correction, a term, shipped wording, the memory."""
        if not segments:
            return {}
        shelves: list[tuple[str, Mapping[str, Entry]]] = [
            (locale, self._memory.look_up(locale, segments, document))
            for locale in lineage(self.locale)
            for document in dict.fromkeys([owner, None])
        ]
        known = {}
        for segment in segments:
            entries = [(locale, shelf[segment]) for locale, shelf in shelves if segment in shelf]
            corrections = [entry.translation for _, entry in entries if entry.corrected]
            remembered = [entry.translation for locale, entry in entries if locale == self.locale]
            for said in filter(
                None, [*corrections, self._glossary.whole(segment), wording.get(segment), *remembered]
            ):
                if not (fault := fault_in(segment, said, self._glossary)):
                    known[segment] = said
                    break
                if said in corrections:
                    self.warnings.append(f"a correction for {self.locale} is not used: {fault}")
            if segment in wording and segment not in known and not self._inference.configured:
                known[segment] = self._with_terms(segment, wording)
        return known

    def _with_terms(self, segment: str, wording: Mapping[str, str]) -> str:
        """Shipped wording, with the glossary's terms in place of its own where it has those as labels."""
        said, labels = wording[segment], {each.casefold(): own for each, own in wording.items()}
        for term in self._glossary.missing_from(segment, said):
            own = re.search(re.escape(labels.get(term.source.casefold(), "\0")), said, re.IGNORECASE)
            if own:
                said = said.replace(own[0], term.target.lower() if own[0].islower() else term.target)
            else:
                self.warnings.append(
                    f"no model configured: {quoted(said)} does not use the term {term.target!r}"
                )
        return said

    def _ask(self, segments: Sequence[str], owner: str | None) -> dict[str, str]:
        answers: dict[str, str] = {}

        def keep(translations: Mapping[str, str]) -> None:
            answers.update(translations)
            self._memory.remember(self.locale, translations, owner)

        ModelTranslator(self._inference, self.locale, self._glossary, keep).translate(segments)
        if len(segments) >= 3 and all(segment == said for segment, said in answers.items()):
            self.warnings.append(
                f"the model changed nothing: check that the text is in {self.locale} already"
            )
        return answers

    def _why_a_model(self, missing: Sequence[str]) -> str:
        first, others = missing[0], f" and {len(missing) - 1} more" if len(missing) > 1 else ""
        return f"no model configured to translate {quoted(first)}{others} to {self.locale}"


def _rewriting(content: bytes, extension: str) -> Callable[[Rewriter], bytes]:
    if extension == "docx":
        from postroom.translation.docx import WordText

        return WordText(content).rewrite
    from postroom.formats.readers.plain import decode
    from postroom.translation import html, markdown, plain

    text = content.decode() if extension == "txt" else decode(content).replace("\r\n", "\n")
    rewrite = {"html": html.rewrite_page, "md": markdown.rewrite, "txt": plain.rewrite}[extension]
    return lambda rewriter: rewrite(text, rewriter).encode()
