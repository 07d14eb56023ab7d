"""Use the core as a newcomer would, in whichever environment runs this:  python .ci/play.py [GAME ...]"""

import sys

import gymnasium

from fridgefeast_env import evaluate, load_game, load_policy
from fridgefeast_env.core.registry import GYMNASIUM_IDS

for name in sys.argv[1:] or GYMNASIUM_IDS:
    bot = load_policy("strong", name, seed=0)
    env = load_game(name).env(render_mode="rgb_array")
    env.reset(seed=0)
    assert env.render().any()
    for _ in env.agent_iter():
        observation, _, terminated, _, _ = env.last()
        env.step(None if terminated else bot.act(observation))
    assert env.unwrapped.game.is_over

    single = gymnasium.make(GYMNASIUM_IDS[name])
    _, info = single.reset(seed=0)
    single.step(info["action_mask"].argmax())

    batch = load_game(name).batch(4, seed=0)
    batch.step(batch.reset().action_mask.argmax(axis=1))

    result = evaluate(bot, "greedy", games=200, seed=0, game=name)
    assert result.win_share > 0.6
    assert evaluate(load_policy("master", name, simulations=4), "random", games=2, seed=0).forfeits == 0
    print(f"{name}: {result}")
