"""Zips for Lambda, built from pinned wheels with uv. No Docker."""

import platform
import shutil
import sys
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from postroom.errors import LimitExceeded, PostroomError
from postroom.inference import embedder, packed_layers
from postroom.inference.local_embedder import identity_of
from postroom.local.cache import cached, files_in
from postroom.local.processes import run
from postroom.local.toolchain import APP, PACKAGE, uv

LAMBDA_PYTHON = "3.13"
LAMBDA_PLATFORM = "x86_64-manylinux_2_34"
MEGABYTE = 1024 * 1024
MAX_UNZIPPED = 250 * MEGABYTE
# Parts of wheels that no function runs.
UNUSED: tuple[str, ...] = (
    "bin",
    ".lock",
    "**/*.pyi",
    "lxml/includes",
    "lxml/**/*.pxi",
    "numpy/**/tests",
    "numpy/f2py",
    "onnxruntime/capi/libonnxruntime.so.*",  # the C library; the Python module has its own copy
    "onnxruntime/quantization",
    "onnxruntime/tools",
    "onnxruntime/transformers",
    "rapidocr/**/*.py",
    "rapidocr/models/ch_*",
)
UNUSED += ("olefile/olefile2.py",)  # for Python 2, so it does not compile
# Layers that stay zipped until a function first needs them.
PACKED = ("ocr", embedder.LAYER)
# The rest of what tokenizers asks for only downloads models.
EMBEDDING_NEEDS = ("numpy", "onnxruntime", "tokenizers")
NOT_DEPLOYED = ("cli", "local", "_app")


@dataclass(frozen=True)
class Bundle:
    name: str
    zip: Path

    @property
    def hash(self) -> str:
        return self.zip.parent.name

    @cached_property
    def unzipped_size(self) -> int:
        with zipfile.ZipFile(self.zip) as archive:
            return sum(member.file_size for member in archive.infolist())


def check_size(function: str, bundles: Sequence[Bundle]) -> None:
    total = sum(bundle.unzipped_size for bundle in bundles)
    if total > MAX_UNZIPPED:
        parts = ", ".join(f"{bundle.name} {bundle.unzipped_size / MEGABYTE:.0f}" for bundle in bundles)
        raise LimitExceeded(
            f"{function} would be {total / MEGABYTE:.0f} MB unzipped ({parts}) and Lambda takes 250; "
            "turn off `ocr` or `pdf` in cdk.json, or list fewer requirements"
        )


def pins_of(layer: str) -> list[str]:
    return _pins((APP / "layers" / layer / "requirements.txt").read_text())


def _pins(text: str) -> list[str]:
    return [line for line in text.splitlines() if "==" in line or " @ " in line]


def _beyond_core(pins: Iterable[str]) -> list[str]:
    core = {pin.split()[0] for pin in pins_of("core")}
    return [pin for pin in pins if pin.split()[0] not in core]


class Bundler:
    def __init__(self, *, host_python: bool) -> None:
        self._host_python = host_python
        lambdas = ["--python-version", LAMBDA_PYTHON, "--python-platform", LAMBDA_PLATFORM]
        self._target = ["--python", sys.executable, *([] if host_python else lambdas)]

    def layer(self, name: str) -> Bundle:
        pins = pins_of(name) if name == "core" else _beyond_core(pins_of(name))
        return self._bundle(name, pins, lambda root: self._install(pins, root / "python"))

    def embedding_layer(self, model: Mapping[str, Path]) -> Bundle:
        """With a local model's files, if there is one. Ranking needs numpy in any case."""
        pins = [pin for pin in pins_of(embedder.LAYER) if pin.partition("=")[0] in EMBEDDING_NEEDS]
        pins = [pin for pin in pins if model or pin.startswith("numpy")]

        def fill(root: Path) -> None:
            self._install(pins, root / "python")
            for name, path in model.items():
                (target := root / "python" / embedder.FOLDER / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(path, target)

        return self._bundle(embedder.LAYER, [*pins, *model, identity_of(dict(model))], fill)

    def layer_of(self, name: str, requirements: Sequence[str]) -> Bundle:
        pins = self._resolve(requirements)
        return self._bundle(name, pins, lambda root: self._install(pins, root / "python"))

    def code(self, users_files: Mapping[str, Path], requirements: Sequence[str]) -> Bundle:
        """The handlers, the library and users' workflows: one zip, so that they change together."""
        library = [
            path for path in files_in(PACKAGE) if path.relative_to(PACKAGE).parts[0] not in NOT_DEPLOYED
        ]
        paths = {str(path.relative_to(PACKAGE.parent)): path for path in library}
        paths |= {str(path.relative_to(APP)): path for path in files_in(APP / "functions")}
        files = {name: path.read_bytes() for name, path in {**users_files, **paths}.items()}
        pins = self._resolve(requirements)

        def fill(root: Path) -> None:
            self._install(pins, root)
            for name, content in files.items():
                (root / name).parent.mkdir(parents=True, exist_ok=True)
                (root / name).write_bytes(content)

        return self._bundle("code", (*pins, *files.keys(), *files.values()), fill)

    def _bundle(self, name: str, made_from: Sequence[str | bytes], fill: Callable[[Path], None]) -> Bundle:
        def build(folder: Path) -> None:
            (root := folder / "root").mkdir()
            fill(root)
            if self._compiler:
                # Zips keep no true times, so the bytecode must not be checked against them.
                options = ["-q", "-f", "-j", "0", "--invalidation-mode", "unchecked-hash", "-s", str(root)]
                run(f"compiling {name}", [self._compiler, "-I", "-m", "compileall", *options, root])
            if name in PACKED:
                _pack(root / "python", name)
            _zip(root, folder / "bundle.zip")
            shutil.rmtree(root)

        host = f"{sys.implementation.cache_tag} {sys.platform} {platform.machine()}"
        recipe: list[str | bytes] = [
            host if self._host_python else "lambda",
            str(bool(self._compiler)),
            Path(__file__).read_bytes(),
        ]
        return Bundle(name, cached(name, [*recipe, *made_from], build) / "bundle.zip")

    def _install(self, pins: Sequence[str], folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        if not pins:
            return
        options = ["--no-deps", "--only-binary", ":all:", "--link-mode", "copy", *self._target]
        uv("installing a layer's wheels", "pip", "install", "--target", folder, *options, *pins)
        for path in [path for pattern in UNUSED for path in folder.glob(pattern)]:
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)

    def _resolve(self, requirements: Sequence[str]) -> list[str]:
        """Users' requirements as pins that agree with our layers'."""
        if not requirements:
            return []
        ours = [f"--constraints={path}" for path in sorted(APP.glob("layers/*/requirements.txt"))]
        options = ["--no-header", "--no-annotate", "--only-binary", ":all:", *self._target, *ours]
        with tempfile.TemporaryDirectory() as folder:
            listed, pinned = Path(folder, "requirements.in"), Path(folder, "requirements.txt")
            listed.write_text("\n".join(requirements))
            uv("resolving your requirements", "pip", "compile", "--quiet", listed, "-o", pinned, *options)
            return _beyond_core(_pins(pinned.read_text()))

    @cached_property
    def _compiler(self) -> str | None:
        """Bytecode belongs to one version of Python, and only that version can write it."""
        if self._host_python:
            return sys.executable
        try:
            return uv("finding Python", "python", "find", "--no-project", LAMBDA_PYTHON).splitlines()[-1]
        except PostroomError:
            print(
                f"warning: Python {LAMBDA_PYTHON} is not installed, so the functions get no bytecode and will "
                f"start slowly; `uv python install {LAMBDA_PYTHON}` installs it",
                file=sys.stderr,
            )
            return None


def _pack(folder: Path, name: str) -> None:
    archive = folder.with_name(name + packed_layers.SUFFIX)
    _zip(folder, archive)
    shutil.rmtree(folder)
    folder.mkdir()
    archive.rename(folder / archive.name)


def _zip(root: Path, target: Path) -> None:
    """The same files always give the same bytes."""
    with zipfile.ZipFile(target, "w") as archive:
        for path in sorted(path for path in root.rglob("*") if path.is_file()):
            member = zipfile.ZipInfo(str(path.relative_to(root)))
            member.external_attr = 0o100755 << 16
            archive.writestr(member, path.read_bytes(), zipfile.ZIP_DEFLATED, compresslevel=3)
