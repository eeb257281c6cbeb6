"""A recording's text: what was said, each line after the time at which it begins."""

from datetime import timedelta

from postroom.errors import UnreadableDocument
from postroom.formats.readers.text_builder import Draft
from postroom.formats.text import Text
from postroom.inference import Inference


def read_recording(content: bytes, format: str, inference: Inference) -> Text:
    draft = Draft(warnings=["This is a transcript. Check names and figures against the recording."])
    for speech in inference.transcribe(content, format):
        if speech.text:
            draft.add(f"[{timedelta(seconds=int(speech.start))}] {' '.join(speech.text.split())}")
    if not draft.units:
        raise UnreadableDocument("No speech was found in the recording.")
    return draft.finish(format)
