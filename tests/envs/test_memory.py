import sys
import tracemalloc

import gymnasium
import pytest

from fridgefeast_env import fridge_feast_v0
from fridgefeast_env.envs import memory
from tests.helpers import GAMES, first_legal, python

MB = 10**6


def test_a_batch_that_does_not_fit_is_refused_with_its_size(monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 40 * MB)
    with pytest.raises(ValueError, match=r"^1,000,000 games of Fridge Feast would need about 9.\d\d GB .* 0.04 GB is"):
        fridge_feast_v0.batch(1_000_000)
    with pytest.raises(ValueError, match=r"^500,000 envs of Local Foods would need about \d.\d\d GB"):
        gymnasium.make_vec("fridgefeast_env:LocalFoods-v0", 500_000)


def test_the_larger_arrays_that_are_made_on_demand_are_checked_too(monkeypatch):
    monkeypatch.setattr(memory, "free_bytes", lambda: 40 * MB)
    batch = fridge_feast_v0.batch(4000)
    batch.reset()
    with pytest.raises(ValueError, match=r"state\(\) of 4,000 games would need about 0.07 GB"):
        batch.state()
    with pytest.raises(ValueError, match="the observation_space of 4,000 envs would need"):
        gymnasium.make_vec("fridgefeast_env:FridgeFeast-v0", 4000).observation_space  # noqa: B018


def test_the_stated_size_is_near_the_true_one(name, module, monkeypatch):
    def run_batch(count):
        batch = module.batch(count, threads=1)
        out = batch.reset()
        for _ in range(3):
            out = batch.step(first_legal(out.action_mask))

    def run_vector(count):
        envs = gymnasium.make_vec(GAMES[name].gym_id, count)
        _observations, info = envs.reset(seed=0)
        for _ in range(3):
            _observations, *_, info = envs.step(first_legal(info["action_mask"]))

    def make_space(count):
        return gymnasium.make_vec(GAMES[name].gym_id, count).observation_space

    stated = []
    monkeypatch.setattr(memory, "require", lambda size, what: stated.append(size))
    for run in (run_batch, run_vector, make_space):
        run(1)
        tracemalloc.start()
        run(2000)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert 0.85 < stated[-1] / peak < 1.2, run.__name__


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="the limit is read on Linux")
def test_a_real_limit_on_the_process_gets_the_message():
    code = """
import psutil, resource
from fridgefeast_env import fridge_feast_v0
resource.setrlimit(resource.RLIMIT_AS, (psutil.Process().memory_info().vms + 10**9, resource.RLIM_INFINITY))
try:
    fridge_feast_v0.batch(200_000)
except ValueError as error:
    print(error)"""
    assert python(code).startswith("200,000 games of Fridge Feast would need about 1.")
