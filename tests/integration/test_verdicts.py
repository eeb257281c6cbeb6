"""What becomes of a model's doubtful values: left out, settled, held or refused. And what a retry may change."""

from decimal import Decimal

import pytest

from tests import samples
from tests.integration.office import GERMAN, LITHUANIAN, holding
from tests.scripted_model import HttpError, prompt_of
from tests.unit.extraction.invoices import HEADER, LINES, answer, item

ITEMS = answer()["line_items"]
REWORDED = [ITEMS[0] | {"description": "Lined writing pads"}, *ITEMS[1:]]
SWAPPED = [ITEMS[0] | {"amount": Decimal("53.00")}, ITEMS[1] | {"amount": Decimal("25.75")}, ITEMS[2]]


def page(*more, swap=()):
    text = "\n".join([*LINES, *more])
    for old, new in dict(swap).items():
        text = text.replace(old, new)
    return text.encode()


class TestDetails:
    @pytest.mark.parametrize(
        "doubtful",
        [
            {"buyer": "Tidewater Holdings"},
            {"line_items": REWORDED},
            {"line_items": SWAPPED},
            {"tax_lines": [{"base": 100, "amount": 20}]},
        ],
        ids=["a name", "a description", "amounts that the total does without", "half a tax row"],
    )
    def test_a_doubtful_one_is_left_out_and_suggested_with_no_second_call(self, run, model, doubtful):
        model.script(answer(**doubtful))
        result, [name] = run(page(), template="purchase-approval"), doubtful
        assert (result.status, result.data, len(model.requests)) == ("succeeded", answer(name), 1)
        assert result.flags() == [("left_out", name, False)]
        kept = {each["name"]: each["value"] for each in result.file("evidence")["items"]}
        assert kept["suggestions"] == doubtful
        assert not any(name in place["path"] for place in kept["fields"])

    @pytest.mark.parametrize(
        "wrong",
        [
            {"due_date": "2026-04-14"},
            {"payment_reference": "RF18"},
            {"iban": GERMAN},
            {"buyer": 5},
            {"tax": 21},
        ],
    )
    def test_any_other_fault_refuses_the_answer_and_the_draft_is_whole(self, run, model, wrong):
        model.script(answer(line_items=REWORDED, **wrong))
        result = run(page())
        assert (result.data, result.file("rejected")) == (None, answer(line_items=REWORDED, **wrong))

    def test_lines_that_are_the_totals_only_proof_are_not_spared(self, run, model):
        invented = [item("Ruled notebooks", 1, "15.00"), item("Desk blotter", 1, "5.00")]
        model.script(answer("subtotal", "tax", line_items=invented, total=20))
        assert run(page()).error.startswith("$.line_items")

    def test_one_figure_cannot_be_both_an_invented_line_and_the_total(self, run, model):
        model.script(
            answer("subtotal", "tax", line_items=[{"description": "Lunch", "amount": 150}], total=150)
        )
        assert run(page("Cash\t150.00")).error.startswith("$.line_items")

    def test_a_table_that_goes_on_after_the_total_is_no_detail(self, run, model):
        model.script(answer())
        content = samples.pdf(LINES, [LINES[5], "Box files\t2\t6.00\t12.00", "Staples\t4\t1.25\t5.00"])
        assert "its table goes on after the total" in run(content).error

    def test_a_users_schema_has_only_those_that_it_marks(self, run, model):
        model.script({"contact": {"name": "Tidewater Surveys", "phone": "555 0100"}})

        def schema(**marked):
            return {"properties": {"contact": {"properties": {"name": {}, "phone": marked}}}}

        assert run(page(), schema=schema()).status == "refused"
        assert run(page(), schema=schema(**{"x-detail": True})).data == {
            "contact": {"name": "Tidewater Surveys"}
        }

    def test_one_that_is_required_holds_the_record(self, run, model):
        model.script({"buyer": "Tidewater Holdings"})
        schema = {"required": ["buyer"], "properties": {"buyer": {"x-detail": True}}}
        assert run(page(), schema=schema).status == "refused"

    def test_none_is_published_when_only_the_first_chain_looks(self, run, model):
        model.script(answer(buyer="Tidewater Holdings"))
        assert run(page(), normalize={"validators": ["schema"]}).data == answer()

    def test_a_record_keeps_them_until_each_is_corrected(self, configured_model, office, postroom):
        configured_model.script(answer(buyer="Tidewater Holdings", line_items=REWORDED))
        record = office.receive("a.txt", page())
        assert (record["status"], holding(record), office.extracted("a.txt")) == (
            "ready",
            [],
            answer("line_items"),
        )
        assert 'Suggested: buyer="Tidewater Holdings"' in postroom("records show inbox/a.txt")

        assert office.run("a.txt")["status"] == "succeeded"
        assert office.record("a.txt")["revision"] == record["revision"]
        office.correct("a.txt", buyer="Tidewater Surveys")
        office.pipeline.settle()

        now = office.olive.get(f"/records/{record['id']}")
        assert (list(now["suggestions"]), [flag["field"] for flag in now["flags"]]) == (["line_items"],) * 2


class TestTrueAnswers:
    def test_printed_amounts_may_be_out_by_their_rounding(self, run, model):
        rounded = answer(subtotal=Decimal("100.01"), total=Decimal("120.01"))
        model.script(rounded)
        assert run(page(swap={"100.00": "100.01", "120.00": "120.01"})).data == rounded
        assert run(page(swap={"120.00": "120.01"})).error.startswith("$.subtotal")
        model.script(answer(subtotal=Decimal("100.05"), total=Decimal("120.05")))
        assert run(page(swap={"100.00": "100.05", "120.00": "120.05"})).error.startswith("$.subtotal")

    def test_rows_may_share_a_heading(self, run, model):
        rows = "Printing\nMorning run\t\t\t50.00\nEvening run\t\t\t50.00"
        content = page(swap={"\n".join(LINES[6:9]): rows})
        for names in (["Printing", "Printing"], ["Printing Morning run", "Printing Evening run"]):
            right = answer(line_items=[{"description": name, "amount": 50} for name in names])
            model.script(right)
            assert run(content).data == right

    def test_the_tax_may_be_the_sum_of_its_rows_wherever_they_stand(self, run, model):
        rows = [{"rate": rate, "amount": rate // 5} for rate in (10, 20, 30, 40)]
        printed = "\n".join(f"Rate {row['rate']}%\t{row['amount']}.00\tcode {row['rate']}.11" for row in rows)
        model.script(answer(tax_lines=rows))
        assert run(page(swap={LINES[10]: printed})).data == answer(tax_lines=rows)

    def test_the_tax_may_be_all_the_rows_with_one_label_or_two(self, run, model):
        section = "State levy\t{}\nCity tax\t{}\n" + "Meter\n" * 6
        model.script(answer())
        printed = section.format("1.10", "7.25") + section.format("2.40", "9.25")
        assert run(page(swap={LINES[10]: printed})).data == answer()
        assert run(page(swap={LINES[10]: printed.replace("9.25", "9.35")})).error.startswith("$.tax")

    @pytest.mark.parametrize(
        ("printed", "more"),
        [
            (
                "Previous balance\t80.00\nPayment received\t-50.00\nAmount due\t150.00",
                {"prepaid": -30, "amount_due": 150},
            ),
            ("Late fee if paid after 13 April 2026\t5.00\nAmount due after 13 April 2026\t125.00", {}),
            ("Change\t30.00\nCash\t150.00", {}),
        ],
    )
    def test_a_bill_may_go_on_with_a_balance_or_a_fee_that_is_not_owed(self, run, model, printed, more):
        model.script(answer(**more))
        assert run(page(printed)).data == answer(**more)

    @pytest.mark.parametrize(
        ("printed", "more"),
        [
            ("Late fee\t5.00\nTo pay\t125.00", {}),
            ("Credit limit\t83.00", {"prepaid": 37, "amount_due": 83}),
            ("Deposit\t31.00\n" + "Note\n" * 6 + "Deposit\t31.00", {"prepaid": 62}),
            ("", {"prepaid": 16}),
        ],
    )
    def test_no_amount_is_explained_by_chance(self, run, model, printed, more):
        model.script(answer(**more))
        assert run(page(printed)).status == "refused"

    def test_a_discount_may_stand_above_the_subtotal(self, run, model):
        right = answer(allowances=10, subtotal=90, tax=18, total=108)
        model.script(right)
        swap = {LINES[9]: "Discount\t10.00\nSubtotal\t90.00", "\t20.00": "\t18.00", "120.00": "108.00"}
        assert run(page(swap=swap)).data == right

    def test_a_receipt_with_one_amount_needs_no_lines(self, run, model):
        right = {"vendor": "Harbour Lane", "date": "2026-03-14", "total": 9}
        model.script(right)
        assert run(b"Harbour Lane\n14 March 2026\nTotal 9.00", schema="receipt").data == right
        assert run(b"Harbour Lane\n14 March 2026\nTotal 9.00\nTax 1.00", schema="receipt").data is None

    @pytest.mark.parametrize(
        ("vendor", "flags"), [("Quay Trading Ltd", []), ("Tidewater Surveys", ["vendor"])]
    )
    def test_the_company_behind_a_brand_is_no_disagreement(self, run, model, vendor, flags):
        model.script(answer(vendor=vendor))
        content = page(
            "Quay Trading Ltd, 4 Quay Street, Leith EH6 6AA", swap={LINES[0]: f"Supplier: {LINES[0]}"}
        )
        assert [field for _, field, _ in run(content).flags()] == flags


class TestWhatIsLeftOpen:
    @pytest.mark.parametrize(
        ("address", "day", "flag"),
        [
            ("Dayton, OH 45402", "2026-03-04", ("settled", "date", False)),
            ("Dayton, OH 45402", "2026-04-03", ("ambiguous", "date", True)),
            ("Wellington, New Zealand", "2026-04-03", ("settled", "date", False)),
            ("Dayton, Ohio 45402", "2026-03-04", ("settled", "date", False)),
            ("Toronto, Canada", "2026-04-03", ("ambiguous", "date", True)),
            ("", "2026-04-03", ("ambiguous", "date", True)),
        ],
    )
    def test_the_order_of_day_and_month(self, run, model, address, day, flag):
        model.script(answer("due_date", date=day, currency="USD"))
        assert run(page(address, swap={"14 March 2026": "03/04/2026", LINES[4]: "", "£": "$"})).flags() == [
            flag
        ]

    def test_an_unprinted_currency_is_the_sellers_countrys(self, run, model):
        content = page(f"IBAN {GERMAN}", swap={"£": ""})
        for given in (answer("currency", iban=GERMAN), answer(iban=GERMAN, currency="EUR")):
            model.script(given)
            result = run(content)
            assert (result.data["currency"], result.flags()) == ("EUR", [("settled", "currency", False)])
        model.script(answer(iban=GERMAN))
        assert run(content).error.startswith("$.currency")

    def test_a_vat_number_that_is_not_printed_settles_nothing(self, run, model):
        model.script(answer("currency", vendor_vat_id="DE123456789"))
        assert run(page(swap={"£": ""})).error == "$.currency: missing"

    @pytest.mark.parametrize(
        "more", [[f"IBAN {GERMAN}", "Leith, Scotland"], [f"IBAN {GERMAN}", "Prices in CHF"]]
    )
    def test_it_is_held_where_the_document_points_two_ways(self, run, model, more):
        model.script(answer("currency", iban=GERMAN))
        assert run(page(*more, swap={"£": ""})).error == "$.currency: missing"


class TestRetries:
    MISDATED = answer(date="2026-03-15", iban=GERMAN)
    WITH_ACCOUNTS = page(f"IBAN {GERMAN}", f"Yours: {LITHUANIAN}", "Order PO-77")

    def test_the_model_sees_its_answer_and_every_checks_reasons(self, run, model):
        model.script(answer(date="2026-03-15", tax=21), answer())
        assert run(page()).data == answer()
        shown = prompt_of(model.requests[1])
        assert all(each in shown for each in ('"date":', "$.total: is", "$.date:", "may leave out"))

    def test_a_true_account_that_vanishes_is_put_back(self, run, model):
        model.script(self.MISDATED, answer())
        assert run(self.WITH_ACCOUNTS).data == answer(iban=GERMAN)

    @pytest.mark.parametrize(
        "miscopied",
        [{"iban": GERMAN[:-1] + "9"}, {"iban": GERMAN[:12]}, {"prepaid": 57}, {"due_date": "2026-04-14"}],
    )
    def test_a_miscopied_value_that_vanishes_still_holds_the_record(self, run, model, miscopied):
        [name] = miscopied
        model.script(answer(**miscopied), answer(name))
        assert run(self.WITH_ACCOUNTS + b"\nOn account\t51.00").error.startswith(f"$.{name}")

    def test_a_miscopied_account_may_be_mended_but_not_replaced(self, run, model):
        for second, status in ((GERMAN, "succeeded"), (LITHUANIAN, "refused")):
            model.script(answer(iban=GERMAN[:-1] + "9"), answer(iban=second))
            assert run(self.WITH_ACCOUNTS).status == status

    def test_lines_that_passed_are_kept(self, run, model):
        model.script(self.MISDATED, answer(line_items=REWORDED))
        assert run(self.WITH_ACCOUNTS).data == answer(iban=GERMAN)

    def test_a_currency_that_vanishes_is_not_made_up_from_the_account(self, run, model):
        model.script(answer(iban=GERMAN, currency="KRW"), answer("currency", iban=GERMAN))
        assert run(page(f"IBAN {GERMAN}", "Prices in won", swap={"£": ""})).error.startswith("$.currency")

    def test_a_chunks_retry_changes_only_its_lists(self, run, model):
        def reply(request):
            shown = prompt_of(request)
            if "Ruled notebooks" not in shown:
                return answer("line_items", "subtotal", "tax", "total", "currency")
            again = "was refused" in shown
            said = answer(line_items=ITEMS if again else REWORDED, iban=LITHUANIAN if again else GERMAN)
            return {
                name: said[name] for name in ("line_items", "subtotal", "tax", "total", "currency", "iban")
            }

        model.script(reply)
        content = self.WITH_ACCOUNTS.replace(b"Description", b"Note\n" * 7 + b"Description")
        assert run(content, chunk={"max_units": 12}).data == answer(iban=GERMAN)

    @pytest.mark.parametrize(
        "invented",
        [{"iban": GERMAN}, {"payment_reference": "RF18"}, {"allowances": Decimal("4.50")}, {"odd": 1}],
    )
    def test_a_value_that_the_document_disproves_may_go(self, run, model, invented):
        model.script(answer(**invented), answer())
        assert run(page()).data == answer()

    def test_a_sum_is_not_mended_by_dropping_its_result(self, run, model):
        model.script(answer(amount_due=70), answer())
        assert run(page("Balance due\t\t\t70.00")).error.startswith("$.amount_due")

    @pytest.mark.parametrize(
        "changed", [{"iban": LITHUANIAN}, {"payment_status": "paid"}, {"vendor": "Tidewater Surveys"}]
    )
    def test_a_value_that_changes_unasked_holds_the_record(self, run, model, changed):
        first = self.MISDATED | {"payment_status": "due"}
        model.script(first, first | {"date": "2026-03-14"} | changed)
        result = run(self.WITH_ACCOUNTS, extract={"attempts": 3})
        assert result.error.startswith(f"$.{next(iter(changed))}: the model gave")
        assert len(model.requests) == 2

    @pytest.mark.parametrize("worse", ["No.", HttpError(403), {}, answer(date="2026-03-15", tax=21, total=1)])
    def test_the_first_answer_stands_if_the_second_is_worse(self, run, model, worse):
        model.script(self.MISDATED, worse)
        result = run(self.WITH_ACCOUNTS)
        assert (result.status, result.file("rejected")) == ("refused", self.MISDATED)

    def test_a_number_that_the_page_lacks_is_neither_asked_for_again_nor_taken(self, run, model):
        content = page(swap={"Invoice number": "Booking reference"})
        model.script(answer("invoice_number"), answer())
        assert (run(content).error, len(model.requests)) == ("$.invoice_number: missing", 1)
        model.script(answer())
        assert "is not the invoice's number" in run(content).error
        model.script(answer("invoice_number"), answer())
        assert run(page()).data == answer()

    def test_a_short_number_is_not_proven_by_a_quantity(self, run, model):
        model.script(answer(invoice_number="12"))
        assert "only by chance" in run(page(swap={"HL-2041": "17"})).error
        sentence = "Kindly settle the above invoice in full within 12"
        assert "only by chance" in run(page(sentence, "days.", swap={"HL-2041": "17"})).error

    @pytest.mark.parametrize(("schema", "calls"), [("invoice", 1), (HEADER, 2)])
    def test_the_model_may_say_that_it_is_another_kind_of_document(self, run, model, schema, calls):
        said = {"other_kind": "a menu"}
        model.script(lambda request: said if "other_kind" in request["system"][0]["text"] else {})
        result = run(page(), schema=schema, extract={"attempts": 3})
        assert ('another kind of document: "a menu"' in result.error, len(model.requests)) == (True, calls)
