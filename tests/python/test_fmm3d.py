"""`farfield.fmm3d` against a direct sum in NumPy, and against `fmm3dpy` where that is installed."""

import inspect
import re

import farfield as ff
import numpy as np
import pytest
from farfield import fmm3d
from oracle import assert_close, cloud, direct_sum, normal

AT_SOURCES, AT_TARGETS = ["pot", "grad", "hess"], ["pottarg", "gradtarg", "hesstarg"]
SOURCES, TARGETS = cloud(40)[0].T, cloud(15, 1)[0].T
ZK = 2 + 0.3j

each_kind = pytest.mark.parametrize("kind", [["charges"], ["dipvec"], ["charges", "dipvec"]], ids="+".join)
each_family = pytest.mark.parametrize("family", "lh")


@pytest.fixture
def peer():
    return pytest.importorskip("fmm3dpy")


def problem(family, kind=("charges", "dipvec"), nd=1, sources=SOURCES):
    sets, count, waves = (nd,) * (nd > 1), sources.size // 3, family == "h"
    both = {"charges": normal((*sets, count), 1, waves), "dipvec": normal((*sets, 3, count), 2, waves)}
    return {"sources": sources, "nd": nd, **{name: both[name] for name in kind}} | (
        {"zk": ZK} if waves else {}
    )


def exact(arguments, pg=0, pgt=0, targets=None, least=0):
    kernel = ff.Helmholtz(arguments["zk"]) if "zk" in arguments else ff.Laplace()
    dipoles = arguments["dipvec"].swapaxes(-1, -2) if "dipvec" in arguments else None
    out = fmm3d.Output()
    for names, points in ((AT_SOURCES[:pg], arguments["sources"]), (AT_TARGETS[:pgt], targets)):
        if names:
            u, g, h = direct_sum(
                kernel, arguments["sources"].T, arguments.get("charges"), dipoles, points.T, least
            )
            six = np.stack(
                [h[..., i, j] for i, j in [(0, 0), (1, 1), (2, 2), (0, 1), (0, 2), (1, 2)]], axis=-2
            )
            vars(out).update(zip(names, (u, g.swapaxes(-1, -2), six), strict=False))
    return out


def assert_same(out, expected, tolerance=1e-12):
    assert out.ier == 0
    for name in AT_SOURCES + AT_TARGETS:
        found, right = getattr(out, name), getattr(expected, name)
        if right is None:
            assert found is None, name
        else:
            assert found.dtype == right.dtype
            assert found.flags.f_contiguous
            assert_close(found, right, tolerance)


@each_family
@each_kind
@pytest.mark.parametrize("nd", [1, 3])
def test_every_mix_of_arguments_gives_the_direct_sum(family, kind, nd):
    arguments = problem(family, kind, nd)
    for pg, pgt in np.ndindex(4, 4):
        out = getattr(fmm3d, f"{family}fmm3d")(eps=1e-12, **arguments, targets=TARGETS, pg=pg, pgt=pgt)
        assert_same(out, exact(arguments, pg, pgt, TARGETS))
    for pgt in range(4):
        out = getattr(fmm3d, f"{family}3ddir")(**arguments, targets=TARGETS, pgt=pgt)
        expected = exact(arguments, 0, pgt, TARGETS)
        if (family, nd, pgt) == ("l", 1, 3):
            expected.gradtarg = expected.gradtarg[None]
        assert_same(out, expected)


@each_family
@each_kind
@pytest.mark.parametrize("nd", [1, 3])
def test_every_mix_of_arguments_gives_what_fmm3dpy_does(peer, family, kind, nd):
    arguments = problem(family, kind, nd)
    for level in range(1, 4 if family == "l" else 3):
        at_targets = {"targets": TARGETS, "pgt": level}
        calls = [
            ("fmm3d", {"eps": 1e-6, **more})
            for more in ({"pg": level}, at_targets, {"pg": level, **at_targets})
        ]
        for name, more in [*calls, ("3ddir", at_targets)]:
            ours, theirs = (getattr(module, family + name)(**arguments, **more) for module in (fmm3d, peer))
            assert_same(ours, theirs, more.get("eps", 1e-13))


def test_the_keywords_and_defaults_are_those_of_fmm3dpy(peer):
    for name in set(fmm3d.__all__) - {"Output"}:
        ours, theirs = (inspect.signature(getattr(module, name)).parameters for module in (fmm3d, peer))
        assert [(p.name, p.kind, p.default) for p in ours.values()] == [
            (p.name, p.kind, p.default) for p in theirs.values()
        ]


def test_odd_calls_give_what_fmm3dpy_does(peer):
    for arguments in [
        {"sources": np.zeros(3), "dipvec": np.ones(3), "targets": np.ones(3), "pgt": 3},
        {"sources": np.eye(3, dtype="f"), "charges": np.ones((3, 1), "f"), "pg": 2},
        {"sources": np.eye(3, dtype=int), "charges": np.ones(3, int), "pg": 2, "pgt": 1},
        {"sources": np.eye(3), "charges": np.ones(3), "pgt": 1},
        {"sources": np.eye(3), "charges": np.ones(3)},
        {"sources": np.eye(3), "pg": 1},
    ]:
        assert_same(fmm3d.lfmm3d(eps=1e-9, **arguments), peer.lfmm3d(eps=1e-9, **arguments), 1e-9)


def test_lfmm3d_drops_imaginary_parts_with_a_warning():
    arguments = problem("l", ["charges"])
    with pytest.warns(RuntimeWarning, match="imaginary part"):
        out = fmm3d.lfmm3d(eps=1e-12, sources=SOURCES, charges=arguments["charges"] + 1j, pg=1)
    assert_same(out, exact(arguments, 1))


def test_no_sources_give_zeros_and_no_targets_give_empty_arrays():
    nothing = np.empty((3, 0))
    for targets in (TARGETS, nothing):
        out = fmm3d.lfmm3d(eps=1e-6, sources=nothing, charges=[], targets=targets, pg=2, pgt=2)
        assert out.grad.shape == (3, 0)
        assert np.array_equal(out.gradtarg, np.zeros_like(targets))
    assert fmm3d.h3ddir(**problem("h", nd=2), targets=nothing, pgt=3).hesstarg.shape == (2, 6, 0)


@each_family
@pytest.mark.parametrize("distance", [0, 1000])
def test_a_large_sum_meets_eps_at_the_sources_and_at_near_or_distant_targets(family, distance):
    arguments, targets = problem(family, sources=cloud(20_000)[0].T / 4), TARGETS / 4 + distance
    arguments |= {"zk": ZK.real} if family == "h" else {}
    out = getattr(fmm3d, f"{family}fmm3d")(eps=1e-3, **arguments, targets=targets, pg=2, pgt=2)
    direct = getattr(fmm3d, f"{family}3ddir")
    expected = direct(**arguments, targets=targets, pgt=2)
    assert_close(out.pottarg, expected.pottarg, 1e-3)
    assert_close(out.gradtarg, expected.gradtarg, 1e-3)
    assert_close(
        out.pot[:100], direct(**arguments, targets=arguments["sources"][:, :100], pgt=1).pottarg, 1e-3
    )


@pytest.mark.parametrize(("distance", "counts"), [(0, [55]), (100, [40, 15])])
def test_one_tree_serves_sources_and_targets_unless_they_lie_far_apart(monkeypatch, distance, counts):
    fields, step = [], ff.Plan.step
    monkeypatch.setattr(
        ff.Plan, "step", lambda *given, **named: fields.append(step(*given, **named)) or fields[-1]
    )
    arguments, targets = problem("h") | {"zk": 2}, TARGETS + distance
    out = fmm3d.hfmm3d(eps=1e-12, **arguments, targets=targets, pg=3, pgt=1)
    assert [field.potential.size for field in fields] == counts
    assert_same(out, exact(arguments, 3, 1, targets))


@pytest.mark.parametrize(("eps", "error"), [(1e-16, 1e-14), (0.5, 0.1), (10, 0.1)])
def test_eps_outside_the_range_of_tolerances_is_taken(eps, error):
    arguments = problem("h")
    assert_same(fmm3d.hfmm3d(eps=eps, **arguments, pg=2), exact(arguments, 2), error)


def test_an_eps_that_the_multipole_method_cannot_promise_gives_a_warning(monkeypatch):
    monkeypatch.setattr(
        fmm3d._sums, "Plan", lambda kernel, **options: ff.Plan(kernel, **options | {"method": "fmm"})
    )
    arguments = problem("l", ["charges"])
    with pytest.warns(RuntimeWarning, match="eps is 1e-14, but this sum is held only to 1e-12"):
        assert_same(fmm3d.lfmm3d(eps=1e-14, **arguments, pg=1), exact(arguments, 1))


@each_family
def test_points_that_differ_by_rounding_do_not_act_on_each_other(family):
    sources = np.column_stack([SOURCES, np.nextafter(SOURCES[:, :5], 2)])
    arguments, targets = problem(family, sources=sources), np.nextafter(SOURCES, -2)
    out = getattr(fmm3d, f"{family}fmm3d")(eps=1e-12, **arguments, targets=targets, pg=2, pgt=2)
    assert_same(out, exact(arguments, 2, 2, targets, least=1e-15))


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3])
@pytest.mark.parametrize("gap", [1e-17, 4e-16, 5e-16, 1e-12])
def test_close_pairs_are_left_out_where_fmm3dpy_leaves_them_out(peer, scale, gap):
    sources = scale * np.array([[0, 0, 0], [gap, 0, 0], [1, 0.5, 0.25]]).T
    arguments = {"sources": sources, "charges": np.ones(3)}
    assert_same(*(module.lfmm3d(eps=1e-12, **arguments, pg=1) for module in (fmm3d, peer)))
    assert_same(*(module.l3ddir(**arguments, targets=sources, pgt=1) for module in (fmm3d, peer)))


@each_family
@pytest.mark.parametrize("thresh", [0, 1e-9, 0.5, 10])
def test_a_direct_sum_leaves_out_the_pairs_closer_than_thresh(family, thresh):
    arguments = problem(family, nd=2)
    targets = np.column_stack([TARGETS, SOURCES[:, :3], SOURCES[:, 3:6] + 1e-12])
    out = getattr(fmm3d, f"{family}3ddir")(**arguments, targets=targets, pgt=3, thresh=thresh)
    assert_same(out, exact(arguments, 0, 3, targets, least=thresh))


def test_a_pair_exactly_thresh_apart_counts():
    out = fmm3d.l3ddir(sources=[0, 0, 0], charges=[1], targets=[0.5, 0, 0], pgt=1, thresh=0.5)
    assert out.pottarg == pytest.approx([1 / (2 * np.pi)])


def test_comperr_measures_the_first_points_of_the_outputs_named():
    right = fmm3d.Output(pot=np.array([3.0, 0]), pottarg=np.array([0, 4.0]))
    out = fmm3d.Output(pot=np.array([3, 1, 99]), pottarg=np.array([0, 4, 99]))
    errors = [
        fmm3d.comperr(ntest=2, out=out, outex=right, pg=pg, pgt=pgt) for pg, pgt in [(1, 0), (0, 1), (1, 1)]
    ]
    assert errors == pytest.approx([1 / 3, 0, 1 / 5])
    with pytest.raises(ValueError, match="outex.grad is None"):
        fmm3d.comperr(ntest=2, out=out, outex=right, pg=2)


@pytest.mark.parametrize("nd", [1, 3])
def test_comperr_gives_what_fmm3dpy_does(peer, nd):
    out, outex = (exact(problem("h", nd=nd) | {"zk": zk}, 3, 3, TARGETS) for zk in (2, 2.1))
    for pg, pgt in list(np.ndindex(4, 4))[1:]:
        arguments = {"ntest": 7, "out": out, "outex": outex, "pg": pg, "pgt": pgt, "nd": nd}
        assert fmm3d.comperr(**arguments) == pytest.approx(peer.comperr(**arguments), rel=1e-12)


REFUSALS = [
    ({"sources": SOURCES.T}, ValueError, "sources has shape (40, 3), but must be (3, n); transpose it"),
    ({"sources": SOURCES + 0j}, TypeError, "sources is complex"),
    ({"targets": np.where(TARGETS[1, 4] == TARGETS, np.nan, TARGETS)}, ValueError, "targets[1, 4] is NaN"),
    ({"dipvec": np.where(SOURCES[2, 7] == SOURCES, np.inf, SOURCES)}, ValueError, "dipvec[2, 7] is infinite"),
    ({"dipvec": SOURCES.T}, ValueError, "dipvec has shape (40, 3), but with 40 sources and nd=1"),
    ({"nd": 2}, ValueError, "charges has shape (40,), but with 40 sources and nd=2 it must be (2, 40)"),
    ({"nd": 0}, ValueError, "nd is 0"),
    ({"pg": 4}, ValueError, "pg is 4"),
    ({"eps": 0}, ValueError, "eps is 0"),
    ({"eps": np.nan}, ValueError, "eps is nan"),
    ({"zk": "2"}, TypeError, "zk must be a number"),
    ({"zk": 2 - 1j}, ValueError, "k is 2-1i"),
]


@pytest.mark.parametrize(("changes", "error", "message"), REFUSALS, ids=[row[2] for row in REFUSALS])
def test_bad_arguments_are_refused_by_name(changes, error, message):
    with pytest.raises(error, match=re.escape(message)):
        fmm3d.hfmm3d(**{"eps": 1e-6, **problem("h"), "targets": TARGETS, "pg": 1, "pgt": 1, **changes})
