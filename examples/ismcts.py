"""Information-set Monte Carlo tree search, guided by a network as in AlphaZero, on the public simulator.

python examples/ismcts.py [GAMES] [POLICY]

A node of the tree is an observation of the searcher's, so it stands for every world that looks the same. The other
seats are played by the network, each from its own observation.
"""

import sys
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from fridgefeast_env import evaluate, fridge_feast_v0, load_policy

WAVES = 2  # Each wave plays many simulations at once, and then updates the tree.
WORLDS = 12  # in each wave
ROOT_MOVES = 4  # Each is tried in the same worlds, so that their luck cancels out.
TURNS = 2  # A simulation ends when the searcher's turn has come round this often.
EXPLORATION = 1.0
VALUE_WEIGHT = 100  # of a root move's mean value, beside its logit


@dataclass
class Node:
    priors: np.ndarray
    value: float
    visits: np.ndarray
    totals: np.ndarray

    def q_values(self) -> np.ndarray:
        """The network's value counts as one visit of every move."""
        return (self.totals + self.value) / (self.visits + 1)

    def select(self) -> int:
        """The PUCT rule."""
        bonus = EXPLORATION * self.priors * np.sqrt(self.visits.sum() + 1) / (self.visits + 1)
        return int(np.where(self.priors > 0, self.q_values() + bonus, -np.inf).argmax())


def new_node(logits: np.ndarray, value: float) -> Node:
    weights = np.exp(logits - logits.max(), dtype=np.float64)
    return Node(weights / weights.sum(), value, np.zeros(len(logits)), np.zeros(len(logits)))


class Searcher:
    def __init__(self, policy: str = "strong-v1") -> None:
        self.network = load_policy(policy)
        self.reset(None)

    def reset(self, seed: int | None) -> None:
        self.generator = np.random.default_rng(seed)

    def act(self, observation: Mapping[str, np.ndarray]) -> int:
        logits, value = self.network.logits_and_value(observation)
        moves = np.argsort(-logits)[: min(ROOT_MOVES, observation["action_mask"].sum())]
        root = new_node(logits, value)
        tree: dict[bytes, Node] = {}
        for _ in range(WAVES):
            self.run_wave(observation, root, moves, tree)
        return int(moves[(logits[moves] + VALUE_WEIGHT * root.q_values()[moves]).argmax()])

    def run_wave(
        self, observation: Mapping[str, np.ndarray], root: Node, moves: np.ndarray, tree: dict[bytes, Node]
    ) -> None:
        worlds = fridge_feast_v0.worlds(observation, WORLDS, self.generator)
        games = worlds.select(np.tile(np.arange(WORLDS), len(moves)))
        seat = games.player[0]
        actions = moves.repeat(WORLDS)
        paths = [[(root, action)] for action in actions]
        turns = np.zeros(len(games), int)
        while len(games):
            movers = games.player
            games.step(actions)
            seen = games.observe()
            logits, values = self.network.logits_and_value(seen)
            is_own = (games.player == seat) & ~games.is_over
            turns += is_own & (movers != seat)
            is_leaf = games.is_over | (turns == TURNS)
            values = np.where(games.is_over, games.rewards("win")[:, seat], values)
            actions = logits.argmax(axis=1)
            for row in np.flatnonzero(is_leaf):
                for node, action in paths[row]:
                    node.visits[action] += 1
                    node.totals[action] += values[row]
            for row in np.flatnonzero(is_own & ~is_leaf):
                key = seen["observation"][row].tobytes()
                if key not in tree:
                    tree[key] = new_node(logits[row], values[row])
                actions[row] = tree[key].select()
                paths[row].append((tree[key], actions[row]))
            rows = np.flatnonzero(~is_leaf)
            games = games.select(rows)
            actions = actions[rows]
            turns = turns[rows]
            paths = [paths[row] for row in rows]


if __name__ == "__main__":
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 400
    name = sys.argv[2] if len(sys.argv) > 2 else "strong-v1"
    print(f"against {name} itself:", evaluate(Searcher(name), name, games=count, seed=1))
