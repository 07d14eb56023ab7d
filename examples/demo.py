"""Train for two minutes, load the result as an opponent, show a game, and measure it.

python examples/demo.py [MINUTES]
"""

import sys
import tempfile
from pathlib import Path

import gymnasium

from fridgefeast_env import evaluate, load_policy
from fridgefeast_training import train

Path("runs").mkdir(exist_ok=True)
minutes = float(sys.argv[1]) if len(sys.argv) > 1 else 2
path = train("quick", out=tempfile.mkdtemp(prefix="demo-", dir="runs"), minutes=minutes)

env = gymnasium.make("fridgefeast_env:FridgeFeast-v0", opponents=path, seat=0, render_mode="human")
greedy, done = load_policy("greedy"), False
observation, info = env.reset(seed=7)
while not done:
    action = greedy.act({"observation": observation, "action_mask": info["action_mask"]})
    observation, _, done, _, info = env.step(action)

print(f"In that game, player 0 was greedy and player 1 was {path}")
for opponent in ("random", "greedy"):
    print(f"Against {opponent}: {evaluate(path, opponent, games=2000, seed=7)}")
