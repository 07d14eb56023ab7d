"""One way to drive each kind of env that has opponents, so that a test can ask the same of them all."""

import gymnasium
import numpy as np

from tests.helpers import GAMES, first_legal, last_legal


def some_moves(masks, step):
    return last_legal(masks) if step % 5 == 0 else first_legal(masks)


class Single:
    count = 1

    def __init__(self, name, **options):
        self.env = gymnasium.make(GAMES[name].gym_id, **options)

    def reset(self, seed=None, **options):
        """The observations, with a batch axis."""
        return self.env.reset(seed=seed, options=options)[0][None]

    def step(self, step=1):
        """The rewards, and the `score` of each game that ended, by env. Such a game is dealt again."""
        _, reward, done, _, info = self.env.step(some_moves(self.env.get_wrapper_attr("action_masks")(), step))
        if done:
            self.env.reset()
        return np.array([reward]), {0: info["score"]} if done else {}

    def get(self, attribute):
        return [self.env.get_wrapper_attr(attribute)]

    def set_opponents(self, opponents):
        self.env.get_wrapper_attr("set_opponents")(opponents)

    def play(self, games):
        """Play on until each env has ended so many games."""
        ended = np.zeros(self.count)
        step = 0
        while ended.min() < games:
            step += 1
            ended[list(self.step(step)[1])] += 1


class Vector(Single):
    count = 3

    def __init__(self, name, **options):
        envs = gymnasium.make_vec(GAMES[name].gym_id, self.count, autoreset_mode="SameStep", **options)
        self.env = gymnasium.wrappers.vector.RecordEpisodeStatistics(envs)

    def reset(self, seed=None, **options):
        return self.env.reset(seed=seed, options=options)[0]

    def step(self, step=1):
        _, rewards, done, _, info = self.env.step(some_moves(self.env.unwrapped.action_masks(), step))
        return rewards, {row: info["final_info"]["score"][row] for row in np.flatnonzero(done)}

    def get(self, attribute):
        return list(self.env.unwrapped.get_attr(attribute))

    def set_opponents(self, opponents):
        self.env.unwrapped.call("set_opponents", opponents)


class Sb3(Single):
    count = 3

    def __init__(self, name, **options):
        from stable_baselines3.common.vec_env import VecCheckNan

        from fridgefeast_training import make_vec_env

        self.env = VecCheckNan(make_vec_env(self.count, name, **options))

    def reset(self, seed=None, **options):
        if seed is not None:
            self.env.seed(seed)
        self.env.set_options(options)
        return self.env.reset()

    def step(self, step=1):
        _, rewards, done, infos = self.env.step(some_moves(self.env.env_method("action_masks"), step))
        return rewards, {row: infos[row]["score"] for row in np.flatnonzero(done)}

    def get(self, attribute):
        return self.env.get_attr(attribute)

    def set_opponents(self, opponents):
        self.env.env_method("set_opponents", opponents)


KINDS = [Single, Vector, Sb3]
