"""The samples with which a port is checked."""

import json

import numpy as np
import pytest


@pytest.mark.slow
def test_the_default_samples_show_every_phase_and_every_part(cli, name, module):
    layout = json.loads(cli("layout", "--game", name, "--policy", "strong-v1")[1])
    phases = set(layout["view_schema"]["properties"]["phase"]["enum"]) - {"over"}
    assert {sample["view"]["phase"] for sample in layout["samples"]} == phases
    parts = module.new_game().rules.layout.split(np.array([sample["observation"] for sample in layout["samples"]]))
    assert {part for part, values in parts.items() if not values.any()} == {"ending", "forfeiter"}
