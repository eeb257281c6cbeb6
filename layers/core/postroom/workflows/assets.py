"""Schemas and templates, by a shipped name or as a document."""

from collections.abc import Callable, Mapping
from functools import cache
from pathlib import Path
from types import MappingProxyType

from postroom.errors import NotFound
from postroom.rendering import Template

HERE = Path(__file__).parent
ReadFile = Callable[[str], bytes]


@cache
def shipped(folder: str, extension: str) -> Mapping[str, Path]:
    """The files of `schemas` or `templates`, by name."""
    paths = sorted((HERE / folder).glob(f"*{extension}"))
    return MappingProxyType({path.name.removesuffix(extension): path for path in paths})


def load_asset(name: str, folder: str, extension: str, read_file: ReadFile) -> bytes:
    """The shipped file of that name, or else the document with that key (in process, the file at that path)."""
    known = shipped(folder, extension)
    if name.lower() in known:
        return known[name.lower()].read_bytes()
    try:
        return read_file(name)
    except NotFound as error:
        raise NotFound(f"{error} (the shipped {folder} are {', '.join(known)})") from None


def load_template(name: str, format: str, read_file: ReadFile) -> Template:
    """Loads a template. A shipped one is a Word file, with a twin in HTML from which its PDF is made."""
    return Template.of(
        load_asset(name, "templates", ".html" if format == "pdf" else ".docx", read_file), name
    )
