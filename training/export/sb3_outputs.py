"""Each kind of SB3 policy as a module that returns logits, where SB3's own `forward` returns actions."""

import torch
from sb3_contrib.ars.policies import ARSPolicy
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from sb3_contrib.common.recurrent.policies import RecurrentActorCriticPolicy
from sb3_contrib.qrdqn.policies import QRDQNPolicy
from stable_baselines3.common.policies import ActorCriticPolicy, BasePolicy
from stable_baselines3.dqn.policies import DQNPolicy
from torch import Tensor, nn

Seen = Tensor | dict[str, Tensor]
Stateless = ActorCriticPolicy | MaskableActorCriticPolicy


class ActorCritic(nn.Module):
    """PPO, MaskablePPO, A2C and TRPO."""

    def __init__(self, policy: Stateless) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, observation: Seen) -> tuple[Tensor, Tensor]:
        return _heads(self.policy, *_features(self.policy, observation))


class Recurrent(nn.Module):
    """RecurrentPPO. The memory holds the actor's hidden and cell states, and then the critic's, if it has an LSTM."""

    def __init__(self, policy: RecurrentActorCriticPolicy) -> None:
        super().__init__()
        self.policy = policy
        self.state_size = 2 * policy.lstm_actor.num_layers * policy.lstm_actor.hidden_size
        self.memory_size = self.state_size if policy.lstm_critic is None else 2 * self.state_size

    def forward(self, observation: Seen, memory: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        policy = self.policy
        for_actor, for_critic = _features(policy, observation)
        for_actor, next_memory = _lstm_step(policy.lstm_actor, for_actor, memory[:, : self.state_size])
        if policy.lstm_critic is not None:
            for_critic, critic_memory = _lstm_step(policy.lstm_critic, for_critic, memory[:, self.state_size :])
            next_memory = torch.cat([next_memory, critic_memory], dim=1)
        elif policy.critic is not None:
            for_critic = policy.critic(for_critic)
        else:
            for_critic = for_actor
        return *_heads(policy, for_actor, for_critic), next_memory


class QValues(nn.Module):
    """DQN."""

    def __init__(self, policy: DQNPolicy) -> None:
        super().__init__()
        self.q_net = policy.q_net

    def forward(self, observation: Seen) -> Tensor:
        return self.q_net(observation)


class MeanQuantiles(nn.Module):
    """QR-DQN."""

    def __init__(self, policy: QRDQNPolicy) -> None:
        super().__init__()
        self.quantile_net = policy.quantile_net

    def forward(self, observation: Seen) -> Tensor:
        return self.quantile_net(observation).mean(dim=1)


class ActionScores(nn.Module):
    """ARS."""

    def __init__(self, policy: ARSPolicy) -> None:
        super().__init__()
        self.policy = policy

    def forward(self, observation: Seen) -> Tensor:
        return self.policy.action_net(self.policy.extract_features(observation, self.policy.features_extractor))


# A recurrent policy is an actor-critic one too, so it comes first.
_OUTPUTS: dict[type[BasePolicy], type[nn.Module]] = {
    RecurrentActorCriticPolicy: Recurrent,
    ActorCriticPolicy: ActorCritic,
    MaskableActorCriticPolicy: ActorCritic,
    DQNPolicy: QValues,
    QRDQNPolicy: MeanQuantiles,
    ARSPolicy: ActionScores,
}


def outputs_class(policy: BasePolicy) -> type[nn.Module]:
    for kind, outputs in _OUTPUTS.items():
        if isinstance(policy, kind):
            return outputs
    raise ValueError(
        f"{type(policy).__name__} is not one of SB3's actor-critic, DQN, QR-DQN or ARS policies; "
        "export a torch module that returns its logits"
    )


def _features(policy: Stateless, observation: Seen) -> tuple[Tensor, Tensor]:
    """The actor's features and the critic's."""
    features = policy.extract_features(observation)
    return features if isinstance(features, tuple) else (features, features)


def _heads(policy: Stateless, for_actor: Tensor, for_critic: Tensor) -> tuple[Tensor, Tensor]:
    logits = policy.action_net(policy.mlp_extractor.forward_actor(for_actor))
    values = policy.value_net(policy.mlp_extractor.forward_critic(for_critic))
    return logits, values


def _lstm_step(lstm: nn.LSTM, features: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
    """The output and the next memory. Torch keeps each state as (layers, N, hidden), and a memory is a row."""
    states = memory.reshape(-1, 2, lstm.num_layers, lstm.hidden_size).permute(1, 2, 0, 3)
    output, next_states = lstm(features[None], (states[0].contiguous(), states[1].contiguous()))
    return output[0], torch.stack(next_states).permute(2, 0, 1, 3).flatten(1)
