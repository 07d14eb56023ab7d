"""Envs with many card sets."""

import copy
import functools
import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test

from fridgefeast_env import fridge_feast_v0, load_policy
from tests.envs.drivers import KINDS, Single, Vector, some_moves
from tests.helpers import GAMES, first_illegal, first_legal, same

pytestmark = pytest.mark.filterwarnings("ignore:.*forfeits the game", "ignore:.*has lost 500")


def random_set(name, seed):
    return GAMES[name].module.random_cards(seed, same_layout=True)


@pytest.fixture
def sets(name):
    return [random_set(name, 1), None, random_set(name, 2)]


def name_of(game):
    return game.to_dict().get("cards", {}).get("name")


def test_each_game_of_a_batch_is_the_one_that_its_set_alone_would_give(module, sets):
    """A forfeit at every tenth step keeps the deals in step, whichever set each row has."""
    many = module.batch(12, 7, cards=sets, illegal_action="forfeit", reward="margin")
    alone = [module.batch(12, 7, cards=cards, illegal_action="forfeit", reward="margin") for cards in sets]
    out, expected = many.reset(), [batch.reset() for batch in alone]
    drawn = set()
    for step in range(1, 45):
        before = many.card_set
        choose = first_illegal if step % 10 == 0 else first_legal
        out = many.step(choose(out.action_mask))
        expected = [batch.step(choose(own.action_mask)) for batch, own in zip(alone, expected, strict=True)]
        states = many.state(), [batch.state() for batch in alone]
        for row, (old, new) in enumerate(zip(before, many.card_set, strict=True)):
            for field in out._fields:
                own = expected[new if field in ("observation", "action_mask", "player") else old]
                assert np.array_equal(getattr(out, field)[row], getattr(own, field)[row])
            assert np.array_equal(states[0][row], states[1][new][row])
            drawn.add((old, new))
    assert len(drawn) == 9


def test_the_draws_follow_the_seed_and_not_the_threads(module, sets):
    def play(seed, threads):
        batch = module.batch(512, seed, cards=sets, threads=threads, illegal_action="forfeit")
        out = batch.reset()
        for step in range(4):
            out = batch.step(np.where(np.arange(512) % 4 == step, -1, first_legal(out.action_mask)))
        return batch.card_set.tobytes(), out.observation.tobytes()

    assert play(7, 1) == play(7, 2)
    assert play(7, 1)[0] != play(8, 1)[0]
    assert np.bincount(np.frombuffer(play(7, 1)[0], np.int64)).min() > 130


@pytest.mark.parametrize(
    ("name", "opponent"),
    [
        ("local_foods", lambda: "greedy"),
        ("fridge_feast", lambda: load_policy("strong-v2", deterministic=True)),
    ],
)
@pytest.mark.parametrize("kind", [Single, Vector])
def test_our_bots_play_each_game_by_its_own_cards(name, opponent, kind, sets):
    def first_games(cards, bot):
        env = kind(name, cards=cards, opponents=bot, reward="score")
        found = []
        for seed in range(3):
            env.reset(seed)
            numbers, scores, step = env.get("card_set"), {}, 0
            while len(scores) < env.count:
                step += 1
                scores = {row: (step, score) for row, score in env.step(step)[1].items()} | scores
            found += [(numbers[row], scores[row]) for row in range(env.count)]
        return found

    def loaded_for(cards):
        return "greedy" if name == "local_foods" else load_policy("strong-v2", cards=cards, deterministic=True)

    many = first_games(sets, opponent())
    alone = [first_games(cards, loaded_for(cards)) for cards in sets]
    assert len({number for number, _ in many}) > 1
    assert [ending for _, ending in many] == [alone[number][game][1] for game, (number, _) in enumerate(many)]


class Reader:
    """Checks that each observation is possible with its cards, and notes which cards those were."""

    def __init__(self, name, log, cards=None):
        self.name, self.log, self.cards = name, log, cards

    def for_cards(self, cards):
        self.log.append(cards["name"])
        return Reader(self.name, self.log, cards)

    def initial_memory(self):
        return self.cards["name"]

    def act(self, observation, memory):
        assert memory == self.cards["name"]
        return first_legal(observation["action_mask"]), memory

    def watch(self, observation, action, memory):
        assert memory == self.cards["name"]
        if action == 0:
            GAMES[self.name].module.from_observation(observation, 0, cards=self.cards)
        return memory


@pytest.mark.parametrize("kind", KINDS)
def test_a_users_bot_is_asked_once_for_each_set(kind):
    log = []
    sets = [random_set("fridge_feast", seed) for seed in (1, 2)]
    env = kind("fridge_feast", cards=sets, opponents=Reader("fridge_feast", log), max_rounds=2)
    env.reset(3)
    env.play(5)
    assert sorted(log) == ["random 1", "random 2"]
    assert [name_of(game) for game in env.get("game")] == [sets[number]["name"] for number in env.get("card_set")]


def test_for_cards_must_return_like_bots():
    mixed = iter([Reader("fridge_feast", []), load_policy("random"), load_policy("random")])
    for for_cards, cause in ((lambda _: None, "must return a bot"), (lambda _: next(mixed), "must agree in batched")):
        bot = Reader("fridge_feast", [])
        bot.for_cards = for_cards
        with pytest.raises(ValueError, match=cause):
            env = Vector("fridge_feast", cards=[None, fridge_feast_v0.random_cards(1, same_layout=True)], opponents=bot)
            env.reset(0)
            env.play(5)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_a_seed_repeats_the_games_against_bots_that_draw(kind):
    sets = [None, random_set("fridge_feast", 1)]
    master = load_policy("master", cards=sets[1], simulations=4)
    env = kind("fridge_feast", cards=sets, opponents=["strong", "random", master], max_rounds=3)

    def play():
        env.reset(5)
        env.play(4)
        return [game.to_dict() for game in env.get("game")]

    assert play() == play()


def test_a_policy_for_one_set_warns_of_the_others():
    with pytest.warns(UserWarning, match="trained with other cards"):
        env = Single("fridge_feast", cards=[None, random_set("fridge_feast", 1)], opponents=load_policy("easy-v1"))
        env.reset(0, card_set=1)


@pytest.mark.parametrize("kind", KINDS)
def test_a_position_or_a_number_chooses_the_set(name, module, sets, kind):
    env = kind(name, cards=sets)
    for number, cards in enumerate(sets):
        game = module.new_game(3, cards=cards)
        for position in (game, game.to_dict()):
            assert np.array_equal(env.reset(0, position=position)[0], game.observe(game.player)["observation"])
            assert env.get("card_set") == [number] * env.count
        env.reset(0, card_set=number, first_player=1)
        assert {name_of(own) for own in env.get("game")} == {name_of(game)}
    with pytest.raises(ValueError, match="other cards than each of this env's 3 sets"):
        env.reset(position=module.new_game(3, cards=random_set(name, 9)))
    with pytest.raises(ValueError, match="other cards"):
        env.reset(position=module.new_game(3), card_set=0)
    with pytest.raises(ValueError, match="card_set must be"):
        env.reset(card_set=3)


def test_the_vector_env_is_like_single_envs(name, sets):
    options = {"cards": sets, "render_mode": "ansi"}
    native, sync = (
        gymnasium.make_vec(GAMES[name].gym_id, 3, mode, **options, **own)
        for mode, own in (
            ("vector_entry_point", {"autoreset_mode": "SameStep"}),
            ("sync", {"vector_kwargs": {"autoreset_mode": "SameStep"}}),
        )
    )
    ours, theirs = (envs.reset(seed=[4, 5, 6]) for envs in (native, sync))
    for step in range(1, 20):
        assert np.array_equal(ours[0], theirs[0])
        assert np.array_equal(ours[-1]["card_set"], theirs[-1]["card_set"])
        masks = ours[-1]["action_mask"]
        ours, theirs = (envs.step(some_moves(masks, step) if step % 4 else [-1] * 3) for envs in (native, sync))
        if step % 4 == 0:
            assert np.array_equal(ours[-1]["final_info"]["card_set"], theirs[-1]["final_info"]["card_set"])
    assert native.render() == sync.render()


def test_the_aec_env_names_its_set_through_a_forfeit(module, sets):
    env = module.env(cards=sets, illegal_action="forfeit")
    drawn = set()
    for seed in range(20):
        env.reset(seed=seed)
        drawn.add(env.card_set)
        game = module.new_game(seed, cards=env.cards_of(env.card_set))
        assert same(env.last()[0], game.observe(game.player))
        env.step(-1)
        assert env.last()[4] == {"card_set": env.card_set, "forfeit": True}
    assert drawn == {0, 1, 2}


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_the_libraries_checkers_pass(name, module, sets):
    api_test(module.env(cards=sets), 200)
    check_env(gymnasium.make(GAMES[name].gym_id, cards=sets).unwrapped)


@pytest.mark.parametrize("kind", KINDS)
def test_a_function_gives_a_new_set_for_each_deal(kind):
    env = kind("fridge_feast", cards=functools.partial(random_set, "fridge_feast"), max_rounds=1)
    env.reset(0)
    drawn = []
    for _ in range(3):
        drawn += env.get("card_set")
        assert [name_of(game) for game in env.get("game")] == [f"random {number}" for number in env.get("card_set")]
        env.play(1)
    assert len(set(drawn)) == len(drawn)
    game = fridge_feast_v0.new_game(0, cards=random_set("fridge_feast", 77), max_rounds=1)
    with pytest.raises(ValueError, match="needs the option card_set"):
        env.reset(position=game)
    assert np.array_equal(env.reset(position=game, card_set=77)[0], game.observe(0)["observation"])


def test_a_batch_with_a_function_can_be_copied():
    batch = fridge_feast_v0.batch(3, 0, cards=functools.partial(random_set, "fridge_feast"), illegal_action="forfeit")
    batch.reset()
    batches = batch, copy.deepcopy(batch), pickle.loads(pickle.dumps(batch))
    assert len({own.step([-1, 0, 1]).observation.tobytes() + own.card_set.tobytes() for own in batches}) == 1


def test_a_refused_set_leaves_the_batch_to_be_reset():
    answers = [None, None, "random:1", None]
    batch = fridge_feast_v0.batch(1, 0, cards=lambda number: answers.pop(0), illegal_action="forfeit")
    batch.reset()
    with pytest.raises(ValueError, match=r"cards\(\d+\) has another layout"):
        batch.step([-1])
    with pytest.raises(RuntimeError, match="reset"):
        batch.step([0])
    assert batch.reset().action_mask.any()


def test_bad_lists_are_refused(module):
    for cards, cause in (
        ([], "cards is an empty list"),
        ([None, "random:1"], r"^cards\[1\] has another layout than the first set: the part '\w+' has the shape"),
        ([None, {"recipes": []}], r"^cards\[1\]: "),
        ([[None]], r"^cards\[0\]: "),
    ):
        with pytest.raises(ValueError, match=cause):
            module.batch(2, cards=cards)
    with pytest.raises(ValueError, match="cards"):
        module.new_game(cards=[None, None])
