"""Features that cost nothing, and no cache."""

import pytest
from planted import QuickFeatures

from cuespan.tasks.posts import encoders


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setenv("CUESPAN_CACHE", "off")
    monkeypatch.setattr(encoders, "features_with", lambda *_: QuickFeatures())
