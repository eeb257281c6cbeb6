"""Speech. `TEST_TRANSCRIPTION_URL`, a server on this machine, adds a real model, with speech from espeak-ng."""

import io
import os
import subprocess
import wave
from email import message_from_bytes

import pytest

from postroom.formats.readers import read
from postroom.inference import Inference, ModelBusy, ModelRefused
from postroom.inference.transcription import KEY_VARIABLE, URL_VARIABLE, Transcriber
from tests.integration.conftest import create_state_machine
from tests.scripted_json import json_server

pytestmark = pytest.mark.filterwarnings("ignore:No application metrics")
SEGMENTS = [
    {"start": 0.0, "end": 2.5, "text": " Hello."},
    {"start": 62.4, "end": 65, "text": " Order more toner."},
]


def silence():
    with wave.open(content := io.BytesIO(), "wb") as file:
        file.setparams((1, 2, 16_000, 0, "NONE", ""))
        file.writeframes(bytes(3200))
    return content.getvalue()


def whisper(path, headers, body):
    form = message_from_bytes(f"Content-Type: {headers['Content-Type']}\n\n".encode() + body)
    parts = {part.get_param("name", header="content-disposition"): part for part in form.get_payload()}
    if headers["Authorization"] != "Bearer sesame":
        return 401, {}
    if (
        path != "/v1/audio/transcriptions"
        or "model" not in parts
        or parts["file"].get_filename()[-4:] != ".wav"
    ):
        return 400, {}
    timed = parts["response_format"].get_payload() == "verbose_json"
    return 200, {"text": "Hello."} | ({"segments": SEGMENTS} if timed else {})


def test_a_recording_becomes_text_with_times_in_any_workflow(office, olive, pipeline, monkeypatch):
    with json_server(whisper) as url:
        monkeypatch.setenv(URL_VARIABLE, f"{url}/v1")
        monkeypatch.setenv(KEY_VARIABLE, "sesame")
        record = office.receive("call.wav", silence())
        create_state_machine(pipeline.store, "ingest")
        office.run("call.wav", workflow="ingest")
    pipeline.wake("search")

    [chunk] = olive.items(f"/documents/{record['document_id']}/tree")
    assert chunk["content"] == "[0:00:00] Hello.\n[0:01:02] Order more toner."
    assert [hit["snippet"] for hit in olive.items("/search", q="toner")] == ["[0:01:02] Order more toner."]


def test_without_a_server_the_record_says_what_is_missing(office):
    assert "needs a transcription server" in str(office.receive("call.wav", silence())["flags"])


@pytest.mark.parametrize(
    ("reply", "error"),
    [((429, {}), ModelBusy), ((413, {}), ModelRefused), ((200, {"text": "Hi"}), ModelRefused)],
)
def test_only_a_passing_failure_is_tried_again(reply, error):
    with json_server(lambda *_: reply) as url, pytest.raises(error):
        Transcriber(url).transcribe(silence(), "wav")


@pytest.mark.skipif("TEST_TRANSCRIPTION_URL" not in os.environ, reason="TEST_TRANSCRIPTION_URL is not set")
def test_a_real_model_hears_what_is_said(tmp_path):
    said = "Good morning. Please pay the invoice before the end of the month."
    subprocess.run(["espeak-ng", "-v", "en-us", "-s", "140", "-w", tmp_path / "said.wav", said], check=True)
    inference = Inference({}, transcriber=Transcriber(os.environ["TEST_TRANSCRIPTION_URL"]))
    heard = str(read((tmp_path / "said.wav").read_bytes(), inference))
    assert heard.startswith("[0:00:00] ")
    assert "end of the month" in heard
