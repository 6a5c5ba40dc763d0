import pytest
import yaml

from benchproof.core.errors import StudyError
from benchproof.runtime.config import validate, with_default
from benchproof.runtime.scaffold import STUDIES
from support.study import ROOT


def default():
    return yaml.safe_load((ROOT / "config/config.yaml").read_text())


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sampels": 2}, "grid.sampels: unknown key; did you mean samples"),
        ({"samples": 0}, "grid.samples: Input should be greater"),
        ({"models": ["grok"]}, r"grid.models\[0\]: write a model as provider:id"),
        ({"judges": ["nowhere:x"]}, r"grid.judges\[0\]: there is no provider 'nowhere'"),
        ({"models": ["local:a", "local:a"]}, "grid.models: local:a is listed twice"),
        ({"prompt": "Draw {animal}"}, "grid.prompt must hold"),
        ({"rubric": "nowhere.txt"}, "grid.rubric: there is no file nowhere.txt"),
        (
            {"factors": [{"name": n, "target": "x", "levels": ["y"]} for n in "ab"]},
            r"factors\[0\]: the target",
        ),
    ],
)
def test_an_error_names_the_key(change, message):
    config = default()
    with pytest.raises(StudyError, match=message):
        validate(config | {"grid": config["grid"] | change})


def test_a_key_pasted_into_the_config_is_not_repeated():
    provider = {
        "name": "lab",
        "base_url": "http://127.0.0.1/v1",
        "api_key_env": "sk-secret",
        "key": "sk-secret",
    }
    with pytest.raises(StudyError, match=r"providers\[0\].api_key_env") as raised:
        validate(default() | {"providers": [provider]})
    assert "secret" not in str(raised.value)


def test_nothing_leaks_from_the_default_into_a_config_with_an_audit():
    assert with_default({"swap": {}}) == {"swap": {}}
    assert with_default({"study": "mine"}) == default() | {"study": "mine"}


@pytest.mark.parametrize("path", STUDIES.values(), ids=lambda path: path.name)
def test_every_bundled_config_is_valid(path):
    assert validate(yaml.safe_load(path.read_text())).audits


def test_a_key_in_the_wrong_section_is_told_its_place():
    with pytest.raises(StudyError, match=r"swap\.samples: unknown key; it goes at grid\.samples"):
        validate({"swap": {"judges": ["local:j"], "samples": 3}})


def test_snakemake_shows_a_config_error_without_a_traceback(study):
    ran = study.run({"grid": {"factors": []}}, fails=True)
    assert "factors: give two" in ran.output
    assert "Traceback" not in ran.output
