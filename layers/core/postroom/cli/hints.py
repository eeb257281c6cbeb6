"""What to type next. The console shows the same messages, so only the command adds a command or a variable."""

# By words of the message. The first that fits is given.
HINTS = {
    "no model configured for the profile": "set POSTROOM_MODEL_ and the profile's name, as in POSTROOM_MODEL_FAST",
    "no model configured": "set POSTROOM_MODEL",
    "no embedding model configured": "set POSTROOM_EMBEDDING_MODEL",
    "needs a transcription server": "set POSTROOM_TRANSCRIPTION_URL",
    "the model has no key": "set ANTHROPIC_API_KEY",
    "check the API key": "it is ANTHROPIC_API_KEY, or on a stack the secret KeySecret",
    "is not a Messages API": "it is ANTHROPIC_BASE_URL, or the setting `model_url`",
    "needs AWS credentials": "set AWS_PROFILE",
    "needs a region": "set AWS_DEFAULT_REGION",
    "the prices of models must be": "they are in POSTROOM_PRICES",
    "a local embedding model needs": "pip install 'postroom[embed]'",
    "OCR is not installed": "install Postroom with its `ocr` extra, or deploy with the OCR layer",
    "making PDFs is not installed": "install Postroom with its `pdf` extra, or deploy with the PDF layer",
    "the policy needs the company's name and IBAN": "see `postroom policy set`",
    "enter it in the policy": "see `postroom policy set`",
    "this stack has no sign-in provider": "it is `sign_in` in cdk.json",
    "a user's UserId": "`aws sts get-caller-identity` prints it",
}


def with_hint(message: str) -> str:
    hint = next((hint for words, hint in HINTS.items() if words in message), None)
    return f"{message} ({hint})" if hint and hint not in message else message
