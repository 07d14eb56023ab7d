"""The one place where a built-in network is chosen, from the settings that `settings.SIZES` names."""

from fridgefeast_env.core.contract import Ruleset

from .any_cards import AnyCardsNetwork
from .graph import GraphNetwork
from .mlp import MlpNetwork
from .network import Network


def new_network(
    rules: Ruleset, width: int, depth: int, head_width: int, card_width: int = 0, any_cards: bool = False
) -> Network:
    if any_cards:
        return AnyCardsNetwork(rules, width, depth, head_width, card_width)
    if card_width:
        return GraphNetwork(rules, width, depth, head_width, card_width)
    return MlpNetwork(rules, width, depth, head_width)
