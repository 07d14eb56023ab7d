"""Hosted games: turns, and waiting for a move."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from fastapi.testclient import TestClient

from fridgefeast_env import load_policy
from fridgefeast_env.server import create_app
from tests.server.serving import bot_moves_match, deal


@pytest.fixture(scope="module")
def client():
    with TestClient(create_app(policy=["greedy", "strong=strong-v1"])) as client:
        yield client


def test_a_move_that_is_sent_twice_is_played_once(client, name):
    (seat,) = deal(client, game=name, players=["human", "greedy"])
    shown = seat.get().json()
    for _ in range(12):
        move = {"action": shown["moves"][-1]["action"], "turn": shown["turn"]}
        shown = seat.move(**move).json()
        again = seat.move(**move)
        assert again.status_code == 409 and again.json()["cause"] == "stale_turn" and seat.get().json() == shown


def test_of_simultaneous_moves_one_is_played(client):
    (seat,) = deal(client, players=["human", "greedy"])
    with ThreadPoolExecutor(6) as pool:
        statuses = pool.map(lambda action: seat.move(action, turn=0).status_code, range(6))
    assert sorted(statuses) == [200] + [409] * 5


def test_turn_counts_another_seats_turn_once_however_many_steps_it_took(client):
    seats, greedy, long_turns = deal(client, players=["human", "human"]), load_policy("greedy"), 0
    shown = seats[0].get().json()
    while long_turns < 2:
        mover, other = seats[shown["view"]["player"]], seats[1 - shown["view"]["player"]]
        shown, before, steps = mover.get().json(), other.get().json(), 0
        while shown["moves"]:
            assert other.get(after=before["turn"], timeout=0).json() == before
            shown = mover.move(greedy.act(shown["view"])).json()
            steps += 1
        assert other.get().json()["turn"] == before["turn"] + 1
        long_turns += steps > 1


def test_a_waiting_board_gets_the_move_or_the_end_of_the_game(client):
    first, second = deal(client, players=["human", "human"])
    with ThreadPoolExecutor(1) as pool:
        waiting = pool.submit(second.get, after=0, timeout=60)
        assert second.get(after=0, timeout=0.2).json()["turn"] == 0 and not waiting.done()
        first.play(1)
        assert waiting.result().json() == second.get().json() and waiting.result().json()["moves"]
        waiting = pool.submit(second.get, after=1, timeout=60)
        client.delete(first.path, headers=first.headers)
        assert waiting.result().status_code == 404
    assert second.get(after=0, timeout=61).status_code == 422


def test_without_waiting_the_bots_turns_come_one_by_one(client):
    (seat,) = deal(client, players=["human", "greedy", "strong"])
    boards = [seat.move(0, wait=False).json()]
    while boards[-1]["thinking"]:
        boards.append(seat.get(after=boards[-1]["turn"]).json())
    assert [(board["turn"], board["view"]["player"], bool(board["moves"])) for board in boards] == [
        (1, 1, False),
        (2, 2, False),
        (3, 0, True),
    ]


def test_a_hosted_bot_plays_at_its_skill(client):
    (seat,) = deal(client, players=["greedy", "human", "strong"], skill=0)
    assert seat.play(1000)["skill"] == [None, None, 0]
    replay, strong = seat.get("/replay").json(), load_policy("strong-v1", num_players=3)
    assert bot_moves_match(replay, 2, strong.with_skill(0)) and not bot_moves_match(replay, 2, strong)


@pytest.mark.parametrize("skill", [2, True, [0.5, 0.5, None], [None, 0.5, None], [None, None], "high"])
def test_a_skill_that_cannot_apply_is_refused(client, skill):
    reply = client.post("/v1/games", json={"players": ["human", "greedy", "strong"], "skill": skill})
    assert reply.status_code == 422 and reply.json()["detail"].startswith("skill")
