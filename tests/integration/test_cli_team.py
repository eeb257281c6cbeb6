"""The commands, against the API on a loopback port. Those that move bytes are in tests/e2e/test_api.py."""

import csv
import io
import json
from decimal import Decimal

import pytest

from postroom.cli.remote import client
from postroom.cli.remote.connection import Connection, find_connection, save_connection
from postroom.errors import Forbidden, InvalidInput, NotFound, PostroomError
from postroom.invoices.register_files import write_csv
from postroom.local.discovery import findable
from tests.api_caller import INVOICE, serving


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))


def test_the_environment_wins_over_the_config_which_wins_over_the_local_stack(tmp_path, monkeypatch):
    with pytest.raises(InvalidInput, match="postroom init"):
        find_connection()
    (tmp_path / ".postroom").mkdir()
    (tmp_path / ".postroom/stack.json").write_text('{"api_url": "http://local", "token": "l"}')
    assert find_connection() == Connection("http://local", "l")
    save_connection(Connection("https://saved", "s"), "acme")
    assert find_connection() == Connection("https://saved", "s")
    monkeypatch.setenv("POSTROOM_API_URL", "https://other")
    with pytest.raises(InvalidInput, match="POSTROOM_TOKEN"):
        find_connection()
    monkeypatch.setenv("POSTROOM_TOKEN", "e")
    assert find_connection() == Connection("https://other", "e")


def test_a_stack_that_is_not_there_is_named(store):
    with serving(store) as url:
        pass
    with pytest.raises(PostroomError, match=r"cannot reach 127\.0\.0\.1"):
        client.Client(Connection(url, "t")).get("/me")


def test_people_tokens_and_the_budget(postroom, monkeypatch):
    postroom("member add Mia"), postroom("member role mia admin")
    assert "Mia" in postroom("identity add AROASCANNER:job --member Mia --scope files:write")
    assert "files:write" in postroom("identity")
    assert "of at most 10" in postroom("usage") and "of at most 2" in postroom("budget --concurrency 2")
    assert "budget.changed" in postroom("audit") and "/#code=" in postroom("console --member Mia")
    token = postroom("token create --member Mia --scopes files:read,workflows:read --expires 7d --json")
    assert token["id"] in postroom("token list")
    with monkeypatch.context() as as_mia:
        as_mia.setenv("POSTROOM_TOKEN", token["token"])
        assert postroom("whoami --json")["permissions"] == ["files:read", "workflows:read"]
        with pytest.raises(Forbidden, match="may not change the budget"):
            postroom("budget --daily-tokens 5")
    (
        postroom(f"token revoke {token['id']}"),
        postroom("identity remove AROASCANNER"),
        postroom("member remove Mia"),
    )
    assert [len(postroom(f"{things} --json")) for things in ("token", "identity", "member")] == [1, 1, 1]
    assert "--expires" in postroom("token create --expires soon", code=2)


def test_sharing_and_listing_page_by_page(postroom, olive, monkeypatch):
    monkeypatch.setattr(client, "PAGE_SIZE", 1)
    mia = olive.add("Mia")
    olive.upload("in/[bold]a.txt", visibility="private"), olive.upload("in/sub/b.txt", visibility="private")
    assert [line.split()[0] for line in postroom("ls -d in/").splitlines()[2:]] == [
        "in/[bold]a.txt",
        "in/sub/",
    ]
    assert "edit" in postroom("share in/sub/b.txt Mia --can edit")
    assert [each["key"] for each in mia.items("/documents")] == ["in/sub/b.txt"]
    assert postroom("share in/sub/b.txt Mia --revoke --json")["grants"] == []
    with pytest.raises(NotFound, match=r"no document 'in/c\.txt'"):
        postroom("info in/c.txt")


def test_a_trigger_from_creation_to_its_history(postroom, olive, pipeline):
    olive.upload("in/a.txt")
    id = postroom("trigger create in/ --workflow loud --set shout.suffix=.up --max-dollars 0.25 --json")["id"]
    updated = postroom(f"trigger update {id} --set shout.questions=0 --type text/* --json")
    assert (updated["input"], updated["max_dollars"]) == ({"shout": {"suffix": ".up", "questions": 0}}, 0.25)
    assert "in/a.txt" in postroom(f"trigger backfill {id}")
    pipeline.settle()
    [fire] = postroom(f"trigger fires {id} --json")
    assert "in/a.txt.up" in postroom(f"runs show {fire['run_id']} --wait")
    assert fire["run_id"] in postroom("info in/a.txt")
    assert postroom(f"trigger disable {id} --json")["enabled"] is False
    assert "tokens remain today" in postroom("trigger")
    postroom(f"trigger delete {id}")
    assert postroom("trigger list --json") == []


def test_a_refused_run_is_corrected_from_its_rejected_answer(postroom, olive, pipeline, tmp_path):
    olive.upload("a.pdf", INVOICE, "application/pdf")
    assert "Model cost: $0" in postroom("runs start a.pdf --explain")
    (tmp_path / "fields.json").write_text('{"vendor": 7}')
    id = postroom("runs start a.pdf --fields fields.json --json")["id"]
    pipeline.settle()
    assert "refused" in postroom(f"runs show {id} --wait", code=1)
    assert id in postroom("runs list --attention") and '"vendor": 7' in postroom(f"runs rejected {id}")
    again = postroom(f"runs rerun {id} --fields fields.json --json")
    assert "is cancelled" in postroom(f"runs cancel {again['id']}")


def test_waiting_says_why_and_gives_up_in_time(postroom, olive, pipeline):
    olive.upload("a.txt"), postroom("budget --daily-tokens 0")
    with pytest.raises(PostroomError, match=r"a\.txt is still queued"):
        postroom("runs start a.txt --wait --timeout 1")
    assert "daily budget" in postroom("runs")


def test_the_glossary_and_the_memory(postroom):
    term = postroom("glossary add invoice factuur --locale nl --json")
    assert "factuur" in postroom("glossary")
    postroom(f"glossary remove {term['id']}"), postroom("memory correct Total Totaal --locale nl")
    assert (postroom("glossary --json"), postroom("memory list --locale NL --json")[0]["corrected"]) == (
        [],
        True,
    )


def as_csv(rows):
    write_csv(file := io.BytesIO(), lambda: rows)
    return file.getvalue().decode()


@pytest.mark.parametrize("text", ["=1+1", "+1", "-1", "@SUM(A1)", " =1", "\t=1", "\r\n=1", "\u200b=1", "＝1"])
def test_an_export_holds_no_formula(text):
    header, row = csv.reader(as_csv([{text: text, "total": Decimal("-0.30")}]).splitlines(keepends=True))
    assert (header, row) == ([f"'{text}", "total"], [f"'{text}", "-0.30"])


def test_an_export_has_a_column_for_every_field_of_any_document():
    records = [{"a": {"b": 1}, "list": [{"x": Decimal("1.10")}]}, {"c": True, "a": {"b": None}}]
    assert list(csv.reader(as_csv(records).splitlines())) == [
        ["a.b", "list", "c"],
        ["1", '[{"x": 1.10}]', ""],
        ["", "", "true"],
    ]


def test_a_key_with_dots_is_saved_inside_the_folder(postroom, olive, monkeypatch, tmp_path):
    olive.put_object("in/../../escape.txt", b"Hello.", {}, principal_id="AWS:AIDAEXAMPLEOWNER")
    monkeypatch.setattr(client.Client, "download", lambda _, id, into, version: into.write(b"Hello."))
    postroom("get in/ --out deep/out")
    assert [path.relative_to(tmp_path).as_posix() for path in tmp_path.rglob("*.txt")] == [
        "deep/out/__/__/escape.txt"
    ]


def test_a_folder_is_saved_past_names_that_cannot_be_written(postroom, olive, monkeypatch, tmp_path):
    keys = ["in/a", "in/a/b", "in/x//y", "in/x/y", f"in/{'long' * 80}", "in/z"]
    for key in keys:
        olive.put_object(key, b"Hello.", {}, principal_id="AWS:AIDAEXAMPLEOWNER")
    monkeypatch.setattr(client.Client, "download", lambda _, id, into, version: into.write(id.encode()))

    results = postroom("get in/ --out out --json", code=1)

    saved = {each["path"]: each["id"] for each in results if each["path"]}
    files = [path for path in (tmp_path / "out").rglob("*") if path.is_file()]
    assert {str(path.relative_to(tmp_path)): path.read_text() for path in files} == saved
    assert (len(saved), sum("skipped" in each for each in results)) == (3, 3)
    assert "skipped in/x/y" in postroom("get in/x/ --out again", code=1)


def test_a_stack_that_was_started_here_with_another_state_is_found(tmp_path, monkeypatch):
    for name in ("one", "two"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "stack.json").write_text(json.dumps({"api_url": f"http://{name}", "token": "t"}))
    with findable(tmp_path / "one"):
        assert find_connection().api_url == "http://one"
        with findable(tmp_path / "two"), pytest.raises(InvalidInput, match="POSTROOM_STATE"):
            find_connection()
    with pytest.raises(InvalidInput, match="no stack"):
        find_connection()
    monkeypatch.setenv("POSTROOM_STATE", "two")
    assert find_connection().api_url == "http://two"
