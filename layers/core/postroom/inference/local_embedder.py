"""An ONNX sentence model, from a folder or by its name on Hugging Face."""

import hashlib
import json
import os
import re
import threading
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from importlib.util import find_spec
from itertools import islice
from pathlib import Path
from typing import Any

from postroom.inference import onnx, packed_layers
from postroom.inference.embedder import FOLDER, LAYER, PACKED, Vector, unit
from postroom.inference.types import NoModel

NETWORKS = ("onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model.onnx", "model.onnx")
TOKENIZER, POOLING, PROMPTS = "tokenizer.json", "1_Pooling/config.json", "config_sentence_transformers.json"
WINDOW = 256  # tokens; a longer text is the mean of its windows


def model_files(name: str) -> dict[str, Path]:
    """The paths of the model's files, by their names in its folder. Fetches them if need be."""
    if name.startswith(PACKED):
        name = str(packed_layers.unpack(LAYER) / FOLDER)
    if not all(map(find_spec, ("tokenizers", "onnxruntime"))):
        raise NoModel("a local embedding model needs packages that are not installed")
    if Path(name).is_dir():
        files = _gathered(lambda file: Path(name, file))
    elif re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name):
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        from huggingface_hub import try_to_load_from_cache

        # What was fetched once is kept to, so that the model does not change under its vectors.
        files = _gathered(partial(try_to_load_from_cache, name)) or _gathered(partial(_fetched, name))
    else:
        raise NoModel(f"the embedding model {name} is neither a folder nor a name such as owner/model")
    if not files:
        raise NoModel(
            f"of the embedding model {name}, {TOKENIZER} and one of {', '.join(NETWORKS)} cannot be had"
        )
    return files


def _gathered(find: Callable[[str], object]) -> dict[str, Path]:
    """The model's files that `find` locates, the network first. Empty without a network and a tokenizer."""

    def present(files: Sequence[str]) -> Iterator[tuple[str, Path]]:
        found = ((file, find(file)) for file in files)
        return ((file, Path(at)) for file, at in found if isinstance(at, str | Path) and Path(at).is_file())

    tokenizer = dict(present([TOKENIZER]))
    network = dict(islice(present(NETWORKS), 1)) if tokenizer else {}
    return network | tokenizer | dict(present([POOLING, PROMPTS])) if network else {}


def _fetched(name: str, file: str) -> str | None:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.errors import EntryNotFoundError, HfHubHTTPError

    try:
        return hf_hub_download(name, file, token=False)
    except (EntryNotFoundError, HfHubHTTPError):
        return None


def identity_of(files: dict[str, Path]) -> str:
    digest = hashlib.sha256()
    for path in files.values():
        with path.open("rb") as content:
            digest.update(hashlib.file_digest(content, "sha256").digest())
    return PACKED + digest.hexdigest()[:16]


class LocalEmbedder:
    texts_a_request = None

    def __init__(self, name: str) -> None:
        self._name, self._loading = name, threading.Lock()

    @cached_property
    def identity(self) -> str:
        return self._name if self._name.startswith(PACKED) else identity_of(self._files)

    def embed(self, texts: Sequence[str], query: bool) -> list[Vector]:
        with self._loading:
            network = self._network
        prompts = self._setting(PROMPTS).get("prompts") or {}
        prompt = prompts.get("query", "") if query else prompts.get("document") or prompts.get("passage", "")
        # One at a time: a quantized network's answer depends on what else is in the batch.
        return [network.embed(prompt + text) for text in texts]

    @cached_property
    def _files(self) -> dict[str, Path]:
        return model_files(self._name)

    @cached_property
    def _network(self) -> "_Network":
        by_first_token = bool(self._setting(POOLING).get("pooling_mode_cls_token"))
        return _Network(next(iter(self._files.values())), self._files[TOKENIZER], by_first_token)

    def _setting(self, file: str) -> Any:
        return json.loads(self._files[file].read_bytes()) if file in self._files else {}


class _Network:
    def __init__(self, network: Path, tokenizer: Path, by_first_token: bool) -> None:
        self._session, self._by_first_token = onnx.session(network), by_first_token
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(tokenizer).compile()

    def embed(self, text: str) -> Vector:
        import numpy

        ids = self._tokenizer.encode(
            text.encode(errors="replace").decode(), padding=None, truncation=None
        ).ids
        windows = [ids or [0]]
        if len(ids) > WINDOW:  # each gets the marks that begin and end a text
            inner, step = ids[1:-1], WINDOW - 2
            windows = [[ids[0], *inner[at : at + step], ids[-1]] for at in range(0, len(inner), step)]
        weighted = [self._window(numpy.array([each])) * len(each) for each in windows]
        return unit(numpy.sum(weighted, axis=0).tolist())

    def _window(self, ids: Any) -> Any:
        given = {"input_ids": ids, "attention_mask": ids * 0 + 1, "token_type_ids": ids * 0}
        states = self._session.run(
            None, {each.name: given[each.name] for each in self._session.get_inputs()}
        )[0][0]
        if states.ndim == 1:  # the network pools by itself
            return states
        return states[0] if self._by_first_token else states.mean(axis=0)
