"""`farfield bem` for solids, slow flows and conductors."""

import farfield as ff
import numpy as np
import pytest
from test_bem_jobs import BALL, cells, saved, table

SOLID = {
    "mesh": BALL,
    "kernel": {"name": "kelvin", "youngs_modulus": 5.2, "poisson_ratio": 0.3},
    "conditions": {"pressure": 8},
}
RADAR = {
    "mesh": BALL,
    "kernel": {"name": "maxwell", "k": 1},
    "directions": [[0, 0, -1], [1, 1, 0]],
    "tolerance": 1e-2,
}
# Mie's, back from the unit sphere at k = 1.
ECHO = 3.6375 * np.pi


def test_a_cavity_has_its_displacements_and_stresses(farfield):
    farfield.json(
        "bem",
        saved(
            **SOLID,
            points=[[2, 0, 0], [0, 0, 0]],
            tolerance=1e-2,
            output={"surface": "s.vtu", "points": "p.csv"},
        ),
    )
    surface, (outside, within) = cells("s.vtu"), table("p.csv")
    assert surface["displacement"] == pytest.approx(surface["normal"], abs=0.03)
    assert [outside[key] for key in ("dx", "sxx", "syy", "sxy", "von_mises")] == pytest.approx(
        [0.25, -1, 0.5, 0, 1.5], abs=0.04
    )
    assert np.isnan(within["dx"])


def test_a_domes_base_carries_its_weight(farfield):
    mesh = {"shape": "dome", "thickness": 0.3, "elements": 400}
    conditions = {"base": {"dirichlet": 0}, "*": {"neumann": [0, 0, 0]}}
    job = saved(
        **SOLID | {"mesh": mesh, "conditions": conditions},
        side="interior",
        body_force=[0, 0, -2],
        tolerance=1e-2,
    )
    report = farfield.json("bem", job)
    assert report["mesh"]["volume"] == pytest.approx(2 * np.pi / 3 * (1 - 0.7**3), rel=0.05)
    assert report["solutions"][0]["force_z base"] == pytest.approx(2 * report["mesh"]["volume"], rel=0.03)


def test_a_moving_ball_has_its_drag(farfield):
    job = saved(
        mesh=BALL,
        kernel={"name": "stokes", "viscosity": 2},
        conditions={"dirichlet": [0, 1, 0]},
        tolerance=1e-2,
    )
    assert farfield.json("bem", job)["solutions"][0]["force_y"] == pytest.approx(-12 * np.pi, rel=0.01)


def test_a_conducting_ball_has_the_same_echo_from_either_kind_of_job(farfield):
    wave = {"plane_wave": [0, 0, 1], "polarization": [1, "1i", 0]}
    farfield.json(
        "bem",
        saved(
            **RADAR,
            incident=wave,
            conditions={"conductor": True},
            output={"far_field": "b.csv", "surface": "s.csv"},
        ),
    )
    assert table("b.csv")["cross_section"][0] == pytest.approx(ECHO, rel=0.03)
    library = ff.bem.solve(
        ff.Maxwell(1),
        ff.shapes.sphere(elements=500),
        ff.bem.Conductor(),
        incident=ff.bem.PlaneWave([0, 0, 1], [1, 1j, 0]),
        tolerance=1e-2,
    )
    assert table("s.csv")["cy_im"] == pytest.approx(library.current[:, 1].imag, abs=0.01)
    sweep = RADAR | {
        "kernel": "maxwell",
        "frequencies": 299_792_458 / (2 * np.pi),
        "monostatic": ["vertical", "horizontal"],
    }
    farfield.json("bem", saved(**sweep, output="m.csv"))
    for name in ("vertical", "horizontal"):
        assert table("m.csv")[f"dbsm_{name}"] == pytest.approx(10 * np.log10(ECHO), abs=0.15)


@pytest.mark.parametrize(
    ("job", "words"),
    [
        (SOLID | {"kernel": "kelvn"}, 'did you mean "kelvin"'),
        (SOLID | {"kernel": {"name": "kelvin", "poisson_ratio": 0.3}}, "youngs_modulus"),
        (SOLID | {"directions": [0, 0, 1]}, "no far field"),
        (SOLID | {"monostatic": "vertical"}, '"maxwell"'),
        (SOLID | {"conditions": {"dirichlet": 1}}, "vector of three"),
        (RADAR | {"incident": {"plane_wave": [0, 0, 1]}}, "polarization is missing"),
        (RADAR | {"monostatic": "vertical", "output": "s.vtu"}, "no field on the surface"),
    ],
)
def test_a_bad_job_is_refused_before_any_work(farfield, job, words):
    assert words in farfield.refusal("bem", saved(**job), "--dry-run")
