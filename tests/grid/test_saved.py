"""A folder of drawings that the user already has."""

from itertools import product

import pytest

from benchproof.core.errors import StudyError
from benchproof.grid.saved import sort_folder

ANIMALS, VEHICLES = ["pelican", "llama", "lion", "sea lion"], ["bicycle", "boat"]
CELLS = {f"{a}+{v}": {"levels": {"animal": a, "vehicle": v}} for a, v in product(ANIMALS, VEHICLES)}
FAMOUS = {"animal": "pelican", "vehicle": "bicycle"}


def sort(folder, *names, drawn=()):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(name)
    return sort_folder(folder, CELLS, FAMOUS, drawn)


@pytest.mark.parametrize(
    ("name", "model", "cell"),
    [
        ("gpt-4/lion-boat-1.svg", "gpt-4", "lion+boat"),
        ("gpt-4/Lion/Boat/2.TXT", "gpt-4", "lion+boat"),
        ("gpt-4/a lion on a boat (2).md", "gpt-4", "lion+boat"),
        ("gpt-4.1__boat_lion_3.svg", "gpt-4.1", "lion+boat"),
        ("openai/gpt-4/sea_lion-boat2.svg", "openai/gpt-4", "sea lion+boat"),
        ("llama-3/lion-boat.svg", "llama-3", "lion+boat"),
        ("llama-3/llama-boat.svg", "llama-3", "llama+boat"),
        ("lion-boat/llama-3.svg", "llama-3", "lion+boat"),
        ("lion-boat/llama-3/1.svg", "llama-3", "lion+boat"),
    ],
)
def test_a_path_names_its_model_and_its_prompt(tmp_path, name, model, cell):
    saved = sort(tmp_path, name, "m/pelican-bicycle.svg")
    assert saved.by_cell[cell] == [(model, tmp_path / name)]


def test_samples_are_numbered_in_order_and_every_other_file_is_named(tmp_path):
    used = [f"m/pelican-bicycle-{number}.svg" for number in (2, 9, 10)]
    unused = [
        "m/pelican-bicycle-2.txt",
        "m/pelican-bicycle-3.png",
        "m/dandelion-boat.svg",
        "lion-boat.svg",
        "m/._lion-boat.svg",
    ]
    saved = sort(tmp_path, *used, *unused)
    assert [(file["sample"], file["path"]) for file in saved.files("pelican+bicycle")] == [
        (number, str(tmp_path / name)) for number, name in enumerate(used, start=1)
    ]
    assert saved.unused.keys() == set(unused)


def test_a_folder_without_the_famous_prompt_is_refused_with_an_example(tmp_path):
    with pytest.raises(StudyError, match=r"my-model/pelican-bicycle-1\.svg\. m/7\.svg is not used"):
        sort(tmp_path, "m/7.svg", "m/lion-boat.svg")


def test_a_model_cannot_be_both_saved_and_asked(tmp_path):
    with pytest.raises(StudyError, match=r"m is also in grid\.models"):
        sort(tmp_path, "m/pelican-bicycle.svg", drawn=["m"])


def test_folders_that_differ_only_in_letter_case_are_one_models(tmp_path):
    saved = sort(tmp_path, "Claude/pelican-bicycle.svg", "claude/pelican-bicycle-2.svg")
    found = [(file["model"], file["sample"]) for file in saved.files("pelican+bicycle")]
    assert found == [("Claude", 1), ("Claude", 2)]
