"""A language model as a bot."""

import pickle
import re
import runpy
import threading

import pytest

from fridgefeast_env import TextBot, evaluate, fridge_feast_v0
from tests.helpers import ROOT

SHORT = {"fridge_feast": {"max_rounds": 3}, "local_foods": {"days": 1}}


def first_move(messages):
    return "I like this one.\nMove: " + re.search(r"Your legal moves\s+(\d+)", messages[1]["content"])[1]


def mumble(messages):
    return "Hmm."


def test_it_sends_the_rules_of_the_view_and_the_text(module):
    options = {"num_players": 3, "cards": "random:2"}
    game, sent = module.new_game(seed=0, **options), []
    bot = TextBot(lambda messages: sent.append(messages) or first_move(messages))
    assert bot.act(game.view(0)) == game.legal_actions()[0]
    ((system, user),) = sent
    assert (system["role"], user["role"]) == ("system", "user")
    assert module.rules_text(**options) in system["content"] and game.text(0) in user["content"]


def test_after_a_bad_reply_it_says_what_was_wrong_and_asks_again():
    replies, sent = iter(["99", None, "exchange"]), []
    bot = TextBot(lambda messages: sent.append(messages) or next(replies))
    assert bot.act(fridge_feast_v0.new_game(seed=0).view(0)) == 16
    assert [len(messages) for messages in sent] == [2, 4, 6] and (bot.moves, bot.random_moves) == (1, 0)
    assert sent[1][2] == {"role": "assistant", "content": "99"} and "99 is not a legal move" in sent[1][3]["content"]


def test_with_its_retries_spent_it_plays_a_seeded_random_move_and_counts_it():
    calls, view = [], fridge_feast_v0.new_game(seed=0).view(0)
    bot = TextBot(lambda messages: calls.append(1) or "Hmm.", retries=1)
    actions = [bot.reset(seed) or bot.act(view) for seed in [*range(6), *range(6)]]
    assert actions[:6] == actions[6:] and len(set(actions)) > 2 and set(actions) <= set(view["legal_actions"])
    assert (len(calls), bot.moves, bot.random_moves) == (24, 12, 12)
    assert pickle.loads(pickle.dumps(TextBot(mumble))).act(view) in view["legal_actions"]


def test_a_fault_of_the_caller_is_not_hidden_by_a_random_move():
    game = fridge_feast_v0.new_game(seed=0)
    with pytest.raises(ValueError, match="must return the reply's text"):
        TextBot(lambda messages: {"choices": []}).act(game.view(0))
    with pytest.raises(ZeroDivisionError):
        TextBot(lambda messages: 1 / 0).act(game.view(0))
    with pytest.raises(ValueError, match="acts on a view"):
        TextBot(mumble).act(game.observe(0))
    with pytest.raises(ValueError, match="player 1 has no move"):
        TextBot(mumble).act(game.view(1))


def test_it_tells_the_model_of_the_latest_turns(name):
    texts = []
    bot = TextBot(lambda messages: texts.append(messages[1]["content"]) or first_move(messages))
    options = {"days": 2} if name == "local_foods" else {}
    result = evaluate(bot, "greedy", games=2, seed=0, game=name, **options)
    turns = "".join(text.partition("Latest turns")[2].partition("Your legal")[0] for text in texts)
    moves = ["cook the private recipe", "take spoiled"] if name == "fridge_feast" else ["buy ", "move into the"]
    assert all(f": {move}" in turns for move in moves) and "Player 0: " in turns and "Player 1: " in turns
    assert result.games == 2 and bot.random_moves == 0


def test_evaluate_has_many_of_its_games_in_flight_and_the_result_is_the_same(name):
    waiting, together = iter(range(2)), threading.Barrier(2, timeout=60)

    def slow(messages):
        if next(waiting, None) is not None:
            together.wait()  # Only a second call, made meanwhile, ends this one.
        return "Hmm."

    bots = TextBot(slow, retries=0, concurrency=4), TextBot(mumble, retries=0)
    many, one = (evaluate(bot, "greedy", games=4, seed=1, game=name, **SHORT[name]) for bot in bots)
    assert many.margin == one.margin and bots[0].random_moves == bots[1].moves > 0


@pytest.mark.slow
def test_the_example_plays_a_real_model(capsys):
    pytest.importorskip("transformers")
    example = runpy.run_path(str(ROOT / "examples" / "language_model.py"))
    try:
        complete = example["local_model"](example["MODEL"])
    except OSError as error:
        pytest.skip(f"{example['MODEL']} cannot be fetched: {error}")
    replies = []
    bot = TextBot(lambda messages: replies.append(complete(messages)) or replies[-1], retries=0)
    example["play"](bot, "fridge_feast", moves=2)
    assert len(replies) == 2 and bot.random_moves < 2, replies
    assert capsys.readouterr().out.count("player 0: ") == 2
