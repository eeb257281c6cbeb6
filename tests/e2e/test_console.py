"""The console in a real browser, against the deployed stack."""

import re
from decimal import Decimal

import pytest
from playwright.sync_api import expect

from postroom import jsondata
from tests import samples
from tests.e2e.harness import INVOICE, eventually
from tests.scripted_translator import translator
from tests.unit.extraction import invoices

pytestmark = pytest.mark.browser

TEMPLATE = b"Pay {{vendor}} for invoice {{invoice_number}}.\n"
PAPER = [
    "Harbour Lane Stationers Ltd",
    "Invoice number\tHL-2041",
    "Invoice date\t2026-03-14",
    "Description\tQuantity\tUnit price\tAmount",
    "Ruled notebooks\t300\t4.10\t1,230.00",
    "Tax\t\t\t4.50",
    "Total EUR\t\t\t1,234.50",
]
MISREAD = {
    "vendor": "Harbour Lane Stationers Ltd",
    "invoice_number": "HL-2041",
    "date": "2026-03-14",
    "currency": "EUR",
    "line_items": [{"description": "Ruled notebooks", "quantity": 300, "amount": Decimal("1230.00")}],
    "tax": Decimal("4.50"),
    "total": Decimal("1284.50"),
}
MARKUP = "<img src=x onerror=alert(1)>"


def add_member(team, name, role):
    return team.api.post("/members", json={"name": name, "role": role}).json()["id"]


def stored(team, key, content, **options):
    team.put(key, content, **options)
    return eventually(lambda: team.api.get("/documents", params={"key": key}).json()["items"])[0]["id"]


@pytest.mark.main_path
def test_a_day_in_accounts(visit, team, model):
    model.script(translator(otherwise=MISREAD))
    olive, victor = visit(team), add_member(team, "Victor", "viewer")
    olive.sees("No invoices yet")
    run_an_invoice_by_hand(olive)
    check_its_fields_and_results(olive)
    watch_a_new_automation_fire(olive)
    correct_the_refused_invoice(olive, team)
    share_it(olive, visit(team, victor), team)


def run_an_invoice_by_hand(olive):
    olive.upload("templates/", {"slip.md": TEMPLATE})
    olive.upload("by-hand/", {"invoice.pdf": INVOICE})
    olive.follow("invoice.pdf")
    olive.press("Run workflow…")
    olive.sees("No language was chosen")
    olive.dialog.get_by_label("Form to fill").select_option("templates/slip.md")
    olive.dialog.get_by_label("Translate into").select_option("nl")
    expect(olive.dialog.get_by_role("complementary")).to_contain_text(re.compile(r"TranslateCostPrice\$0\."))
    olive.submit("Start")


def check_its_fields_and_results(olive):
    expect(olive.card("History")).to_contain_text(re.compile("Started by Owner.*Done"))
    expect(olive.card("Results")).to_contain_text(re.compile("Fields.*Form.*Form in Dutch"))
    expect(olive.card("Fields")).to_contain_text("€5,920.40")
    olive.press("Total: €7,163.68")
    expect(olive.page.locator("mark")).to_be_visible()
    mark, page = (
        olive.page.locator("mark").bounding_box(),
        olive.page.get_by_alt_text("Page 1").bounding_box(),
    )
    assert 0.75 < (mark["x"] - page["x"]) / page["width"] < 0.9
    assert 0.6 < (mark["y"] - page["y"]) / page["height"] < 0.65
    form = olive.download(olive.button("Download invoice.pdf.form.md"))
    assert form == b"Pay Wrenfield & Oakum B.V. for invoice WO-2026-0417.\n"
    olive.follow("Form in Dutch")
    expect(olive.card("Preview")).to_contain_text("«nl Pay")
    expect(olive.page.get_by_text("Made from").get_by_role("link")).to_have_text("invoice.pdf")
    olive.follow("Process upload")
    expect(olive.row("Translate")).to_contain_text(re.compile(r"\d+ tokens.* s.*Done"))


def watch_a_new_automation_fire(olive):
    olive.follow("Automations")
    olive.press("New automation")
    expect(olive.dialog.get_by_label("Form to fill")).to_have_value("purchase-approval")
    olive.sees("Invoices watches these files too")
    languages = olive.dialog.get_by_role("button", name="Remove")
    while languages.count():
        languages.first.click()
    olive.submit("Create", Name="Paper", Folder_to_watch="paper/")
    expect(olive.row("Paper")).to_contain_text("Any file in paper/")
    olive.upload("paper/", {"harbour.pdf": samples.pdf(PAPER)})
    expect(olive.row("harbour.pdf")).to_contain_text("To review")
    olive.follow("Automations")
    olive.follow("Paper")
    olive.follow("See the run")
    expect(olive.row("Find the fields")).to_contain_text(re.compile("1 earlier attempt.*Refused"))
    expect(olive.row("Translate")).to_contain_text("No language was chosen")


def correct_the_refused_invoice(olive, team):
    olive.follow("Review")
    total = olive.page.get_by_label("Total", exact=True)
    expect(total).to_be_focused()
    expect(total).to_have_accessible_description(re.compile(r"This is 1284\.50, but .* comes to 1234\.50"))
    olive.press("Save and next")
    expect(olive.dialog).to_contain_text("You have not checked: Total")
    olive.submit("Go back")
    total.fill("1.234")
    olive.press("Save and next")
    expect(total).to_have_accessible_description(re.compile("could be thousands or a decimal"))
    total.fill("1.234,50")
    total.press("Control+Enter")
    olive.sees("Nothing needs you")
    olive.follow("HL-2041")
    expect(olive.card("History")).to_contain_text(
        re.compile(r"Corrected by Owner.*Total: €1,284\.50 → €1,234\.50")
    )
    expect(olive.card("Fields")).to_contain_text("Entered by Owner")
    expect(olive.card("History")).to_contain_text(re.compile("Done.*Refused"))
    expect(olive.card("Results")).to_contain_text("Form")
    saved = team.read("paper/harbour.pdf.extracted.json")
    assert jsondata.loads(saved) == MISREAD | {"total": Decimal("1234.50")}
    assert re.findall(rb"\d+\.\d+", saved) == [b"1230.00", b"4.50", b"1234.50"]


def share_it(olive, victor, team):
    olive.press("Share")
    olive.dialog.get_by_label("Who can see it").select_option("Only its owner")
    olive.sees("Saved.")
    victor.page.goto(olive.page.url)
    victor.sees("Not found")
    olive.dialog.get_by_label("Person").select_option("Victor")
    olive.submit("Add person")
    expect(olive.dialog.get_by_role("listitem")).to_contain_text("Victor")
    victor.page.reload()
    expect(victor.card("Fields")).to_contain_text("€1,234.50")
    assert victor.download(victor.button("Download")) == team.read("paper/harbour.pdf")
    olive.submit("Done")
    expect(olive.card("Sharing")).to_contain_text("Only Owner, Victor and the team's admins")
    olive.press("More actions")
    for control in ("Share", "More actions", "Delete", "Run workflow…"):
        expect(victor.button(control)).to_have_count(0)
        expect(olive.button(control)).to_have_count(1)


def test_markup_in_names_values_and_errors_stays_text(visit, team):
    source = stored(team, f"{MARKUP}/{MARKUP}.txt", f"From {MARKUP}".encode())
    team.api.post(
        "/runs",
        json={
            "document_id": source,
            "input": {"schema": {"type": "object", "properties": {MARKUP: {"type": "string"}}}},
            "fields": {MARKUP: MARKUP},
        },
    ).raise_for_status()
    olive = visit(team)
    olive.follow("Documents")
    olive.page.get_by_role("main").get_by_role("link", name=MARKUP).click()
    olive.follow(f"{MARKUP}.txt")
    expect(olive.card("Fields").get_by_role("term")).to_have_text(MARKUP)
    olive.card("Fields").get_by_role("button").click()
    expect(olive.card("Preview").locator("p:has(mark)")).to_have_text(f"From {MARKUP}")
    template = stored(team, f"templates/{MARKUP}.md", TEMPLATE)
    olive.press("More actions")
    olive.press("Run workflow…")
    olive.dialog.get_by_label("Form to fill").select_option(f"{MARKUP}.md")
    team.api.delete(f"/documents/{template}").raise_for_status()
    olive.submit("Start")
    expect(olive.dialog.get_by_role("alert")).to_contain_text(MARKUP)
    expect(olive.page.locator("img[onerror]")).to_have_count(0)
    assert "TrustedHTML" in olive.page.evaluate(
        "try { document.body.innerHTML = '<b>' } catch (e) { e.message }"
    )
    olive.faults.clear()


@pytest.mark.parametrize("syntax", [invoices.cii, invoices.ubl])
def test_an_e_invoice_is_set_out_as_an_invoice(visit, team, syntax):
    source = stored(team, "sent.xml", syntax())
    team.api.post("/runs", json={"document_id": source}).raise_for_status()
    olive = visit(team)
    olive.go(f"/documents/{source}")
    olive.card("Fields").get_by_role("button", name="Harbour Lane Stationers Ltd").click()
    seller = olive.card("Preview").get_by_role("table", name="Seller")
    expect(seller.locator("tr:has(mark)")).to_have_text(re.compile("[Nn]ameHarbour Lane Stationers Ltd$"))
    last = olive.card("Preview").get_by_role("table", name="Line").last
    expect(last).to_contain_text(invoices.answer()["line_items"][-1]["description"])
    expect(olive.card("Preview")).not_to_contain_text(re.compile("[a-z]/[A-Z]"))


@pytest.mark.parametrize("name, media_type", [("page.html", "text/html"), ("logo.svg", "image/svg+xml")])
def test_uploaded_pages_never_render_on_the_consoles_origin(visit, team, stack, name, media_type):
    script = "<script>localStorage.ran = true</script>"
    content = f'<svg xmlns="http://www.w3.org/2000/svg">{script}<text id="theirs">Hello</text></svg>'.encode()
    source = stored(team, name, content, ContentType=media_type)
    olive = visit(team)
    olive.go(f"/documents/{source}")
    expect(olive.card("Preview")).to_contain_text(re.compile("Hello|no preview"))
    expect(olive.page.locator("#theirs, iframe, object, embed")).to_have_count(0)
    assert olive.download(olive.page.get_by_role("button", name="Download", exact=True).first) == content
    # The emulator's S3 is on the console's host and port.
    direct = olive.page.context.new_page()
    place = {"Bucket": stack.store.bucket, "Key": f"{team.name}/{name}"}
    assert direct.goto(stack.store.s3.generate_presigned_url("get_object", place)).ok
    assert direct.evaluate("origin") == "null"
    assert olive.page.evaluate("localStorage.ran") is None


def test_amounts_keep_their_digits_and_a_doubtful_one_is_not_guessed(visit, team):
    typed = {
        "1234.50": "1234.50",
        "1.234,50": "1234.50",
        "1,234.50": "1234.50",
        "1\u202f234,5": "1234.5",
        "1'234.50": "1234.50",
        "12,34,567.00": "1234567.00",
        "1.234.567": "1234567",
        "−0,125": "-0.125",
        ",5": "0.5",
        "007": "7",
        "１２．５": "12.5",
        "12345678901234567890.10": "12345678901234567890.10",
        **dict.fromkeys(["1.234", "1,234", "1,2,3", "1.23,4", "12 34", "€5", "1e3", "-", "."]),
    }
    sent = visit(team).page.evaluate(
        """async (texts) => {
            const load = (name) => import(new URL(`${document.scripts[0].dataset.folder}/lib/${name}.js`, location));
            const [{ digitsOf }, { exact, parse }] = await Promise.all(["numbers", "json"].map(load));
            return texts.map((text) => {
                try { return JSON.stringify(parse(JSON.stringify(exact(digitsOf(text))))); } catch { return null; }
            });
        }""",
        list(typed),
    )
    assert dict(zip(typed, sent, strict=True)) == typed
