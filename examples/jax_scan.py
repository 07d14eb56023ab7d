"""Policy gradients in JAX, with the vector env stepped inside `lax.scan` through an ordered `io_callback`."""

import gymnasium
import jax
import jax.numpy as jnp
import numpy as np
from jax.experimental import io_callback

ENVS = 128
STEPS = 32  # in each update
DISCOUNT = 0.8
RATE = 0.01


def train(updates=150):
    """The mean reward of a step, in each update."""
    # With SameStep, every step is a real move: a game that ends is dealt again at once.
    envs = gymnasium.make_vec("fridgefeast_env:FridgeFeastDense-v0", ENVS, autoreset_mode="SameStep")
    observations, info = envs.reset(seed=0)
    masks = info["action_mask"]

    def step_on_host(actions):
        observations, rewards, ended, _, info = envs.step(np.asarray(actions))
        return observations, info["action_mask"], rewards, ended

    shapes = (observations, masks, np.zeros(ENVS, np.float32), np.zeros(ENVS, bool))

    def logits(weights, observations, masks):
        return jnp.where(masks, observations @ weights, -1e9)

    def update(carry, key):
        weights, squares, seen = carry

        def step(seen, key):
            actions = jax.random.categorical(key, logits(weights, *seen))
            *next_seen, rewards, ended = io_callback(step_on_host, shapes, actions, ordered=True)
            return tuple(next_seen), (seen, actions, rewards, ended)

        def discounted(later, step):
            total = step[0] + DISCOUNT * later * ~step[1]
            return total, total

        def gain(weights):
            chosen = jnp.take_along_axis(jax.nn.log_softmax(logits(weights, *states)), actions[..., None], -1)
            return (chosen[..., 0] * (returns - returns.mean(axis=1, keepdims=True))).mean()

        seen, (states, actions, rewards, ended) = jax.lax.scan(step, seen, jax.random.split(key, STEPS))
        _, returns = jax.lax.scan(discounted, jnp.zeros(ENVS), (rewards, ended), reverse=True)
        gradient = jax.grad(gain)(weights)
        squares = 0.9 * squares + 0.1 * gradient**2  # RMSProp
        return (weights + RATE * gradient / (jnp.sqrt(squares) + 1e-6), squares, seen), rewards.mean()

    weights = jnp.zeros((observations.shape[1], masks.shape[1]))
    keys = jax.random.split(jax.random.key(0), updates)
    _, rewards = jax.lax.scan(update, (weights, weights, (observations, masks)), keys)
    return np.asarray(rewards)


if __name__ == "__main__":
    rewards = train()
    print(f"reward a step: {rewards[:10].mean():.3f} at first, {rewards[-10:].mean():.3f} at last")
