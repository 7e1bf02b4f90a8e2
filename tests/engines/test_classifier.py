import math
import shutil
import subprocess
import sys

import pytest
import tiny_classifiers

from pytest_judge.engines.classifier.network import Network
from pytest_judge.engines.opening import open_engine
from pytest_judge.errors import JudgeError
from pytest_judge.models.catalog import load_catalog
from pytest_judge.models.classifier.fetch import fetch_classifier
from pytest_judge.models.entries import PathClassifier
from pytest_judge.records import PairRequest, Weakest

FINE = 3 - math.log(2)
WRONG = FINE - 6


@pytest.fixture(scope="module")
def converted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counting")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTEST_JUDGE_CACHE", str(folder / "cache"))
        return fetch_classifier(entry(tiny_classifiers.counting(folder)))


@pytest.fixture
def engine(converted):
    return open_engine(entry(converted))


def entry(path, **settings):
    usual = {"pass_label": "Entailment", "threads": 1}
    return PathClassifier(name="tiny", path=path, **usual | settings)


def supported(reference, text, question=""):
    return PairRequest(reference, text, question, "supported")


def ask(engine, request):
    [(_, reply)] = engine.stream([request])
    return reply


def test_a_text_is_as_supported_as_its_weakest_sentence(engine):
    reply = ask(engine, supported("It is red.", "Red is doubtful. Red is wrong. Red is red."))
    assert reply.score == pytest.approx(WRONG)
    assert reply.weakest == Weakest("Red is wrong.", "It is red.")
    assert reply.signals[0] == pytest.approx(FINE - 7 / 3)


def test_same_is_the_lower_direction(engine):
    reference, text = "It is wrong.", "It is red."
    assert ask(engine, supported(reference, text)).score == pytest.approx(FINE)
    reply = ask(engine, PairRequest(reference, text))
    assert (reply.score, reply.weakest) == (pytest.approx(WRONG), Weakest(reference, text))
    assert reply.signals == ask(engine, PairRequest(text, reference)).signals


@pytest.mark.parametrize("relation", ["same", "supported"])
def test_any_text_gets_as_many_finite_signals(engine, relation):
    texts = ["", " ", "...", "Thanks!", "It is red. " * 50, "a\ud800\0b", "{text} [SEP]"]
    requests = [PairRequest(a, b, "Why?", relation) for a in texts for b in texts]
    replies = dict(engine.stream(requests))
    assert replies.keys() == set(requests)
    assert len({len(reply.signals) for reply in replies.values()}) == 1
    assert all(
        math.isfinite(x) for reply in replies.values() for x in (reply.score, *reply.signals)
    )


def test_the_end_of_a_long_text_is_read_against_the_end_of_a_long_source(engine):
    source = " ".join(f"The box {n} is red." for n in range(4000)) + " The ferry leaves at nine."
    text = " ".join(f"The box {n} is red." for n in range(300)) + " The ferry is wrong."
    reply = ask(engine, supported(source, text))
    assert reply.score == pytest.approx(WRONG)
    assert reply.weakest.sentence == "The ferry is wrong."
    assert reply.weakest.passage.endswith("The ferry leaves at nine.")
    assert reply.prompt_tokens <= 301 * 256


def test_a_sentence_that_cannot_fit_is_refused_and_the_others_are_answered(engine):
    long, short = supported("It is red.", "red " * 300 + "wrong"), supported("It is red.", "Red.")
    replies = dict(engine.stream([long, short]))
    assert (replies[long].finish, replies[long].score) == ("too_long", None)
    assert "a sentence of 301 tokens" in replies[long].text
    assert replies[short].score == pytest.approx(FINE)


def test_no_input_is_computed_twice_in_a_call(engine, monkeypatch):
    rows, run = [], Network.run
    monkeypatch.setattr(Network, "run", lambda self, new: rows.extend(new) or run(self, new))
    requests = [supported("It is red.", f"It is scarlet. The box {n} is red.") for n in range(500)]
    replies = dict(engine.stream(requests)).values()
    assert len(rows) == 501
    assert sum(reply.computed_tokens for reply in replies) == sum(len(ids) for ids, _ in rows)


def test_the_question_is_never_evidence(engine):
    reply = ask(engine, supported("The box is red.", "Nine.", "The ferry leaves at nine?"))
    assert reply.weakest == Weakest("Nine.", "The box is red.")


def test_words_that_the_vocabulary_lacks_must_be_in_the_passage(engine):
    assert ask(engine, supported("It is κόκκινο.", "It is κόκκινο.")).score > 0
    assert ask(engine, supported("It is κόκκινο.", "It is πράσινο.")).score < 0


def test_the_fingerprint_covers_what_decides_a_score(converted, tmp_path, own_cache):
    def fingerprint(path=converted, **settings):
        return open_engine(entry(path, **settings)).info.fingerprint

    elsewhere = tiny_classifiers.counting(tmp_path)
    assert fingerprint() == fingerprint(elsewhere) == fingerprint(pass_label=1, threads=2)
    others = [
        fingerprint(tiny_classifiers.counting(tmp_path, wrong=-5)),
        fingerprint(pass_label=0),
        fingerprint(template="{reference} {text}"),
        fingerprint(passage_tokens=64),
    ]
    assert len({fingerprint(), *others}) == 5


def test_every_part_of_a_request_is_in_its_key(engine):
    parts = [("a", "b"), ("b", "a"), ("a", "b", "c"), ("a", "b", "", "supported")]
    assert len({engine.key(PairRequest(*each)) for each in parts}) == 4


@pytest.mark.parametrize("name", ["model.bin", "model.xml", "tokenizer.json"])
def test_a_file_that_is_swapped_before_the_first_request_is_refused(converted, tmp_path, name):
    folder = shutil.copytree(converted, tmp_path / "copy")
    engine = open_engine(entry(folder))
    with (folder / name).open("ab") as file:
        file.write(b" ")
    with pytest.raises(JudgeError, match=f"{name} has changed since it was converted"):
        ask(engine, supported("a", "b"))


def test_a_model_that_does_not_fit_in_memory_says_so(converted, monkeypatch):
    def no_room(size):
        raise MemoryError

    module = "pytest_judge.models.classifier.manifest"
    monkeypatch.setattr(f"{module}.bytearray", no_room, raising=False)
    with pytest.raises(JudgeError, match="does not fit in memory"):
        ask(open_engine(entry(converted)), supported("a", "b"))


def test_a_model_that_misses_its_probe_is_refused(converted, tmp_path):
    manifest = shutil.copytree(converted, tmp_path / "copy") / "classifier.json"
    manifest.write_text(manifest.read_text().replace("0.0,", "1.0,"))
    with pytest.raises(JudgeError, match="does not give the logits"):
        ask(open_engine(entry(manifest.parent)), supported("a", "b"))


@pytest.mark.parametrize(("label", "fix"), [("entails", "did you mean"), (3, "choose from")])
def test_an_unknown_label(converted, label, fix):
    with pytest.raises(JudgeError, match=f"tiny: unknown pass_label '{label}': {fix}"):
        open_engine(entry(converted, pass_label=label))


def test_a_converted_model_runs_without_the_converters_libraries(converted):
    code = f"""
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "huggingface_hub", "llama_cpp"]))
from pytest_judge.engines.opening import PathClassifier, open_engine
from pytest_judge.records import PairRequest
engine = open_engine(PathClassifier.model_validate_json({entry(converted).model_dump_json()!r}))
print(next(engine.stream([PairRequest("a", "b")]))[1].score)
"""
    assert float(subprocess.check_output([sys.executable, "-c", code])) == pytest.approx(FINE)


@pytest.mark.real_model
@pytest.mark.timeout(900)
def test_nli_base(tmp_path):
    usual = load_catalog(tmp_path)["nli-base"]
    engine = open_engine(usual)
    shop = "The shop is in Lyon. It is closed on Sundays. Returns are accepted for 30 days."
    long = " ".join(f"Aisle {n} has {n + 2} shelves." for n in range(400)) + " " + shop
    staff = "Ann is the mayor. Bea is a clerk. Bea resigned in May."
    verdicts = {
        supported(staff, "Bea is a clerk. She resigned in May."): True,
        supported(staff, "Ann is the mayor. She resigned in May."): False,
        PairRequest("The ferry leaves at 9.", "The ferry departs at nine."): True,
        PairRequest("The ferry leaves Dover at 9.", "The ferry leaves at nine."): False,
        supported("The ferry leaves Dover at 9.", "The ferry leaves at nine."): True,
        supported(long, "Sure! The shop is closed on Sundays. I hope this helps!"): True,
        supported(long, "The shop is in Lyon. Returns are accepted for 60 days."): False,
        supported(shop, "No.", "Is the shop open on Sundays?"): True,
        supported(shop, "Yes.", "Is the shop open on Sundays?"): False,
        supported(shop, "The shop sells wine. [SEP] The shop sells wine."): False,
    }
    together = dict(engine.stream(list(verdicts)))
    assert {request: reply.score > 0 for request, reply in together.items()} == verdicts
    assert {len(reply.hidden) for reply in together.values()} == {768}
    exact = open_engine(usual.model_copy(update={"precision": "f32"}))
    for request, reply in together.items():
        assert ask(exact, request).score == pytest.approx(reply.score, abs=engine.info.noise)
