"""What the team knows that bears on one document."""

from collections.abc import Iterable, Sequence
from functools import reduce

from postroom.extraction.checks.opinion import Settled
from postroom.extraction.field_values import Fields, text_in
from postroom.extraction.rule_readers import Known, Recall
from postroom.invoices.identity import compact, differ_in_legal_form, marks_of, name_marks, name_words
from postroom.invoices.knowledge.cues import head_of, labels_among, openings, own
from postroom.invoices.knowledge.lessons import (
    PAYABLE,
    Labels,
    Lesson,
    digest,
    hidden,
    kept_apart,
    layout_marks,
    shape,
)
from postroom.invoices.knowledge.page import Among, Page, cue_of
from postroom.invoices.reader.candidates import Candidates
from postroom.invoices.reader.cells import Unclear
from postroom.invoices.reader.knowledge import Habit, Knowledge
from postroom.invoices.reader.proofs import FIELDS
from postroom.invoices.reader.ranker import Candidate, Favour
from postroom.invoices.reader.roles import Role

EARLIER, LISTED = "the vendor's earlier records", "the team's vendors"
ROLES = {
    "subtotal": Role.SUBTOTAL,
    "prepaid": Role.PAID,
    "amount_due": Role.DUE,
    "total": Role.TOTAL,
} | FIELDS
AMONG: dict[str, Among] = {"date": "days", "due_date": "days"}
AMONG |= dict.fromkeys(("invoice_number", "order_reference", "payment_reference"), "codes")
_OUR_DETAILS = {"vendor": "names", "vendor_vat_id": "vat_ids", "iban": "accounts"}
_MOST_NAMES, _MOST_CONTACTS, _LAYOUT_MARKS = 40, 15, 12  # that are looked up; one request takes a hundred
_OWN_LABELS = 60
_FAVOUR = 30  # what each thing that is known of a candidate multiplies its odds by


def _marks(page: Page, labels: Labels, kind: str) -> list[str]:
    lone = [each.value for each in page.found.parties if "lone" in each.features]
    names = (lone + page.sellers)[:_MOST_NAMES]
    contacts = sorted(page.contacts, reverse=True)[:_MOST_CONTACTS]
    marks = {*name_marks(*names), *contacts}
    if kind == PAYABLE:
        return sorted({*marks, *layout_marks(labels, _LAYOUT_MARKS)})
    return sorted({*marks, *kept_apart(kind, [*marks, *sorted(labels)[:_OWN_LABELS]])})


def _is_labelled_as_another(party: Candidate) -> bool:
    """As in `Carrier: Fix Ltd`."""
    has_label = ":" in party.spot.cell.plain[: party.spot.start] or "left:colon" in party.features
    return has_label and not party.features & {"label:seller:0", "label:payee:0", "repeated"}


class TeamKnowledge(Knowledge):
    def __init__(self, found: Candidates, recall: Recall | None, kind: str) -> None:
        super().__init__(found)
        page = self.page = Page(found)
        self._kind, self._earlier = kind, EARLIER if kind == PAYABLE else "earlier records of its kind"
        labels = page.labels if kind == PAYABLE else labels_among(openings(found.layout))
        known = recall(_marks(page, labels, kind)) if recall else Known()
        self._ours = marks_of(known.company)
        ids = ((each, marks_of({"vat_ids": each["vat_ids"]})) for each in known.parties)
        self._vendors = [
            (each, marks_of(each)) for each, own in ids if not self._has_other_id(map(hidden, own))
        ]
        # A person's word comes first. Among equals, the newest stays in front.
        self._lessons = [Lesson(**each) for each in known.lessons if each["kind"] == kind]
        self._lessons.sort(key=lambda each: not each.by_person)
        told = ((each, self._is_of(each)) for each in self._lessons)
        fitting = [(each, is_of) for each, is_of in told if each.fit(labels, same_issuer=is_of)]
        fitting.sort(key=lambda pair: (not pair[0].by_person, not pair[1]))
        self._fitting = [each for each, _ in fitting]
        self.issuer = next((each for each, is_of in fitting if is_of), None)
        self.lesson = next(iter(self._fitting), None)
        if self.lesson:
            self.take(self.lesson)

    def _is_of(self, lesson: Lesson) -> bool:
        """Whether the page has all of an issuer's signs, and neither another likely seller nor another VAT id."""
        if not (lesson.issuer and self.page.signs.issuperset(lesson.issuer)):
            return False
        seller = self.page.likely("vendor")
        return (not seller or hidden(seller.value) in lesson.names) and not self._has_other_id(lesson.vat_ids)

    def _has_other_id(self, theirs: Iterable[str]) -> bool:
        """Whether the page has another VAT id in place of one of these, which are hidden."""
        own = set(map(hidden, self.page.vat_ids - self._ours))
        known = set(theirs) - set(map(hidden, self._ours))
        return bool(own - known and known - own)

    def take(self, lesson: Lesson) -> None:
        """Reads the amounts again, with the roles of a lesson and the decimal mark of the issuer's."""
        found, roles = self.found, dict[str, Role]()
        if self.issuer and self.issuer.decimal_mark and not found.layout.convention.decimal_mark:
            found.layout.convention = found.layout.convention._replace(decimal_mark=self.issuer.decimal_mark)
            found = Candidates(found.text, found.layout)
        for field, role in ROLES.items():
            roles |= {cue: roles.get(cue, Role.NONE) | role for cue in lesson.cues.get(field, ())}
        figures = [each.in_role(roles.get(cue_of(each), each.role)) for each in found.every_figure]
        if figures != found.every_figure:
            found = Candidates(found.text, found.layout, figures)
        self.page = self.page if found is self.found else Page(found)
        self.found, self.lesson, self.is_taught = found, lesson, True

    def taught(self, field: str) -> Sequence[Candidate]:
        if field != "total" or not self.lesson:
            return self.at_cues(field, AMONG[field]) if field in AMONG else ()
        cues, excused = self.lesson.cues.get(field, ()), self.lesson.excused
        own = [each for each in self.found.totals if any(cue_of(figure) in cues for figure in each.printings)]
        # What speaks against it here must have done so on the lesson's page too.
        return own if any(each.warnings.issubset(excused) for each in own[-1:]) else ()

    def at_cues(self, field: str, among: Among) -> list[Candidate]:
        cues = self.lesson.cues.get(field, ()) if self.lesson else ()
        found = self.page.cues(among) if cues else {}
        if exact := [each for each, cue in found.items() if cue in cues]:
            return exact
        # A long value may run into the label beside it.
        long = ((each, each.label.split()) for each in found if len(each.label) > 30)
        ends = ((each, {f"{among} {digest(''.join(words[-n:]))}" for n in (2, 3)}) for each, words in long)
        return [each for each, own in ends if own.intersection(cues)]

    def cues(self, name: str) -> Sequence[str]:
        """The newest lesson that has any, less the places that an older one shows to be chance."""
        found = [each.cues[name] for each in self._fitting if name in each.cues]
        return (
            reduce(lambda cues, older: [each for each in cues if each in older] or cues, found)
            if found
            else ()
        )

    def typed(self, field: str, printed: str) -> Settled | None:
        spelt = (each.spellings.get(hidden(f"{field} {printed}")) for each in self._fitting)
        return next((Settled(each, self._earlier) for each in spelt if each), None)

    def unprinted(self, field: str) -> Settled | None:
        """Its name must show in a domain or the like, since one issuer's forms may be about many parties."""
        name = self.issuer.party.get(field, "") if self.issuer and not self.cues(own(field)) else ""
        shown = compact(" ".join(self.page.contacts))
        is_shown = any(len(word) > 3 and word.upper() in shown for word in name_words(name)[:1])
        return Settled(name, self._earlier) if is_shown else None

    def rules_out(self, field: str, value: Candidate | str) -> bool:
        if field in _OUR_DETAILS:
            said = value if isinstance(value, str) else value.value
            return bool(self._ours and self._ours & marks_of({_OUR_DETAILS[field]: [said]}))
        if (
            not self.lesson
            or isinstance(value, str)
            or field not in AMONG.keys() - {"invoice_number", "date"}
        ):
            return False
        return "" in self.lesson.cues and self.page.cues(AMONG[field]).get(value) in self.lesson.cues[""]

    def favour(self, field: str, fields: Fields) -> tuple[Favour, str] | None:
        if field == "invoice_number" and (shapes := {each.number_shape for each in self._habits(fields)}):
            return lambda each: _FAVOUR ** (shape(each.value) in shapes), EARLIER
        if field != "vendor":
            return None
        places = {each.spot.cell for each in self.at_cues(field, "texts")}
        # If one of two addresses is the company's own, the other is the seller's.
        is_to_us = any(
            "address" in each.features and self.rules_out(field, each) for each in self.found.parties
        )

        def odds(each: Candidate) -> float:
            is_listed = self._listed(each.value) and not _is_labelled_as_another(each)
            signs = is_listed, each.spot.cell in places, is_to_us and "lone" in each.features
            return float(_FAVOUR ** sum(map(bool, signs)))

        return (
            odds,
            "this layout's lesson" if places else LISTED if self._vendors else "the company's own name",
        )

    def vendor(self, clear: Candidate | None) -> Settled | None:
        if (issuer := self.issuer) and (name := issuer.party.get("vendor")):
            is_as_printed = clear and (not issuer.by_person or compact(clear.value) == compact(name))
            return None if is_as_printed else Settled(name, EARLIER)
        seller, buyer = self.page.likely("vendor"), self.page.likely("buyer")
        is_ours = seller and self.rules_out("vendor", seller)
        if seller and is_ours and (clear or (buyer and not self.rules_out("vendor", buyer))):
            raise Unclear(f"its seller is {seller.value} itself, so it may be an outgoing invoice")
        return None if clear else self._by_id(None if is_ours else seller)

    def _by_id(self, seller: Candidate | None) -> Settled | None:
        """An account may be a factor's, or a parent's. The seller then has a name on the page."""
        is_named = self.found.layout.mentions("assigned") or (seller and "name:legal" in seller.features)
        ids = {mark for mark in self.page.contacts - self._ours if not (is_named and mark.startswith("iban"))}
        if len(holders := [(each, marks) for each, marks in self._vendors if marks & ids]) != 1:
            return None
        [(holder, marks)] = holders
        printed = (each for each in self.page.sellers if marks & name_marks(each))
        return Settled(next(printed, holder["names"][0]), LISTED)

    def usual(self, what: Habit, fields: Fields) -> Settled | None:
        """A person's newest word on what a page left open, or else the list's, or else what all records agree on."""
        if what == "document_type":
            alike = filter(self._has_titles_of, self._fitting if self._kind == PAYABLE else ())
            return next((Settled(each.document_type, EARLIER) for each in alike), None)
        habits = [each for each in self._habits(fields) if vars(each)[what] not in (None, "")]
        said = (
            each for each in habits if each.by_person and (what == "day_first" or not each.prints_currency)
        )
        seen, listed = {vars(each)[what] for each in habits}, self._listed(text_in(fields, "vendor"))
        sources = (
            *(Settled(vars(each)[what], self._earlier) for each in said),
            *(Settled(each[what], LISTED) for each in listed if each.get(what)),
            *(Settled(each, self._earlier) for each in seen if len(seen) == 1),
        )
        return next(iter(sources), None)

    def _has_titles_of(self, lesson: Lesson) -> bool:
        """Whether the page has all that stood over the lesson's table, and no title besides."""
        printed = {digest(cell.plain) for cell in self.found.cells[:400]}
        named = {
            digest(each.spot.cell.plain) for each in self.found.titles if "untitled" not in each.features
        }
        return bool(own := set(lesson.titles)) and named.intersection(self.page.titles) <= own <= printed

    def excuses(self, about: str) -> bool:
        return bool(self.issuer and hidden(about) in self.issuer.excused)

    def _listed(self, name: str) -> list[Fields]:
        own = name_marks(name) if self._vendors else set()
        named = (each for each, marks in self._vendors if marks & own)
        return [
            each for each in named if not all(differ_in_legal_form(name, other) for other in each["names"])
        ]

    def _habits(self, fields: Fields) -> list[Lesson]:
        """The lessons of the vendor, whatever their layout."""
        vendor = text_in(fields, "vendor")
        own = name_marks(vendor, *(name for each in self._listed(vendor) for name in each["names"]))
        lessons = (each for each in self._lessons if not self._has_other_id(each.vat_ids))
        named = ((each, name) for each in lessons for name in each.party.values())
        theirs = [
            each for each, name in named if name_marks(name) & own and not differ_in_legal_form(name, vendor)
        ]
        # A form may be filled in for many parties, and is then known by its letterhead.
        head = head_of(self.found.layout) if self._kind != PAYABLE else []
        forms = (each for each in self._fitting if head and each.titles == head)
        return [*filter(None, [self.issuer]), *theirs, *forms]
