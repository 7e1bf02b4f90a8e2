import pytest
from hypothesis import settings
from hypothesis.internal.conjecture import providers

pytest_plugins = ["pytester"]

# Choose the longer search with --hypothesis-profile=thorough.
settings.register_profile("quick", max_examples=100, derandomize=True, deadline=None)
settings.register_profile("thorough", max_examples=5000, deadline=None)
settings.load_profile("quick")
# Hypothesis mixes in the literals of whichever of our modules are loaded. A seed would then draw
# other examples after any edit, or in another selection of tests.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture
def own_cache(tmp_path_factory, monkeypatch):
    """An empty cache folder, so that a test neither reads nor fills the user's."""
    folder = tmp_path_factory.mktemp("cache")
    monkeypatch.setenv("PYTEST_JUDGE_CACHE", str(folder))
    return folder


@pytest.fixture(scope="session")
def real_model(tmp_path_factory):
    """smollm2-135m as a GGUF file, kept in the user's cache between test runs."""
    from pytest_judge.models.catalog import load_catalog
    from pytest_judge.models.fetch import fetch_gguf

    return fetch_gguf(load_catalog(tmp_path_factory.mktemp("root"))["smollm2-135m"])
