import importlib
import sys

import pytest

from tests.helpers import ROOT, unregister

OUTSIDE_MODULES = ("kuhn_poker", "kuhn_variants")


@pytest.fixture(scope="module")
def kuhn():
    """The example, imported as a user's module would be. It and its variants leave the registries afterwards."""
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(ROOT / "examples")
        patch.syspath_prepend(ROOT / "tests" / "engine" / "outside")
        yield importlib.import_module("kuhn_poker")
    for name in OUTSIDE_MODULES:
        sys.modules.pop(name, None)
    unregister("kuhn")


@pytest.fixture(scope="module")
def variants(kuhn):
    return importlib.import_module("kuhn_variants")
