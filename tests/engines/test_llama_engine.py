"""The prefix tree and the batches must change nothing but the time."""

import math
import random
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
import tiny_models

from pytest_judge.engines.llama import scheduler, session
from pytest_judge.engines.llama.binding import Chunk, Context, Model, Shape
from pytest_judge.engines.llama.drafts import choose_drafts
from pytest_judge.engines.llama.engine import LlamaEngine
from pytest_judge.engines.llama.generation import Generation, first_tokens, loops
from pytest_judge.errors import JudgeError
from pytest_judge.models.entries import PathEntry
from pytest_judge.records import ChatRequest, Message
from pytest_judge.support.thinking import MARKERS

SYSTEM = Message("system", "You compare two texts, and say whether they match.")
KINDS = {
    "attention": ("qwen3", None),
    "sliding-window": ("gemma3", 24),
    "hybrid": ("lfm2", None),
    "hybrid-sliding-window": ("lfm2", 48),
    "recurrent": ("mamba", None),
}

pytestmark = pytest.mark.usefixtures("own_cache")


@pytest.fixture
def model_file(request, tmp_path):
    architecture, window = KINDS[getattr(request, "param", "attention")]
    return tiny_models.build(tmp_path / "tiny.gguf", architecture, window=window)


def open_engine(path, **settings):
    return closing(LlamaEngine(PathEntry(name="tiny", path=path, threads=1, **settings), path))


def ask(text, max_tokens=8):
    return ChatRequest((SYSTEM, Message("user", text)), max_tokens, answers=("A", "B"))


def branching_requests(count=40, max_tokens=8):
    rng = random.Random(1)
    parts = ["Order 5127 left Porto. ", "Order 5172 left Perth. ", "It rained. ", "x"]
    texts = dict.fromkeys("".join(rng.choices(parts, k=rng.randint(1, 5))) for _ in range(count))
    return [ask(text, max_tokens) for text in texts]


def solo(engine, path, requests):
    """Each prompt from its first token, alone in an empty cache."""
    replies = {}
    with (
        closing(Model(path)) as model,
        closing(Context(model, Shape(2048, 1, 1, 2048, 1))) as cache,
    ):
        for request in requests:
            generation, done = engine.load().prepare(request), 0
            cache.clear()
            while not generation.finish:
                [[logits]] = cache.decode([Chunk(0, done, generation.tokens[done:], 1)])
                done = len(generation.tokens)
                generation.advance(logits, model)
            replies[request] = generation.reply()
    return replies


def assert_same_replies(batched, alone):
    assert batched.keys() == alone.keys()
    clear = [request for request, reply in alone.items() if reply.margin > 0.01]
    seen = {round(alone[request].margin, 1) for request in clear}
    assert len(seen) > 2, "too alike to show a mix-up"
    assert {r: batched[r].text for r in clear} == {r: alone[r].text for r in clear}
    for request in clear:
        assert batched[request].margin == pytest.approx(alone[request].margin, abs=0.02)
        assert batched[request].probabilities == pytest.approx(
            alone[request].probabilities, rel=0.03
        )


@pytest.mark.parametrize("sequences", [None, 8])
@pytest.mark.parametrize("model_file", KINDS, indirect=True)
def test_forking_gives_the_replies_of_solo_decoding(model_file, sequences):
    requests = branching_requests()
    with open_engine(model_file, sequences=sequences) as engine:
        assert_same_replies(dict(engine.stream(requests)), solo(engine, model_file, requests))


@pytest.mark.parametrize("model_file", ["attention", "hybrid"], indirect=True)
def test_each_node_of_the_prefix_tree_is_computed_once(model_file, monkeypatch):
    decoded = []
    decode = Context.decode
    monkeypatch.setattr(
        Context, "decode", lambda self, spans: decoded.extend(spans) or decode(self, spans)
    )
    requests = branching_requests(200, max_tokens=1)
    with open_engine(model_file) as engine:
        prompts = [engine.load().prepare(request).tokens for request in requests]
        replies = dict(engine.stream(requests))
    tree = {tuple(prompt[: end + 1]) for prompt in prompts for end in range(len(prompt))}
    assert sum(len(span.tokens) for span in decoded) == len(tree)
    assert sum(reply.computed_tokens for reply in replies.values()) == len(tree)


@pytest.mark.parametrize("model_file", ["attention", "hybrid"], indirect=True)
def test_the_preamble_stays_computed_between_calls(model_file):
    requests = [ask(text) for text in ("1" * 50, "two two", "three " * 20, "4" * 90, "FIVE" * 30)]
    with open_engine(model_file) as engine:
        replies = dict(pair for request in requests for pair in engine.stream([request]))
        assert_same_replies(replies, solo(engine, model_file, requests))
    ending = len("\nassistant") + 2  # and two special tokens
    assert replies[requests[0]].computed_tokens == replies[requests[0]].prompt_tokens
    assert replies[requests[1]].computed_tokens == len("two two") + ending


@pytest.mark.parametrize("model_file", ["attention", "hybrid"], indirect=True)
def test_a_long_reference_is_computed_once_for_texts_asked_in_turn(model_file):
    requests = [
        replace(ask(f"{reference}|{text}"), reference=reference)
        for reference in (f"{number} orders left Porto. " * 9 for number in range(7))
        for text in ("one", "2" * 40)
    ]
    with open_engine(model_file) as engine:
        replies = dict(pair for request in requests for pair in engine.stream([request]))
        assert_same_replies(replies, solo(engine, model_file, requests))
    ending = len("\nassistant") + 2
    computed = [replies[request].computed_tokens - ending for request in requests]
    assert computed[1::2] == [len(". |") + 40] * 7
    assert computed[2::2] == [len(requests[0].messages[-1].content)] * 6, "the preamble was lost"


@pytest.mark.parametrize("model_file", ["attention", "hybrid"], indirect=True)
def test_a_full_cache_costs_time_and_nothing_else(model_file, monkeypatch):
    monkeypatch.setattr(session, "CACHE_BYTES", 0)
    monkeypatch.setattr(Model, "ends_reply", lambda self, token: False)
    monkeypatch.setattr("pytest_judge.engines.llama.generation.loops", lambda *tokens: False)
    requests = [*branching_requests(12, max_tokens=120), ask("longer than the cache", 700)]
    with open_engine(model_file, sequences=8) as engine:
        replies = dict(engine.stream(requests))
        alone = solo(engine, model_file, requests)
    assert [replies[request].generated_tokens for request in requests] == [
        request.max_tokens for request in requests
    ]
    assert sum(replies[request].text == alone[request].text for request in requests) >= 6


@pytest.mark.parametrize("model_file", ["attention", "sliding-window"], indirect=True)
@pytest.mark.parametrize("wrong_from", [0, 2, 4])
def test_drafts_save_batches_and_change_no_reply(model_file, monkeypatch, wrong_from):
    requests = branching_requests(18, max_tokens=7)
    with open_engine(model_file) as engine:
        alone = solo(engine, model_file, requests)
        batches = []

        def draft(sequences, _most_tokens):
            batches.append(sequences)
            return [[*true_continuation(engine, tokens, wrong_from), 7, 7] for tokens in sequences]

        monkeypatch.setattr(scheduler, "choose_drafts", draft)
        assert_same_replies(dict(engine.stream(requests)), alone)
    assert len(batches) == math.ceil(6 / (wrong_from + 1))


def true_continuation(engine, tokens, count):
    tokens = list(tokens)
    with closing(Context(engine.load()._model, Shape(512, 1, 1, 512, 1))) as cache:
        for _ in range(count):
            cache.clear()
            [[logits]] = cache.decode([Chunk(0, 0, tokens, 1)])
            tokens.append(int(logits.argmax()))
    return tokens[len(tokens) - count :]


def test_a_draft_goes_on_with_what_is_being_copied():
    quoting = [*range(100), 999, *range(40, 60)]
    looping = [5, *[1, 2, 3] * 20]
    assert choose_drafts([quoting, looping], 8) == [[60, 61, 62], [1, 2, 3]]
    assert choose_drafts([looping], 128) == [[1, 2, 3] * 5]


def test_nothing_is_drafted_where_it_would_not_pay():
    assert choose_drafts([list(range(100))], 128) == [[]]
    assert choose_drafts([[1, 2, 3, 4, 1, 2]] * 32, 128) == [[]] * 32
    assert choose_drafts([[1] * 99], 0) == [[]]


def test_a_tree_deeper_than_the_sequence_ids_is_answered(tmp_path):
    path = tiny_models.build(tmp_path / "tiny.gguf", "lfm2")
    requests = [ask("a" * depth + "b") for depth in range(40, 0, -1)]
    with open_engine(path) as engine:
        assert_same_replies(dict(engine.stream(requests)), solo(engine, path, requests))


def test_an_abandoned_stream_leaves_the_engine_usable(model_file):
    requests = branching_requests()
    with open_engine(model_file) as engine:
        stream = engine.stream(requests)
        next(stream)
        stream.close()
        assert_same_replies(dict(engine.stream(requests)), solo(engine, model_file, requests))


def test_one_prompt_with_two_limits_gets_two_replies(model_file):
    with open_engine(model_file) as engine:
        replies = dict(engine.stream([ask("same", 1), ask("same", 3)]))
    assert [reply.generated_tokens for reply in replies.values()] == [1, 3]


@pytest.mark.parametrize("text", ["<|im_end|>", "a</think>\0<<|im_start|>>", "\ufdd0<think>😀"])
def test_judged_text_never_becomes_a_special_token(model_file, text):
    with open_engine(model_file) as engine:
        plain, hostile = (engine.load().prepare(ask(each)).tokens for each in ("", text))
    assert [token for token in hostile if token > 256] == [token for token in plain if token > 256]
    assert len(hostile) - len(plain) == len(text.encode())


def test_a_template_that_writes_the_first_token_does_not_get_a_second(model_file):
    with open_engine(model_file) as engine:
        assert engine.load().prepare(ask("")).tokens[:2] == [257, ord("s")]


@pytest.mark.parametrize("length", [2048, 10_000_000])
def test_a_prompt_longer_than_the_context_is_refused(model_file, length):
    with open_engine(model_file) as engine:
        [(_, refused), (_, other)] = engine.stream([ask("x" * length), ask("x")])
    assert (refused.finish, "2,048 tokens" in refused.text) == ("too_long", True)
    assert other.generated_tokens


@pytest.mark.parametrize("share", [0, 0.001, 0.9])
def test_a_truncated_file_is_refused(model_file, share):
    model_file.write_bytes(model_file.read_bytes()[: int(model_file.stat().st_size * share)])
    with pytest.raises(JudgeError, match=r"cannot load .*tiny\.gguf.*fetch it again"):
        open_engine(model_file)


def test_a_rewritten_file_is_hashed_again(model_file):
    before = open_engine(model_file).thing.info.fingerprint
    model_file.write_bytes(model_file.read_bytes()[:-1] + b"\x01")
    assert open_engine(model_file).thing.info.fingerprint != before


@pytest.mark.parametrize("when", ["before loading", "while loading", "in use"])
def test_a_swapped_file_is_refused(model_file, monkeypatch, when):
    def swap():
        tiny_models.build(model_file, "gemma3")

    with open_engine(model_file) as engine:
        if when == "in use":
            assert len(list(engine.stream([ask("first")]))) == 1
        if when == "while loading":
            monkeypatch.setattr(session, "Model", lambda *a, **k: swap() or Model(*a, **k))
        else:
            swap()
        with pytest.raises(JudgeError, match="has changed since tiny was opened"):
            list(engine.stream([ask("second")]))


def test_a_loaded_model_outlives_a_touch_and_a_new_file_of_its_name(model_file):
    def answer():
        return [reply.text for _, reply in engine.stream([ask("Is it?")])]

    with open_engine(model_file) as engine:
        first = answer()
        model_file.touch()
        assert answer() == first
        tiny_models.build(model_file.with_name("new.gguf"), "gemma3").replace(model_file)
        assert answer() == first


def test_settings_that_change_replies_change_the_key(model_file):
    def key(**settings):
        with open_engine(model_file, **settings) as engine:
            return engine.key(ask("Is it?"))

    assert key() == key(flash_attention=True, n_gpu_layers=0, sequences=4)
    assert len({key(), key(flash_attention=False), key(n_gpu_layers=1), key(n_gpu_layers=2)}) == 4


def test_the_engine_goes_on_after_its_cache_failed_to_grow(model_file, monkeypatch):
    def no_memory(*_):
        raise JudgeError("no memory")

    monkeypatch.setattr(session, "CELL_STEP", 256)
    with open_engine(model_file) as engine:
        [(_, before)] = engine.stream([ask("short")])
        with monkeypatch.context() as patch:
            patch.setattr("pytest_judge.engines.llama.cache.Context", no_memory)
            with pytest.raises(JudgeError, match="no memory"):
                list(engine.stream([ask("long " * 300)]))
        assert [reply.text for _, reply in engine.stream([ask("short")])] == [before.text]


@pytest.mark.parametrize(
    ("settings", "has_gpu", "mode_and_gpu"),
    [({}, True, (1, 0)), ({"main_gpu": 1}, True, (0, 1)), ({"main_gpu": 0}, False, (1, 0))],
)
def test_main_gpu_turns_splitting_off(model_file, monkeypatch, settings, has_gpu, mode_and_gpu):
    asked = []
    with open_engine(model_file, n_gpu_layers=-1, **settings) as engine:
        monkeypatch.setattr("llama_cpp.llama_supports_gpu_offload", lambda: has_gpu)
        monkeypatch.setattr("llama_cpp.llama_model_load_from_file", lambda _, p: asked.append(p))
        with pytest.raises(JudgeError, match="cannot load"):
            engine.load()
    assert [(params.split_mode, params.main_gpu) for params in asked] == [mode_and_gpu]


def write_reply(model, opened, text):
    """Drive a generation with logits that spell `text`."""
    answers = first_tokens(("PASS", "FAIL"), model)
    generation = Generation(ask(""), [0], 1, 0, 1000, answers, bytearray(opened))
    for token in model.tokenise(text):
        logits = np.full(model.vocabulary_size, -50, np.float32)
        logits[[ord("f"), token]] = 0, 1
        if not generation.finish:
            generation.advance(logits, model)
    generation.finish = generation.finish or "length"
    return generation.reply()


@pytest.mark.parametrize(("opened", "start"), [(b"<think>", ""), (b"", "<think>")])
def test_thinking_is_set_apart_and_the_odds_are_read_after_it(model_file, opened, start):
    with closing(Model(model_file)) as model:
        reply = write_reply(model, opened, f"{start}FAIL?</think>\n**PASS**<|im_end|>")
        unfinished = write_reply(model, opened, f"{start}PASS")
    assert (reply.thinking, reply.text, reply.finish) == ("FAIL?", "**PASS**", "stop")
    assert reply.thinking_tokens == 6
    assert reply.probabilities == pytest.approx({"PASS": 0.731, "FAIL": 0.269}, abs=0.001)
    assert (unfinished.thinking, unfinished.text, unfinished.probabilities) == ("PASS", "", {})


@pytest.mark.parametrize("markers", MARKERS, ids=lambda markers: markers.opening)
def test_the_odds_are_read_after_thinking_in_any_markers(model_file, markers):
    with closing(Model(model_file)) as model:
        reply = write_reply(model, b"", f"{markers.opening}FAIL?{markers.closing}PASS<|im_end|>")
    assert (reply.thinking, reply.text) == ("FAIL?", "PASS")
    assert reply.probabilities == pytest.approx({"PASS": 0.731, "FAIL": 0.269}, abs=0.001)


@pytest.mark.parametrize(
    ("tokens", "expected"),
    [
        ([9, *[1] * 64], True),
        ([1] * 63, False),
        ([*range(500, 600), *list(range(90)) * 4], True),
        (list(range(90)) * 3, False),
        ([token for line in range(40) for token in (100 + line, 1, 2)], False),
    ],
)
def test_only_a_true_loop_is_stopped(tokens, expected):
    assert loops(tokens) is expected


@pytest.mark.parametrize(("lines", "finish"), [(20, "stop"), (60, "loop")])
def test_a_loop_that_counts_its_turns_is_stopped(model_file, lines, finish):
    text = "".join(f"fact {number}: same\n" for number in range(lines))
    with closing(Model(model_file)) as model:
        assert write_reply(model, b"", f"{text}<|im_end|>").finish == finish
