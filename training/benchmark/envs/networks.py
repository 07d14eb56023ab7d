"""The two networks that algorithms are compared on."""

from fridgefeast_env.core.abilities import require_ability
from fridgefeast_env.core.card_inputs import HasCardInputs
from fridgefeast_env.core.contract import Ruleset

from ..tasks import Task

MLP, GRAPH = "mlp", "graph"
NETWORKS = {
    MLP: {"width": 128, "depth": 2, "head_width": 16},
    GRAPH: {"width": 96, "depth": 2, "head_width": 16, "card_width": 24},
}


def check_graph_fits(task: Task, rules: Ruleset) -> None:
    require_ability(rules, HasCardInputs)
    if task.shown:
        raise ValueError(f"network=graph has no inputs for the secrets that {task.id} shows; use network=mlp")
