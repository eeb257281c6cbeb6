"""Setting up a kind of document by pointing, and living with it, in a real browser against the deployed stack."""

import csv
import io
import re

import pytest
from playwright.sync_api import expect

from tests import samples
from tests.e2e.harness import eventually

pytestmark = pytest.mark.browser

KIND = "Calibration certificate"
FIRST_LAB, SECOND_LAB = "Fenwick Metrology Ltd", "Orrin Gauge Works Ltd"


def certificate(number, day="9 March 2026", passed="Yes", remark="Traceable to national standards"):
    return samples.pdf(
        [
            FIRST_LAB,
            KIND,
            f"Certificate no.:\t{number}",
            f"Calibrated on:\t{day}",
            "Fee:\tEUR 184.50",
            f"Passed:\t{passed}",
            "",
            "Point\tNominal\tMeasured",
            "Low\t10\t10.02",
            "High\t90\t89.97",
            "",
            remark,
        ]
    )


def other_layout(number, day):
    """Its number stands under words that the kind does not know."""
    return samples.pdf(
        [SECOND_LAB, "Test report", f"Job ticket:\t{number}", f"Calibrated on:\t{day}", "Passed:\tYes"]
    )


def choose_sample(visitor, name, content):
    with visitor.page.expect_file_chooser() as chooser:
        visitor.press("Choose a sample")
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": content}])
    expect(visitor.card("Preview")).to_contain_text(name)


def point_at(visitor, team, word):
    """Clicks the picture of the sample where the word is printed."""
    [sample] = team.api.get("/documents", params={"prefix": "samples/"}).json()["items"]
    page = team.api.get(f"/documents/{sample['id']}/pages/1/words").json()
    left, top, right, bottom = next(each["box"] for each in page["picks"] if each["quote"] == word)
    sheet = visitor.page.locator(".page:has(.words)")
    scale = sheet.bounding_box()["width"] / page["width"]
    sheet.click(position={"x": scale * (left + right) / 2, "y": scale * (top + bottom) / 2})


def group(visitor, name):
    return visitor.page.get_by_role("group", name=name, exact=True).first


def control(within, label):
    return within.get_by_label(label, exact=True).first


def hand_in(visitor, team, files):
    """Uploads from the kind's own list, and waits until all are read."""
    runs = len(team.runs())
    visitor.go(f"/records?kind={KIND}")
    expect(visitor.page.get_by_role("heading", level=1)).to_have_text(KIND)
    with visitor.page.expect_file_chooser() as chooser:
        visitor.press("Upload files")
    chooser.value.set_files([{"name": name, "mimeType": "", "buffer": files[name]} for name in files])
    visitor.submit("Upload")
    team.finished_runs(runs + len(files))


def listed(visitor, text):
    return visitor.page.get_by_role("row").filter(has_text=text)


def test_a_kind_is_set_up_by_pointing_and_then_read_corrected_learned_filtered_and_exported(
    visit, stack, model
):
    team = stack.new_team(example_trigger=False)
    olive = visit(team)
    olive.follow("Other kinds")
    olive.follow("New kind")
    control(olive.page, "Name of the kind").fill(KIND)
    choose_sample(olive, "sample.pdf", certificate("C-100"))
    for word in ("Metrology", "C-100", "March", "184.50", "Yes", "10.02"):
        point_at(olive, team, word)
    control(group(olive, "Lines"), "Name").fill("Readings")
    control(group(olive, "Issued by"), "Name").fill("Laboratory")
    control(olive.page, "Let the model read them").uncheck()
    olive.press("Make one from the fields")
    expect(control(olive.page, "Template")).to_have_value("templates/calibration-certificate.md")

    olive.press("Try it")
    olive.sees("7 of 7 fields found, with no model")
    expect(olive.page.get_by_role("list", name="What was read")).to_contain_text(
        re.compile(f"{FIRST_LAB}.*C-100.*Mar 9, 2026.*€184.50.*Yes.*High9089.97")
    )
    assert olive.barriers() == []
    olive.press("Save")
    olive.sees("None yet")
    assert team.versions() == [
        "samples/sample.pdf",
        "schemas/calibration-certificate.json",
        "templates/calibration-certificate.md",
    ]

    files = {"a.pdf": certificate("C-101"), "b.pdf": certificate("C-1O2", "2 April 2026", "No")}
    hand_in(olive, team, files | {"other.pdf": other_layout("OG-7741", "3 April 2026")})
    expect(listed(olive, "C-101")).to_contain_text(re.compile("€184.50.*Ready"))
    assert "**Passed**: ☐" in team.read("inbox/calibration-certificate/b.pdf.form.md").decode()
    expect(listed(olive, SECOND_LAB)).to_contain_text("To review")
    number = olive.page.get_by_role("textbox", name="Certificate no.")
    listed(olive, "C-1O2").get_by_role("link").first.click()
    olive.follow("Correct")
    number.fill("C-102")
    olive.press("Save")
    expect(olive.page.get_by_role("heading", level=1)).to_have_text(f"{FIRST_LAB} · C-102")
    olive.go(f"/records?kind={KIND}")
    olive.follow(SECOND_LAB)
    expect(olive.page.get_by_role("heading", level=1)).to_contain_text(SECOND_LAB)
    number.fill("OG-7741")
    olive.page.get_by_role("button", name="Save").click()
    eventually(lambda: SECOND_LAB in team.api.get("/lessons").text, "the lesson")

    copy = certificate("C-101", remark="Second print")
    hand_in(olive, team, {"next.pdf": other_layout("OG-7802", "5 May 2026"), "copy.pdf": copy})
    expect(listed(olive, "OG-7802")).to_contain_text("Ready")
    expect(listed(olive, "Possible copy")).to_contain_text(re.compile("C-101.*To review"))

    control(olive.page, "Laboratory").fill("orrin")
    expect(listed(olive, FIRST_LAB)).to_have_count(0)
    olive.press("Export")
    control(olive.dialog, "Format").select_option("csv")
    exported = olive.download(olive.dialog.get_by_role("button", name="Export", exact=True))
    rows = csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))
    assert sorted((row["certificate_no"], row["calibrated_on"]) for row in rows) == [
        ("OG-7741", "2026-04-03"),
        ("OG-7802", "2026-05-05"),
    ]
    assert model.requests == []


def test_a_kind_is_made_by_keys_on_a_phone_and_the_second_to_edit_it_is_told(visit, team):
    olive = visit(team, width=390, color_scheme="dark")
    keys, name = olive.page.keyboard, control(olive.page, "Name of the kind")
    olive.go("/kinds/new")
    name.fill("Invoice")
    choose_sample(olive, "pass.txt", b"Pass no.: G-12\nValid until: 1 May 2026\n")
    control(olive.page, "Or type a value or its label").press_sequentially("valid\ng-12\n")
    expect(control(olive.page, "Its number")).to_contain_text("Pass no.")
    control(olive.page, "Languages").focus()
    for key in ("ArrowDown", "ArrowDown", "Enter"):
        keys.press(key)
    expect(olive.page.locator(".chosen")).to_have_text("Albanian")
    assert olive.barriers() == []

    olive.button("Save").press("Enter")
    expect(name).to_have_accessible_description(re.compile("“Invoice” is the name of a built-in kind"))
    expect(name).to_be_focused()
    name.fill("Gate pass")
    control(olive.page, "Folder").fill("inbox")
    olive.button("Save").press("Enter")
    olive.sees("“Invoices” already reads inbox/invoices/")
    keys.type("/passes")
    olive.follow("Cancel")
    olive.submit("Cancel")
    olive.button("Save").press("Enter")
    olive.follow("Edit this kind")

    control(group(olive, "Valid until"), "Name").fill("Expires")
    [kind] = [each for each in team.api.get("/kinds").json()["items"] if each["editable"]]
    assert (kind["folder"], kind["roles"]) == ("inbox/passes/", {"number": "pass_no", "date": "valid_until"})
    team.api.patch(f"/triggers/{kind['trigger_id']}", json={"prefix": "gate/"}).raise_for_status()
    olive.press("Save")
    olive.sees("Someone else has changed this kind")
    olive.press("Open it as it is now")
    expect(control(olive.page, "Folder")).to_have_value("gate/")
