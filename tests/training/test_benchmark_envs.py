"""What the factory counts and notes, and the tasks with unseen cards and with secrets shown."""

import copy

import numpy as np
import pytest

from fridgefeast_env import evaluate, load_policy
from fridgefeast_env import fridge_feast_v0 as ff
from fridgefeast_training.benchmark.envs.card_sets import held_out_sets
from fridgefeast_training.benchmark.envs.factory import EnvFactory
from fridgefeast_training.benchmark.envs.usage import BudgetSpent
from fridgefeast_training.benchmark.judging import Judges
from fridgefeast_training.benchmark.tasks import find_task
from tests.helpers import first_legal


def factory_of(name, steps=1000, seed=0):
    task = find_task(name)
    return EnvFactory(task, task.rules(), steps, seed)


def test_an_aec_env_counts_each_agents_decisions_and_not_their_leaving():
    make_env = factory_of("self-play-v2")
    env = make_env.aec(reward="Margin")
    greedy = load_policy("greedy")
    decisions = 0
    for agent in env.agent_iter():
        _, _, terminated, _, _ = env.last()
        env.step(None if terminated else greedy.act(env.observe(agent)))
        decisions += not terminated
    env.reset()
    with pytest.warns(UserWarning, match="forfeit"):
        env.step(999)
    assert (make_env.steps, make_env.forfeits) == (decisions + 1, 1) and decisions > 20
    assert make_env.ledger.to_json() == {
        "envs": ["aec"],
        "rewards": ["margin"],
        "opponents": ["self"],
        "full_state": [],
        "settings": {},
    }


def test_unwrapping_or_copying_an_env_does_not_escape_the_count():
    make_env = factory_of("duel-greedy-v1")
    for env in (make_env().unwrapped, make_env(3).unwrapped, copy.deepcopy(make_env())):
        env.step(first_legal(env.action_masks()))
    assert make_env.steps == 5 and not make_env.ledger.full_state


def test_every_simulator_counts_its_unfinished_games_apart_from_the_steps():
    make_env = factory_of("self-play-v2")
    batch = make_env.batch(4)
    seen = batch.reset().observation
    games = make_env.simulator(batch)
    finished = ff.new_game(seed=0)
    finished.forfeit()
    made = [
        games,
        games.select([0, 0]),
        games.resample(0, seed=0),
        copy.copy(games),
        copy.deepcopy(games),
        make_env.worlds(seen[0], 3),
        make_env.simulator([ff.new_game(seed=0), finished]),
    ]
    for simulator in made:
        simulator.step(first_legal(simulator.observe()["action_mask"]))
    assert (make_env.steps, make_env.simulated_steps) == (0, 4 + 2 + 4 + 4 + 4 + 3 + 1)
    assert np.array_equal(batch.observe()["observation"], seen)
    many = games.select(np.zeros(15_000, int))
    with pytest.raises(BudgetSpent, match="simulated steps, and its budget is 10,000"):
        many.step(first_legal(games.observe()["action_mask"])[[0] * len(many)])


def test_a_task_says_who_may_play_every_seat_or_simulate():
    with pytest.raises(ValueError, match="only in self-play"):
        factory_of("duel-greedy-v1").aec()
    for name in ("self-play-v1", "self-play-long-v1"):
        for ask in (factory_of(name).simulator, factory_of(name).worlds):
            with pytest.raises(ValueError, match="allows no simulator"):
                ask(ff.new_game(seed=0))


def started(batch):
    batch.reset()
    return batch


@pytest.mark.parametrize(
    ("look", "noted"),
    [
        (lambda make_env: make_env().unwrapped.game, ["game"]),
        (lambda make_env: make_env(2).get_attr("game"), ["game"]),
        (lambda make_env: make_env.aec().game, ["game"]),
        (lambda make_env: make_env().reset(options={"position": ff.new_game(seed=0).to_dict()}), ["position"]),
        (lambda make_env: make_env.aec().observe("player_1"), ["other seats"]),
        (lambda make_env: make_env.aec().state(), ["other seats", "state"]),
        (lambda make_env: started(make_env.batch(2)).state(), ["state"]),
        (lambda make_env: started(make_env.batch(2)).observe(1), ["other seats"]),
        (lambda make_env: started(make_env.batch(2)).observe(0), []),
        (lambda make_env: make_env.simulator(started(make_env.batch(2))), ["simulator"]),
        (lambda make_env: make_env.worlds(started(make_env.batch(2)).observe()), []),
    ],
)
def test_a_look_at_secrets_is_noted(look, noted):
    make_env = factory_of("self-play-v2")
    look(make_env)
    assert make_env.ledger.to_json()["full_state"] == noted


@pytest.mark.parametrize(("size", "distinct"), [("1", 1), ("10", 10), ("unlimited", 64)])
def test_training_deals_its_own_sets_and_never_a_test_set(size, distinct):
    make_env = factory_of(f"unseen-cards-{size}")
    envs = make_env(64)
    dealt = {envs.cards_of(number)["name"] for number in envs.card_set}
    task = find_task(f"unseen-cards-{size}")
    held_out = {cards["name"] for cards in held_out_sets(task, task.rules())}
    judged = {cards["name"] for cards in make_env.training_sets.judged()}
    assert len(dealt) == distinct and len(held_out) == 40 and not dealt & held_out
    assert judged <= dealt and len(judged) == min(distinct, 40)
    assert factory_of(f"unseen-cards-{size}", seed=1).training_sets.cards_of(0)["name"] not in dealt


class Reader:
    """Plays `greedy` with the cards that it is told of, and forfeits if it is told of none."""

    batched = True

    def __init__(self):
        self.told = []

    def act(self, observation):
        return 999

    def for_cards(self, cards):
        self.told.append(cards["name"])
        return load_policy("greedy", cards=cards)


def test_a_bot_is_told_each_test_set_as_it_is_judged():
    task = find_task("unseen-cards-10")
    reader = Reader()
    found = Judges(task, task.rules(), None).score(reader, 100)
    assert reader.told == [cards["name"] for cards in held_out_sets(task, task.rules())[:2]]
    assert (found["win_share"], found["evaluation_forfeits"]) == (0.5, 0)


@pytest.mark.parametrize("kind", ["single", "vector", "sb3"])
def test_the_shown_parts_are_the_other_seats_own(kind):
    make_env = factory_of("secrets-shown")
    env = {"single": make_env, "vector": lambda: make_env(2), "sb3": lambda: make_env.sb3(2)}[kind]()
    env.reset()
    observation = env.step(first_legal(env.action_masks()))[0]
    assert env.observation_space.contains(observation[0] if kind == "sb3" else observation)
    assert not make_env.ledger.full_state
    one = env if kind == "single" else env.envs[0]
    own, other = (ff.layout().split(one.game.observe(seat)) for seat in (one.seat, 1 - one.seat))
    expected = own | {f"seat1_{name}": other[name] for name in find_task("secrets-shown").shown}
    parts = make_env.rules.layout.split(np.atleast_2d(observation)[0])
    assert parts.keys() == expected.keys() and all(np.array_equal(parts[name], expected[name]) for name in parts)


def test_a_bot_is_judged_with_the_secrets_on_the_deals_of_the_control():
    make_env = factory_of("secrets-shown")
    task = find_task("secrets-shown")
    easy = load_policy("easy-v1", deterministic=True)

    class Ignores:
        batched = True

        def act(self, seen):
            parts = make_env.rules.layout.split(seen)
            assert (parts["seat1_goals"][:, 0].sum(axis=1) == 1).all()
            assert not (parts["seat1_goals"][:, 0] * parts["goals"][:, 0]).any()
            usual = np.hstack([parts[part.name].reshape(len(parts["goals"]), -1) for part in ff.layout().parts])
            return easy.act(seen | {"observation": usual})

    judges = Judges(task, task.rules(), make_env.secrets)
    expected = evaluate(easy, "greedy", 40, find_task(task.control).seed).win_share
    for bot in (Ignores(), easy):
        found = judges.score(judges.entrant(bot), 40)
        assert (found["win_share"], found["evaluation_forfeits"]) == (expected, 0)


@pytest.mark.parametrize("name", ["local-greedy-v2", "local-table-v1"])
def test_the_new_local_foods_tasks_rotate_the_first_player(name):
    assert factory_of(name).options["rotate_first_player"] is True
