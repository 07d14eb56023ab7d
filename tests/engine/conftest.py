import importlib
import sys

import gymnasium
import pettingzoo
import pytest

from fridgefeast_env.core import registry
from tests.helpers import ROOT

OUTSIDE_MODULES = ("kuhn_poker", "kuhn_variants")


@pytest.fixture(scope="module")
def kuhn():
    """The example, imported as a user's module would be. It and its variants leave the registries afterwards."""
    registries = [registry._sources, registry._loaded, gymnasium.registry, getattr(pettingzoo, "aec_registry", {})]
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "examples")
        patch.syspath_prepend(ROOT / "tests" / "engine" / "outside")
        yield importlib.import_module("kuhn_poker")
    for name in OUTSIDE_MODULES:
        sys.modules.pop(name, None)
    for entries in registries:
        for id in [id for id in entries if "kuhn" in id]:
            del entries[id]


@pytest.fixture(scope="module")
def variants(kuhn):
    return importlib.import_module("kuhn_variants")
