"""JSON jobs."""

from pathlib import Path

import numpy as np
import pytest
from conftest import Array, Command, direct_sum, relative_error


def test_a_job_takes_comments_and_paths_from_its_own_folder(farfield: Command, cloud: Array) -> None:
    Path("jobs").mkdir()
    np.save("jobs/targets.npy", cloud[:9, :3] * 2)
    Path("jobs/job.json").write_text(
        """\ufeff// Every key.
        {"sources": "../cloud.csv", "targets": "targets.npy", /* relative */ "output": "out.npy",
         "kernel": {"name": "Laplace"}, "gradient": true, "tolerance": 1e-9, "method": "fmm",
         "device": "cpu", "threads": 1, "check": true}""",
        encoding="utf-8",
    )
    report = farfield.json("sum", "jobs/job.json")
    assert (report["tolerance"], report["method"], report["stats"]["threads"]) == (1e-9, "fmm", 1)
    assert report["passed"]
    assert relative_error(np.load("jobs/out.npy"), direct_sum(cloud, cloud[:9] * 2)) <= 1e-9


@pytest.mark.usefixtures("cloud")
def test_flags_override_the_job(farfield: Command) -> None:
    Path("job.JSON").write_text(
        '{"sources": "cloud.csv", "kernel": "laplace", "gradient": true, "check": true, "tolerance": 0.01,'
        ' "method": "fmm", "targets": null, "output": "out.csv"}'
    )
    flags = ["--no-gradient", "--no-check", "--tolerance", "1e-4", "--method", "direct", "--output", "-"]
    report = farfield.json("sum", "job.JSON", *flags)
    assert (report["tolerance"], report["method"], len(report["potential"])) == (1e-4, "direct", 600)
    assert not {"gradient", "error", "output"} & report.keys()


@pytest.mark.parametrize(
    ("job", "message"),
    [
        ('{"tolerence": 1e-6}', 'unknown key "tolerence"; did you mean "tolerance"?'),
        ('{"colour": 1}', "the choices are: sources, targets"),
        (
            '{"sources": "a", "kernel": {"nam": "laplace"}}',
            'in "kernel": unknown key "nam"; did you mean "name"?',
        ),
        ('{"sources": "a", "kernel": {}}', '"kernel" needs a name'),
        ('{"sources": "a", "tolerance": "1e-6"}', '"tolerance" must be a number'),
        ('{"sources": "a", "gradient": 1}', '"gradient" must be true or false'),
        ('{"sources": "a", "threads": 1.5}', '"threads" must be a whole number'),
        ('{"sources": [[0, 0, 0]]}', '"sources" must be a name in quotes, not an array'),
        ('{"sources": "a", "sources": "b"}', '"sources" appears twice'),
        ('{"sources": "a",\n}', "line 2"),
        ('{"sources": "a", "tolerance": 1e999}', "1e999"),
        ('{"sources": "a', "not valid JSON"),
        (r'{"sources": "data\new.csv"}', "control characters"),
        ("{}", '"sources" is missing'),
        ("[]", "one JSON object"),
        ("", "empty"),
    ],
)
def test_a_bad_job_is_refused_by_file_and_cause(farfield: Command, job: str, message: str) -> None:
    Path("job.json").write_text(job)
    refusal = farfield.refusal("sum", "job.json")
    assert refusal.startswith("farfield: job.json: ")
    assert message in refusal
