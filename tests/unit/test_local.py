"""The parts of `postroom local` that need no emulator."""

import json
import os
import socket
import sys

import pytest

from postroom.errors import InvalidInput, PostroomError
from postroom.local.cache import cached
from postroom.local.deploy import settings_from_environment
from postroom.local.emulator import Emulator, running_emulator
from postroom.local.processes import run, started


@pytest.fixture(autouse=True)
def elsewhere(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))


def test_a_build_is_reused_until_what_it_is_made_from_changes():
    built = []
    folders = [cached("thing", [recipe], built.append) for recipe in ("a", "a", "b")]
    assert built == [folders[0], folders[2]]


def test_a_build_that_was_cut_short_starts_afresh():
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("thing", [], interrupted)
    folder = cached("thing", [], lambda folder: (folder / "whole").touch())
    assert [path.name for path in folder.glob("[!.]*")] == ["whole"]


def test_a_failed_command_is_named_with_its_output():
    with pytest.raises(PostroomError, match="greeting failed:\nhello"):
        run("greeting", [sys.executable, "-c", "raise SystemExit('hello')"])


def test_a_commands_children_end_with_the_block(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with started("waiting", ["sh", "-c", "sleep 600 > pipe & wait"]):
        held_by_sleep = pipe.open()
    with held_by_sleep:
        assert held_by_sleep.read() == ""


def test_no_model_is_used_locally_unless_the_environment_names_one(tmp_path, monkeypatch):
    stated = {"model": "large", "alarm_email": "ops@acme.example", "workflows": ["a.py:A"]}
    (tmp_path / "cdk.json").write_text(json.dumps({"context": {"postroom": stated}}))
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "http://127.0.0.1:1")
    monkeypatch.setenv("POSTROOM_WORKFLOWS", "b.py:B, c:C")
    assert settings_from_environment() == {"workflows": ["a.py:A", "b.py:B", "c:C"]}

    monkeypatch.setenv("POSTROOM_MODEL", "small")
    monkeypatch.setenv("POSTROOM_MODEL_FAST", "tiny")
    settings = settings_from_environment()
    assert (settings["model"], settings["model_profiles"]) == ("small", {"fast": "tiny"})
    assert settings["model_url"] == "http://127.0.0.1:1"


def test_bedrock_is_refused_locally(monkeypatch):
    monkeypatch.setenv("POSTROOM_MODEL", "bedrock:anthropic.claude")
    with pytest.raises(InvalidInput, match="never uses AWS credentials"):
        settings_from_environment()


def test_an_emulators_session_ignores_the_users_profile_and_keys(monkeypatch):
    for name in ("AWS_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN"):
        monkeypatch.setenv(name, "real")
    session = Emulator("http://127.0.0.1:1").session()
    link = session.client("s3", endpoint_url="http://127.0.0.1:1").generate_presigned_url("list_buckets")
    assert "=test" in link
    assert "real" not in link


def test_an_endpoint_where_nothing_answers_is_named():
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{not_listening.getsockname()[1]}"
        with pytest.raises(InvalidInput, match=f"no LocalStack or ministack answers at {url}"):
            running_emulator(url)
    with pytest.raises(InvalidInput, match="takes a URL"):
        running_emulator("4566")
