import pytest

from pytest_judge.engines.server.engine import ServerEngine
from pytest_judge.models.entries import ServerEntry
from pytest_judge.records import ChatRequest, Message

pytestmark = pytest.mark.real_model


@pytest.fixture
def engine(llama_server):
    return ServerEngine(ServerEntry(name="served", url=llama_server, model="smollm2-135m"))


def asking(text, max_tokens=12, **fields):
    return ChatRequest((Message("user", text),), max_tokens, **fields)


def test_each_request_gets_its_own_reply(engine):
    capitals = {"France": "Paris", "Japan": "Tokyo", "Italy": "Rome"}
    requests = {asking(f"What is the capital of {land}?"): city for land, city in capitals.items()}
    replies = dict(engine.stream(list(requests)))
    assert [city in replies[request].text for request, city in requests.items()] == [True] * 3
    assert all(0 < reply.computed_tokens <= reply.prompt_tokens for reply in replies.values())
    assert engine.info.settings["refused"] == []


def test_one_token_gives_the_odds(engine):
    request = asking("Is fire hot? Answer yes or no.", 1, answers=("yes", "no"))
    [(_, reply)] = engine.stream([request])
    assert (reply.text, reply.finish, reply.generated_tokens) == ("Yes", "length", 1)
    assert 0 < reply.probabilities["no"] < reply.probabilities["yes"] < 1
    assert reply.margin > 0


def test_a_long_prompt_that_fits_is_not_taken_for_cut(engine):
    [(_, reply)] = engine.stream([asking(" responsibilities" * 120, 1)])
    assert reply.prompt_tokens == 150


def test_a_prompt_over_the_context_is_refused(engine):
    [(_, reply)] = engine.stream([asking("word " * 3000)])
    assert (reply.finish, "exceeds the available context size" in reply.text) == ("too_long", True)
