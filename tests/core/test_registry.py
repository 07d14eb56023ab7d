import gymnasium
import pytest

from fridgefeast_env import evaluate, fridge_feast_v0, load_game, load_policy, register_game
from fridgefeast_env.games.fridge_feast.ruleset import FridgeFeast
from tests.helpers import unregister


class Renamed(FridgeFeast):
    name = "larder"
    version = 1


class Newer(Renamed):
    version = 2


@pytest.fixture(autouse=True, scope="module")
def registered():
    register_game("larder-v2", f"{__name__}:Newer")
    register_game("larder-v1", Renamed)
    yield
    unregister("larder")


def test_a_new_version_does_not_take_over_the_benchmarks_tasks():
    from fridgefeast_training.benchmark.tasks import find_task

    assert find_task("duel-greedy-v1").game == "fridge_feast"


def test_a_bare_name_is_the_oldest_version_however_it_is_typed():
    assert type(load_game(" Larder ").new_game().rules) is Renamed
    assert type(load_game("larder_v2").new_game().rules) is Newer
    assert type(gymnasium.make("fridgefeast/larder-v2").unwrapped.observation_space) is gymnasium.spaces.Box
    with pytest.raises(ValueError, match="unknown game 'larder-v3'; did you mean 'larder-v"):
        load_game("larder-v3")


def test_versions_do_not_pass_for_each_other():
    position = load_game("larder-v2").new_game(0).to_dict()
    assert position["game"] == "larder-v2" and load_game("larder-v2").from_dict(position).to_dict() == position
    with pytest.raises(ValueError, match="from the game 'larder-v2', not 'larder-v1'"):
        load_game("larder-v1").from_dict(position)
    with pytest.raises(ValueError, match="cannot play"):
        evaluate(load_policy("greedy", "larder-v2"), load_policy("greedy", "larder-v1"), 2)
    assert fridge_feast_v0.new_game().to_dict()["game"] == "fridge_feast"


@pytest.mark.parametrize(
    ("id", "ruleset", "cause"),
    [
        ("Larder", Renamed, "lower-case name and a version"),
        ("larder-v7", Renamed, "its name and version say larder-v1"),
        ("fridge_feast-v0", Renamed, "registered already"),
        ("pantry-v0", dict, "subclass of Ruleset"),
    ],
)
def test_a_wrong_registration_is_refused(id, ruleset, cause):
    with pytest.raises(ValueError, match=cause):
        register_game(id, ruleset)
