import sys

import pytest

from postroom.formats.readers import ocr


@pytest.fixture
def without_ocr(monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    ocr._network.cache_clear()
