"""Record `strong`, teach a small network to copy its moves, and enter the copy in a tournament.

It needs the extras `train` and `datasets`.
"""

import minari
import numpy as np
import torch
from torch import nn

from fridgefeast_env import fridge_feast_v0, tournament
from fridgefeast_env.datasets import record

DATASET = "fridgefeast/strong-v0"
LAYOUT = fridge_feast_v0.layout()


class Clone:
    name = "clone"
    batched = True

    def __init__(self, actions):
        self.network = nn.Sequential(nn.Linear(LAYOUT.size, 256), nn.ReLU(), nn.Dropout(0.3), nn.Linear(256, actions))

    def logits(self, observations, masks):
        return self.network(torch.as_tensor(observations)).masked_fill(torch.as_tensor(masks) == 0, -1e9)

    @torch.no_grad()
    def act(self, seen):
        return self.logits(seen["observation"], seen["action_mask"]).argmax(dim=-1).numpy()


def main(games=600, epochs=20):
    if DATASET not in minari.list_local_datasets():
        record("strong", DATASET, games=games, opponents="greedy", seed=7)
    episodes = list(minari.load_dataset(DATASET))
    # An episode has one more observation than it has actions, and its observations are compact.
    observations = LAYOUT.expand(np.concatenate([episode.observations[:-1] for episode in episodes]))
    masks = np.concatenate([episode.infos["action_mask"][:-1] for episode in episodes])
    actions = torch.as_tensor(np.concatenate([episode.actions for episode in episodes]))

    torch.manual_seed(0)
    clone = Clone(masks.shape[1])
    optimizer = torch.optim.AdamW(clone.network.parameters(), 2e-3, weight_decay=0.3)
    for _ in range(epochs):
        for rows in torch.randperm(len(actions)).split(256):
            loss = nn.functional.cross_entropy(clone.logits(observations[rows], masks[rows]), actions[rows])
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
    clone.network.eval()
    result = tournament([clone, "random", "greedy"], games=1000, seed=1, anchor="greedy")
    print(result)
    return result


if __name__ == "__main__":
    main()
