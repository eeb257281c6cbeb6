"""Which files a batch has, and where the outputs of each go."""

from pathlib import Path

import pytest

from postroom.engine.sources import find_sources


@pytest.fixture(autouse=True)
def _in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def make(*files):
    for file in map(Path, files):
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(str(file))


def names(*arguments, own=()):
    return [source.name for source in find_sources(list(map(Path, arguments)), list(map(Path, own)))]


def test_subfolders_are_read_but_not_what_is_hidden_or_the_commands_own():
    make(
        "in/a", "in/march/a", "in/march/late/b", "in/.a", "in/.git/a", "in/out/a", "in/all.csv", "in/outer/c"
    )
    Path("in/results").symlink_to("out")
    assert names("in", own=["in/march/../out", "in/all.csv"]) == ["a", "march/a", "march/late/b", "outer/c"]


def test_a_folder_inside_the_one_for_outputs_is_still_read():
    make("in/march/a")
    assert names("in", own=["."]) == ["march/a"]


def test_links_are_followed_but_never_round_in_a_loop():
    make("in/march/a", "elsewhere/b", "beside")
    links = {"alias": "march", "march/up": "..", "above": "..", "far": "../elsewhere", "self": "self"}
    for link, target in links.items():
        Path("in", link).symlink_to(target)
    Path("elsewhere/back").symlink_to("../in")
    assert names("in") == ["far/b", "march/a"]


def test_a_folder_that_cannot_be_listed_is_not_passed_over(monkeypatch):
    make("in/a", "in/locked/b")
    iterdir = Path.iterdir

    def refusing(folder):  # permissions do not hold for root
        if folder.name == "locked":
            raise PermissionError
        return iterdir(folder)

    monkeypatch.setattr(Path, "iterdir", refusing)
    assert names("in") == ["a", "locked"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("march may", ["x", "y", "z"]),
        ("march april may", ["march/x", "march/y", "april/x", "z"]),
        ("march/x april/x", ["march/x", "april/x"]),
        ("march old/march", ["march/x", "march/y", "old/march/X"]),
        ("march march/x april/../march", ["x", "y"]),
    ],
)
def test_only_arguments_that_would_collide_get_folders(arguments, expected):
    make("march/x", "march/y", "april/x", "may/z", "old/march/X")
    assert names(*arguments.split()) == expected


def test_names_that_differ_only_in_case_get_a_folder_that_is_free():
    make("in/A", "in/a", "in/2/a")
    if len(list(Path("in").iterdir())) == 2:
        pytest.skip("this file system ignores case")
    assert names("in") == ["2/a", "A", "3/a"]
