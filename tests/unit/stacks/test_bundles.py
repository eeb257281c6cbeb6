"""What goes into the functions' zips."""

import re
import sys
import tomllib
import zipfile
from pathlib import Path

import pytest

from postroom.errors import LimitExceeded
from stacks.bundles import MEGABYTE, Bundle, check_size, pins_of
from stacks.users_code import gather

ROOT = Path(__file__).parents[3]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
LAYERS = [path.parent.name for path in ROOT.glob("layers/*/requirements.in")]
FLOW = """
from typing import Literal
from postroom.engine import File, Module, RuntimeContext, Workflow

class Nothing(Module):
    kind: Literal["{name}"] = "{name}"
    initial = terminal = True
    def run(self, ctx: RuntimeContext, file: File) -> dict[str, int]:
        return dict()

class Flow(Workflow):
    name = "{name}"
    only: Nothing = Nothing()
    async def run(self, ctx):
        await ctx.call(self.only)
"""


def names(requirements):
    return {re.match(r"[\w.-]+", requirement)[0] for requirement in requirements}


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_has_the_versions_that_are_tested_and_is_in_the_wheel(layer):
    tested = {line.split()[0] for line in (ROOT / "requirements.txt").read_text().splitlines()}
    assert {pin.split()[0] for pin in pins_of(layer)} <= tested, "run `make pin`"
    assert (
        f"layers/{layer}/requirements.txt"
        in PROJECT["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"]
    )


def test_every_library_but_the_command_lines_is_in_a_layer():
    extras = PROJECT["project"]["optional-dependencies"]
    wanted = names([*PROJECT["project"]["dependencies"], *extras["ocr"], *extras["pdf"]])
    assert wanted - names(pin for layer in LAYERS for pin in pins_of(layer)) <= {
        "python-docx",
        "rich",
        "typer",
    }


def test_a_function_over_lambdas_limit_is_refused_with_its_parts(tmp_path):
    with zipfile.ZipFile(tmp_path / "big.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("zeros", bytes(10 * MEGABYTE))
    layer = Bundle("big", tmp_path / "big.zip")

    check_size("doc_text", [layer] * 25)
    with pytest.raises(LimitExceeded, match=r"doc_text would be 260 MB unzipped \(big 10,"):
        check_size("doc_text", [layer] * 26)


def test_a_workflows_file_is_shipped_and_found_by_a_relative_path(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path.copy())
    (tmp_path / "lone.py").write_text(FLOW.format(name="lone"))

    shipment = gather([f"{tmp_path}/lone.py:Flow"])

    assert {"lone", "process-upload"} <= shipment.workflows.keys()
    assert (shipment.specs, shipment.files) == (
        ["workflows/lone.py:Flow"],
        {"workflows/lone.py": tmp_path / "lone.py"},
    )


def test_an_installed_package_brings_its_files_and_requirements(tmp_path, monkeypatch):
    files = {
        "acme_flows/__init__.py": "",
        "acme_flows/rates.json": "{}",
        "acme_flows/flow.py": FLOW.format(name="packaged"),
        "acme_flows-1.dist-info/METADATA": "Name: acme-flows\nRequires-Dist: postroom[ocr]\nRequires-Dist: idna>=3\n",
        "acme_flows-1.dist-info/RECORD": "acme_flows/__init__.py,,\n",
        "acme_flows-1.dist-info/entry_points.txt": "[postroom.workflows]\nflow = acme_flows.flow:Flow\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.syspath_prepend(tmp_path)

    shipment = gather([])

    assert shipment.specs == ["acme_flows.flow:Flow"]
    assert sorted(shipment.files) == ["acme_flows/__init__.py", "acme_flows/flow.py", "acme_flows/rates.json"]
    assert shipment.requirements == ["idna>=3"]
