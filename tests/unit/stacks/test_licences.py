"""The page of licences keeps up with the layers and the weights."""

import re
import tomllib
from importlib.metadata import distributions
from pathlib import Path

from stacks.bundles import EMBEDDING_NEEDS, pins_of

ROOT = Path(__file__).parents[3]
PAGE = (ROOT / "docs/reference/licences.md").read_text()


def is_plainly_permissive(metadata):
    classified = [
        each.split("::")[-1] for each in metadata.get_all("Classifier", []) if each.startswith("License")
    ]
    terms = classified or (metadata.get("License-Expression") or metadata.get("License", "")).split(" AND ")
    return all(re.search("MIT|BSD|Apache", each) for each in terms)


def test_each_package_under_other_terms_is_named():
    layers = [
        each.parent.name for each in ROOT.glob("layers/*/requirements.txt") if each.parent.name != "embed"
    ]
    shipped = {pin.partition("=")[0] for layer in layers for pin in pins_of(layer)} | {*EMBEDDING_NEEDS}
    installed = {each.name.lower().replace("_", "-"): each.metadata for each in distributions()}
    others = {name for name in shipped & installed.keys() if not is_plainly_permissive(installed[name])}
    assert "python-stdnum" in others and [name for name in others if f"`{name}`" not in PAGE] == []


def test_each_source_of_the_weights_is_named():
    sources = tomllib.loads((ROOT / "training/fitted_on.toml").read_text())["source"]
    assert [each["name"] for each in sources if f"| {each['name']} | {each['licence']} |" not in PAGE] == []
