import numpy as np
import pytest
import torch

from fridgefeast_env.engine.layout import Layout
from fridgefeast_training.compact import Expander
from tests.engine.test_layout import WIDE_PARTS
from tests.training.test_devices import NEEDS_GPU


@pytest.mark.parametrize("device", ["cpu", pytest.param("cuda", marks=NEEDS_GPU)])
def test_torch_expands_exactly_as_the_layout_does(module, device):
    """`in_torch` is what a GPU runs."""
    wide, own = Layout(WIDE_PARTS), module.layout()
    cases = {wide: np.stack([wide.low, wide.high]), own: module.batch(8, seed=0).reset().observation}
    for layout, observations in cases.items():
        expander, compact = Expander(layout), torch.as_tensor(layout.compress(observations), device=device)
        for expanded in (expander(compact), expander.in_torch(compact)):
            assert expanded.dtype == torch.float32 and expanded.device == compact.device
            assert np.array_equal(expanded.cpu().numpy(), observations)
