"""Every algorithm takes either network, and on unseen cards the graph reads each game's own set."""

import copy

import numpy as np
import pytest
import torch

from fridgefeast_env import evaluate, load_policy
from fridgefeast_training import AnyCardsNetwork, MlpNetwork
from fridgefeast_training.benchmark.algorithms.lookup import Algorithm
from fridgefeast_training.benchmark.envs.factory import EnvFactory
from fridgefeast_training.benchmark.tasks import find_task


def factory(name, steps=1000):
    task = find_task(name)
    return EnvFactory(task, task.rules(), steps, 0)


@pytest.mark.parametrize(
    ("text", "task"),
    [
        ("ppo n_steps=8 batch_size=32", "unseen-cards-unlimited"),
        ("dqn steps_ahead=2 batch=8 memory=64", "unseen-cards-10"),
        ("ppo n_steps=8 batch_size=32", "local-greedy"),
        ("all-seat-ppo n_steps=8", "self-play"),
        ("mmd n_steps=8", "self-play"),
        ("nfsp memory=64 batch=8 reservoir=64", "self-play"),
        ("lookahead rollout=8", "self-play"),
    ],
)
def test_each_algorithm_changes_a_graphs_weights(text, task):
    make_env = factory(task, 128)
    *_, bot = Algorithm.read(f"{text} envs=8 network=Graph").load()[0](make_env, 128, 0)
    torch.manual_seed(0)
    at_first = factory(task).network("graph")
    assert isinstance(bot.module, AnyCardsNetwork) and (make_env.steps, make_env.forfeits) == (128, 0)
    assert not torch.equal(bot.module.first.weight, at_first.first.weight)


def test_a_mixed_batch_gives_each_row_what_the_network_for_its_own_set_gives():
    make_env = factory("unseen-cards-unlimited")
    network = make_env.network("graph")
    early_copy = copy.deepcopy(network)
    envs = make_env(6)
    observations, info = envs.reset(seed=0)
    for _ in range(30):
        observations, *_, info = envs.step(info["action_mask"].argmax(axis=1))
    assert envs.single_observation_space.contains(observations[0]) and len(set(observations[:, 0])) == 6

    seen = torch.from_numpy(observations)
    together = network(seen)
    assert torch.equal(early_copy(seen)[0], together[0]) and torch.equal(network.value(seen), together[1])
    for row, number in enumerate(info["card_set"]):
        rules = load_policy("random", cards=envs.cards_of(number)).rules
        for mixed, alone in zip(together, network.for_rules(rules)(seen[[row], 1:]), strict=True):
            assert torch.allclose(mixed[row], alone[0], atol=1e-5)
        assert make_env.point_units(observations)[row] == np.float32(rules.typical_margin)
    assert evaluate(make_env.bot(network), "random", games=4, seed=0, cards="food-truck").forfeits == 0


def test_a_network_that_cannot_be_had_is_refused_with_the_cause():
    make_env = factory("unseen-cards-1")
    make_env()
    assert isinstance(make_env.network(), MlpNetwork)
    with pytest.raises(ValueError, match=r'call make_env\.network\("graph"\) first'):
        make_env.network("graph")
    with pytest.raises(ValueError, match="did you mean 'graph'"):
        Algorithm.read("ppo network=grahp")
    with pytest.raises(ValueError, match="no inputs for the secrets that secrets-shown-v1 shows"):
        Algorithm.read("ppo network=graph").check_task(find_task("secrets-shown"))
