"""No test can depend on the system's entropy, since `conftest.py` replaces it."""

import pytest

from fridgefeast_env import fridge_feast_v0, load_policy
from tests import entropy
from tests.server.serving import deal, running_server


def test_unseeded_deals_and_bots_differ_from_each_other_but_not_from_run_to_run():
    def unseeded():
        game = fridge_feast_v0.new_game()
        return game.to_dict(), [load_policy("random").act(game.observe(0)) for _ in range(20)]

    first, second = unseeded(), unseeded()
    entropy.start_again()
    assert unseeded() == first and first[0] != second[0] and first[1] != second[1]


@pytest.mark.slow
@pytest.mark.parametrize("workers", [1, 2])
def test_a_server_in_other_processes_has_one_deal(workers):
    with running_server("--game", "fridge_feast", "--policy", "greedy", "--workers", workers) as client:
        (seat,) = deal(client, players=["human", "greedy"])
        assert seat.get().json()["view"] == fridge_feast_v0.new_game(seed=entropy.HOSTED_SEED).view(0)
