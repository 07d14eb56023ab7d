import copy
import json
import pickle
import re

import numpy as np
import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy
from tests.helpers import ROOT, SAMPLES, first_legal, python

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python import observation, rl_environment  # noqa: E402

from fridgefeast_env.open_spiel import from_open_spiel, to_open_spiel  # noqa: E402

COOK, PASS = range(17, 20), 20


def dealt(game, seed):
    state = game.new_initial_state()
    for byte in seed.to_bytes(4):
        state.apply_action(byte)
    return state


def states_of(game, seed):
    """One state, before each move of a game and at its end. Most moves are greedy's, so that recipes are cooked."""
    state, generator = dealt(game, seed), np.random.default_rng(seed)
    greedy = [to_open_spiel("greedy", game, seat) for seat in range(game.num_players())]
    while not state.is_terminal():
        yield state
        is_greedy = generator.random() < 0.7
        state.apply_action(
            greedy[state.current_player()].step(state) if is_greedy else generator.choice(state.legal_actions())
        )
    yield state


def short(name, **parameters):
    limit = {"max_rounds": 8} if name == "fridge_feast" else {"days": 2}
    return pyspiel.load_game(name, limit | parameters)


@pytest.mark.parametrize(("players", "reward"), [(2, "win"), (3, "rank"), (4, "margin"), (2, "score")])
def test_open_spiels_own_random_simulation(name, players, reward):
    pyspiel.random_sim_test(short(name, players=players, reward=reward), num_sims=1, serialize=True, verbose=False)


@pytest.mark.slow
def test_open_spiels_own_random_simulation_of_whole_games(name, seats):
    pyspiel.random_sim_test(pyspiel.load_game(name, {"players": seats}), num_sims=3, serialize=True, verbose=False)


def test_the_first_player_may_rotate():
    game = pyspiel.load_game("local_foods(players=3,days=2,rotate_first_player=True)")
    pyspiel.random_sim_test(game, num_sims=1, serialize=True, verbose=False)
    state, movers = dealt(game, 0), []
    while not state.is_terminal():
        movers.append(state.current_player())
        state.apply_action(state.legal_actions()[0])
    assert movers == [0, 0, 1, 1, 2, 2, 1, 2, 0]  # On day 1, each picks a house and stays home.


@pytest.mark.parametrize("reward", ["win", "score"])
def test_a_state_is_the_game_of_its_seed(name, module, reward):
    game = pyspiel.load_game(name, {"players": 3, "first_player": -1, "reward": reward})
    ours = module.new_game(seed=70_000, num_players=3, first_player="random")
    paid = np.zeros(3)
    for state in states_of(game, 70_000):
        if len(state.history()) > 4:
            ours.step(state.history()[-1])
        paid += state.rewards()
        assert state.legal_actions() == ours.legal_actions()
        assert state.observation_tensor(1) == ours.observe(1)["observation"].tolist()
    assert json.loads(state.observation_string(1)) == ours.view(1)
    assert json.loads(str(state)) == json.loads(state.to_json()) == state.to_dict() == ours.to_dict()
    assert game.new_initial_state().to_json() == '{"seed_bytes": []}'
    assert paid.tolist() == state.returns()
    if reward == "score":
        assert state.returns() == ours.scores()
    else:
        assert [value > 0 for value in state.returns()] == [rank == 0 for rank in ours.ranks()]


def test_parameters_are_the_games_options():
    game = pyspiel.load_game("fridge_feast(cards=food-truck,first_player=1,goal_cards=False,max_rounds=3)")
    ours = fridge_feast_v0.new_game(seed=5, cards="food-truck", first_player=1, goal_cards=False, max_rounds=3)
    assert json.loads(str(dealt(game, 5))) == ours.to_dict()
    for parameters, reason in [({"players": 5}, "num_players"), ({"reward": "wins"}, "wins"), ({"cards": "x"}, "x")]:
        with pytest.raises(ValueError, match=reason):
            pyspiel.load_game("fridge_feast", parameters)


def test_what_cannot_be_done_is_refused_and_changes_nothing():
    game = pyspiel.load_game("fridge_feast")
    state = dealt(game, 0)
    before = str(state), state.history(), state.information_state_string(1)
    with pytest.raises(ValueError, match="illegal"):
        state.apply_action(PASS)
    with pytest.raises(ValueError, match="no information-state tensor"):
        state.information_state_tensor(0)
    with pytest.raises(ValueError, match="not to move"):
        to_open_spiel("random", game, 1).step(state)
    with pytest.raises(ValueError, match="public and private"):
        public = pyspiel.IIGObservationType(perfect_recall=False, private_info=pyspiel.PrivateInfoType.NONE)
        observation.make_observation(game, public)
    with pytest.raises(ValueError, match="must come from"):
        to_open_spiel("random", pyspiel.load_game("kuhn_poker"), 0)
    assert (str(state), state.history(), state.information_state_string(1)) == before


def test_the_observer_has_the_named_parts(name, module):
    game = pyspiel.load_game(name)
    observer = observation.make_observation(game)
    observer.set_from(dealt(game, 3), 1)
    parts = module.layout().split(module.new_game(seed=3).observe(1))
    assert observer.dict.keys() == parts.keys()
    assert all(np.array_equal(observer.dict[key], parts[key]) for key in parts)


def test_the_rl_environments_seed_fixes_its_deals():
    def first_observation(seed):
        env = rl_environment.Environment("fridge_feast")
        env.seed(seed)
        return env.reset().observations["info_state"]

    assert first_observation(1) == first_observation(1) != first_observation(2)


def test_copies_play_on_alike_and_apart(name):
    game = short(name)
    state = next(state for state in states_of(game, 1) if len(state.history()) == 12)
    before = str(state)
    resampled = state.resample_from_infostate(0, lambda: 0.5)
    for original in (state, resampled):
        copies = [
            original.clone(),
            copy.deepcopy(original),
            pickle.loads(pickle.dumps(original)),
            pickle.loads(pickle.dumps(game)).deserialize_state(original.serialize()),
            pyspiel.deserialize_game_and_state(pyspiel.serialize_game_and_state(game, original))[1],
        ]
        for other in copies:
            while not other.is_terminal():
                other.apply_action(other.legal_actions()[0])
        assert len({(str(other), other.information_state_string(0), *other.returns()) for other in copies}) == 1
    assert str(state) == before


def test_an_information_state_recalls_all_of_the_seats_earlier_decisions(name):
    earlier = {}
    for state in states_of(short(name, players=3), 2):
        if state.is_terminal():
            break
        seat = state.current_player()
        if seat in earlier:
            string, index = earlier[seat]
            assert state.information_state_string().startswith(f"{string} {state.history()[index]}\n")
        earlier[seat] = state.information_state_string(), len(state.history())
    assert len(earlier) == 3


def test_resampling_keeps_the_information_state_and_draws_the_rest(name):
    sampler = np.random.default_rng(0).random
    for state in states_of(short(name, players=3), 3):
        for seat in range(3):
            other = state.resample_from_infostate(seat, sampler)
            assert other.information_state_string(seat) == state.information_state_string(seat)
            assert other.observation_string(seat) == state.observation_string(seat)
            assert other.legal_actions(seat) == state.legal_actions(seat)
            assert str(other) != str(state) and other.history() == []


def test_an_information_state_shows_no_secret_not_even_that_a_seat_could_have_cooked():
    """In two worlds that seat 0 cannot tell apart, seat 1 takes the same card. In one it may then cook, and passes."""
    sampler = np.random.default_rng(0).random
    compared = 0
    for state in states_of(pyspiel.load_game("fridge_feast"), 4):
        if state.current_player() != 1 or state.legal_actions()[0] >= COOK.start or state.legal_actions() == [16]:
            continue
        strings = {}
        for _ in range(8):
            world = state.resample_from_infostate(0, sampler).child(state.legal_actions()[0])
            could_cook = world.current_player() == 1
            if could_cook:
                world.apply_action(PASS)
            if not world.is_terminal():
                strings.setdefault(world.information_state_string(0), set()).add(could_cook)
        # The worlds may still differ in the cards that are turned up, which seat 0 does see.
        assert len({string.rpartition("\n")[0] for string in strings}) <= 1
        compared += set().union(*strings.values()) == {True, False}
    assert compared


class Diarist:
    """Plays its first legal move, and notes all that it is shown."""

    def __init__(self):
        self.diary = []

    def initial_memory(self):
        return []

    def watch(self, observation, action, memory):
        return [*memory, (observation["observation"].tobytes(), action)]

    def act(self, observation, memory):
        self.diary = self.watch(observation, None, memory)
        return first_legal(observation["action_mask"]), self.diary


class Passer(pyspiel.Bot):
    def restart(self):
        pass

    def step(self, state):
        return PASS if PASS in state.legal_actions() else state.legal_actions()[0]


def test_our_bot_with_memory_is_shown_each_open_move_from_its_own_seat():
    game, diarist = pyspiel.load_game("fridge_feast"), Diarist()
    bots = [to_open_spiel(diarist, game, 0), Passer()]
    for seed in range(2):
        state = game.new_initial_state()
        pyspiel.evaluate_bots(state, bots, seed)
        ours, expected = fridge_feast_v0.new_game(seed=int.from_bytes(state.history()[:4])), []
        for action in state.history()[4:]:
            if ours.player == 0 or action != PASS:
                expected.append((ours.observe(0)["observation"].tobytes(), None if ours.player == 0 else action))
            ours.step(action)
        assert PASS in state.history()[4:]
        while expected[-1][1] is not None:
            expected.pop()
        assert diarist.diary == expected


def test_our_bots_play_as_open_spiel_bots(name):
    game = pyspiel.load_game(name)
    bots = [to_open_spiel(load_policy("strong", name, seed=0), game, 0), pyspiel.make_uniform_random_bot(1, 0)]
    assert [pyspiel.evaluate_bots(game.new_initial_state(), bots, seed) for seed in range(3)] == [[1, -1]] * 3


def test_a_policy_file_with_memory_plays_the_same_moves_in_open_spiel():
    game = pyspiel.load_game("fridge_feast")
    policy = load_policy(SAMPLES / "policy-2-memory.onnx", deterministic=True)
    state = dealt(game, 0)
    pyspiel.evaluate_bots(state, [to_open_spiel(policy, game, seat) for seat in range(2)], 0)
    assert state.history()[4:] == json.loads((SAMPLES / "policy-2-moves.json").read_text())["memory"]


class Witness(pyspiel.Bot):
    def __init__(self):
        super().__init__()
        self.known = []

    def step(self, state):
        self.known.append((state.current_player(), state.information_state_string(), state.legal_actions()))
        return state.legal_actions()[-1 if len(self.known) % 3 else 0]

    def restart_at(self, state):
        pass


def test_an_open_spiel_bot_gets_the_information_states_that_open_spiel_would_give_it(name):
    game = pyspiel.load_game(name, {"players": 3})
    direct, adapted = Witness(), Witness()
    for bot in (direct, to_open_spiel(from_open_spiel(lambda *_: adapted), game, 1)):
        others = [to_open_spiel("greedy", game, seat) for seat in (0, 2)]
        pyspiel.evaluate_bots(dealt(game, 6), [others[0], bot, others[1]], 0)
    assert direct.known and adapted.known == direct.known


def uniform(game, player, seed):
    return pyspiel.make_uniform_random_bot(player, seed)


def test_an_open_spiel_bot_is_evaluated_repeatably_and_can_go_to_a_worker():
    bot = from_open_spiel(uniform)
    first = evaluate(bot, "random", games=4, seed=0)
    assert str(evaluate(pickle.loads(pickle.dumps(bot)), "random", games=4, seed=0)) == str(first)
    with pytest.raises(ValueError, match="give from_open_spiel the game"):
        bot.act(fridge_feast_v0.new_game(seed=0, cards="food-truck").observe(0))


def test_ismcts_plays_a_whole_game(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "examples")
    from open_spiel_ismcts import make_bot

    game = pyspiel.load_game(name, {"max_rounds": 4} if name == "fridge_feast" else {"days": 1})
    state = game.new_initial_state()
    returns = pyspiel.evaluate_bots(state, [make_bot(game, seat, seat, simulations=4) for seat in range(2)], 0)
    assert state.is_terminal() and sum(returns) == 0


@pytest.mark.slow
def test_ismcts_enters_the_arena(cli, tmp_path, monkeypatch):
    (tmp_path / "entrant.py").write_text("from open_spiel_ismcts import ismcts\n\nbot = ismcts(simulations=4)\n")
    monkeypatch.syspath_prepend(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    code, text, _ = cli("arena", "entrant:bot", "random", "--games", 2, "--workers", 1, "--seed", 0, "--json")
    assert code == 0
    assert {bot["bot"]: bot["forfeits"] for bot in json.loads(text)["bots"]} == {"entrant:bot": 0, "random": 0}


@pytest.mark.slow
def test_nfsp_learns_to_beat_random():
    text = python("from examples.open_spiel_nfsp import main; main(games=300)", cwd=ROOT)
    lowest_share = re.search(r"\(([\d.]+)% to", text)[1]
    assert float(lowest_share) > 55
