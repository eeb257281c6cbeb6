"""What killed functions leave in /tmp, with real processes."""

import os
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from postroom.search.index import IndexDamaged
from postroom.search.segment_cache import Segment, Shelf

ROOT = Path(__file__).parents[2]
FILES = {"library/__init__.py": "WORD = 'first'", "library/a.bin": "a", "library/b.bin": "b"}
UNPACK = """
from postroom.inference import packed_layers
folder = packed_layers.unpack("ocr")
import library
print(library.WORD, len(list(folder.glob("library/*.bin"))), flush=True)
"""
# Says what it unpacks, and waits for a line before the last file.
PAUSING = """
import sys
def watch(event, arguments):
    if event == "open" and str(arguments[0]).endswith("b.bin"):
        print("unpacking", flush=True)
        input()
sys.addaudithook(watch)
"""
LITTER = """
import tempfile
import functions.runtime
from postroom.search.segment_cache import shelf
export = tempfile.TemporaryDirectory()
for folder in (shelf("words")._folder, export.name):
    open(f"{folder}/{sys.argv[1]}.litter", "w").close()
print("written", flush=True)
input()
"""


def pack(tmp_path, files):
    with zipfile.ZipFile(tmp_path / "opt/ocr.packed.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)


@pytest.fixture
def start(tmp_path):
    """Starts a function's process. All have the same layer and the same /tmp."""
    for name in ("opt", "tmp"):
        (tmp_path / name).mkdir()
    pack(tmp_path, FILES)
    env = {"TMPDIR": tmp_path / "tmp", "PYTHONPATH": tmp_path / "opt", "AWS_LAMBDA_FUNCTION_NAME": "test"}
    started = []

    def start(code, *arguments):
        command = [sys.executable, "-c", f"import sys\n{code}", *arguments]
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen(command, env=os.environ | env, cwd=ROOT, **pipes))
        return started[-1]

    yield start
    for process in started:
        with process:
            process.kill()


def kill(process, after):
    assert process.stdout.readline().strip() == after
    process.kill()
    process.wait()


def left(tmp_path, pattern):
    return sorted(path.name for path in (tmp_path / "tmp").rglob(pattern))


def test_after_a_timeout_the_layer_is_not_unpacked_again(start, tmp_path):
    kill(start(f"import functions.runtime{UNPACK}input()"), after="first 2")

    assert start(f"import functions.runtime{PAUSING}{UNPACK}").communicate("\n")[0] == "first 2\n"
    assert left(tmp_path, "*.bin") == ["a.bin", "b.bin"]


def test_half_a_layer_is_neither_used_nor_kept(start, tmp_path):
    for _ in range(2):
        kill(start(PAUSING + UNPACK), after="unpacking")
    assert left(tmp_path, "*.bin") == ["a.bin"]

    assert start(UNPACK).communicate()[0] == "first 2\n"
    assert left(tmp_path, "*.bin") == ["a.bin", "b.bin"]


def test_two_at_once_share_one_copy(start, tmp_path):
    first = start(PAUSING + UNPACK)
    assert first.stdout.readline() == "unpacking\n"
    second = start(f"from postroom.inference import packed_layers\nprint(flush=True){PAUSING}{UNPACK}")
    second.stdout.readline()

    assert [each.communicate("\n")[0] for each in (first, second)] == ["first 2\n"] * 2
    assert left(tmp_path, "*.bin") == ["a.bin", "b.bin"]


def test_a_changed_layer_is_not_taken_for_the_old_one(start, tmp_path):
    start(UNPACK).communicate()
    pack(tmp_path, FILES | {"library/__init__.py": "WORD = 'other'"})

    assert start(UNPACK).communicate()[0] == "other 2\n"


def test_a_function_removes_what_the_dead_left_and_nothing_of_the_living(start, tmp_path):
    living = start(LITTER, "living")
    living.stdout.readline()
    kill(start(LITTER, "dead"), after="written")

    start(LITTER, "new").stdout.readline()

    assert left(tmp_path, "*.litter") == ["living.litter"] * 2 + ["new.litter"] * 2


def test_a_segment_that_fails_half_way_leaves_no_file(tmp_path):
    with zipfile.ZipFile(packed := tmp_path / "segment.zip", "w") as archive:
        archive.writestr("sound", "sound")
        archive.writestr("torn", "as it was")
    (folder := tmp_path / "shelf").mkdir()

    with pytest.raises(IndexDamaged):
        Shelf(folder).add(Segment("a", 1, 1, 1), packed.read_bytes().replace(b"as it was", b"as it is!"))

    assert list(folder.iterdir()) == []
