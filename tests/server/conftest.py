import secrets

import pytest


@pytest.fixture(autouse=True)
def seeded_deals(monkeypatch):
    """A server in this process deals the same hosted games every time."""
    monkeypatch.setattr(secrets, "randbits", lambda bits: 7)
