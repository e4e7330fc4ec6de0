"""Beside other threads, signals and processes."""

import platform
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import farfield as ff
import numpy as np
import pytest
from oracle import assert_right, cloud, run_script

# Hours of work, so that a test ends only if the sum is stopped or left behind.
ENDLESS = """
        sources, charges = np.random.default_rng(0).random((5_000_000, 3)), np.ones(5_000_000)
        plan = ff.Plan(ff.Laplace(), method="direct", device="cpu").set_points(sources)
"""


def test_threads_get_the_same_bits_from_their_own_plans_or_a_shared_one_beside_numpy_and_scipy():
    import scipy.fft
    import scipy.linalg

    sources, charges = cloud(20_000)
    options = {"gradient": True, "tolerance": 1e-4, "threads": 2}
    shared = ff.Plan(ff.Laplace(), **options).set_points(sources)
    expected = shared.evaluate(charges).gradient
    matrix = np.random.default_rng(0).normal(size=(400, 400))
    jobs = [
        lambda: np.array_equal(shared.set_points(sources).evaluate(charges).gradient, expected),
        lambda: np.array_equal(ff.evaluate(ff.Laplace(), sources, charges, **options).gradient, expected),
        lambda: np.allclose(scipy.linalg.inv(matrix) @ matrix, np.eye(400)),
        lambda: np.allclose(scipy.fft.ifft2(scipy.fft.fft2(matrix, workers=2), workers=2), matrix),
    ]
    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(lambda job: job(), jobs * 5)) == [True] * 20
    assert threading.active_count() == 1


def test_more_threads_than_the_system_allows_still_give_the_field():
    sources, charges = cloud(1500)
    assert_right(ff.evaluate(ff.Laplace(), sources, charges, threads=4096, method="fmm"), sources, charges)


def test_ctrl_c_from_another_thread_stops_a_sum_and_the_plan_goes_on():
    printed = run_script(f"""{ENDLESS}
        import os, signal, threading
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # The timer runs only if the sum has released the GIL.
        threading.Timer(0.3, os.kill, (os.getpid(), signal.SIGINT)).start()
        try:
            plan.evaluate(charges)
        except KeyboardInterrupt:
            print(4 * np.pi * plan.set_points([[0, 0, 0], [2, 0, 0]]).evaluate([1, 1]).potential[0])
    """)
    assert float(printed) == pytest.approx(0.5)


def test_a_signal_handler_cannot_enter_the_plan_that_it_interrupted():
    printed = run_script(f"""{ENDLESS}
        import signal
        signal.signal(signal.SIGALRM, lambda *_: plan.set_points(np.eye(3)))
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            plan.evaluate(charges)
        except RuntimeError as error:
            print(error)
    """)
    assert "in the middle of another call" in printed


def test_the_interpreter_exits_cleanly_while_daemon_threads_are_summing():
    printed = run_script(f"""{ENDLESS}
        import threading, time
        def short_sums():
            while True:
                ff.evaluate(ff.Laplace(), sources[:300], charges[:300], device="cpu")
        threading.Thread(target=plan.evaluate, args=(charges,), daemon=True).start()
        threading.Thread(target=short_sums, daemon=True).start()
        time.sleep(0.3)
        print("done")
    """)
    assert printed == "done\n"


def test_a_child_forked_during_a_call_is_told_so_and_does_not_wait():
    printed = run_script(f"""{ENDLESS}
        import os, threading, time
        threading.Thread(target=plan.evaluate, args=(charges,), daemon=True).start()
        time.sleep(0.3)
        if os.fork() == 0:
            try:
                plan.stats()
            except RuntimeError as error:
                print(error, flush=True)
            os._exit(0)
        os.wait()
    """)
    assert "in the middle of another call" in printed


@pytest.mark.parametrize("start", ["fork", "spawn", "forkserver"])
def test_child_processes_sum_on_threads_after_their_parent_has(start):
    printed = run_script(f"""
        import functools, multiprocessing
        random = np.random.default_rng(0)
        sources, charges = random.random((30_000, 3)), random.random(30_000)
        job = functools.partial(ff.evaluate, ff.Laplace(), sources, tolerance=1e-3, threads=2, device="cpu")
        before = job(charges).potential
        with multiprocessing.get_context("{start}").Pool(2) as pool:
            fields = pool.map_async(job, [charges] * 3).get(60)
        print([np.array_equal(field.potential, before) for field in [*fields, job(charges)]])
    """)
    assert printed == "[True, True, True, True]\n"


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-x86_64"
)
@pytest.mark.parametrize(("cpu", "instruction_set"), [("Nehalem", "baseline"), ("Haswell", "avx2")])
def test_the_package_runs_on_older_processors(cpu, instruction_set):
    script = """
        sources, charges = np.random.default_rng(0).random((400, 3)), np.ones(400, int)
        plan = ff.Plan(ff.Laplace(), gradient=True, tolerance=1e-2, method="fmm", device="cpu")
        field = plan.set_points(sources).evaluate(charges)
        exact = (1 / np.linalg.norm(sources[1:] - sources[0], axis=1)).sum() / (4 * np.pi)
        print(plan.stats()["instruction_set"], field.potential[0] / exact)
    """
    # The environment may tell NumPy's BLAS of the real processor.
    used, ratio = run_script(script, "qemu-x86_64", "-cpu", cpu, "-U", "OPENBLAS_CORETYPE").split()
    assert (used, float(ratio)) == (instruction_set, pytest.approx(1, abs=1e-2))
