"""Replies for the scripted model that translate whatever they are asked: `model.script(translator())`."""

import json
import re

from tests.scripted_model import prompt_of


def asked(request):
    """The JSON of a translation request, or None for a request of another kind."""
    try:
        body = json.loads(prompt_of(request))
    except ValueError:
        return None
    return body if isinstance(body, dict) and "target_locale" in body else None


def segments_asked(model):
    """Every segment that the model has been sent."""
    bodies = filter(None, map(asked, model.requests))
    return [segment["text"] for body in bodies for segment in body["segments"]]


def bracketed(text, body):
    """`Total` in Dutch is `«nl Total»`, with the glossary's terms applied."""
    for term in body["glossary"]:
        text = re.sub(re.escape(term["source"]), term["target"], text, flags=re.IGNORECASE)
    return f"«{body['target_locale']} {text}»"


def translator(translate=bracketed, otherwise=None):
    """`translate(text, body)` gives a segment's translation, or None to drop it. Other requests get `otherwise`."""

    def reply(request):
        body = asked(request)
        if body is None:
            return otherwise(request) if callable(otherwise) else otherwise
        said = [{"id": each["id"], "text": translate(each["text"], body)} for each in body["segments"]]
        return {"segments": [each for each in said if each["text"] is not None]}

    return reply
