"""The SLURM profile keeps step with the rules. tests/run_on_slurm.sh tries it on a real SLURM."""

import re

import yaml

from support.study import ROOT

PROFILE = yaml.safe_load((ROOT / "profiles/slurm/config.yaml").read_text())
# Read as text, since no one config defines every rule. Those that only name a target run no job.
JOBS = {
    name: body
    for file in (ROOT / "workflow/rules").glob("*.smk")
    for _, name, body in re.findall(r"(?m)^( *)rule (\w+):\n((?:\1 .*\n|\n)+)", file.read_text())
    if "shell:" in body
}


def test_the_profile_names_no_rule():
    assert not JOBS.keys() & set(re.findall(r"\w+", yaml.safe_dump(PROFILE)))


def test_every_job_declares_its_own_log_and_can_be_run_again():
    for name, body in JOBS.items():
        assert re.search(rf'log_of\("{name}["/]', body), name
        assert "reruns()," in body, name


def test_no_rule_that_may_stay_on_the_submit_host_is_grouped():
    local = {name for name, body in JOBS.items() if "localrule:" in body}
    assert {"draw_cell", "judge_pairs", "answer_items", "download"} <= local
    assert not [name for name in local if "group:" in JOBS[name]]


def test_every_step_that_calls_can_stay_on_the_submit_host():
    for name, body in JOBS.items():
        module, function = re.search(r'step\(\s*"([\w.]+):(\w+)"', body).groups()
        source = ROOT.joinpath("workflow/benchproof", *module.split(".")).with_suffix(".py").read_text()
        calls = "client:" in re.search(rf"def {function}\((.*?)\) ->", source, re.DOTALL)[1]
        assert calls == ("localrule: CALLS_ARE_LOCAL" in body), name
        assert "threads: 0" in body or not calls, name
