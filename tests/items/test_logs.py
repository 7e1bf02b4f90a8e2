"""Logs and exports, in the shapes that their tools write."""

import csv
import io
import itertools
import json
import tracemalloc

import pytest

from pytest_judge.errors import JudgeError
from pytest_judge.items.pairs import json_files, rows
from pytest_judge.items.pairs.columns import PairRow
from pytest_judge.items.pairs.logs import open_log

PASSAGES = ["It's red.", 'It says "hi".']
REFERENCE = 'It\'s red.\n\nIt says "hi".'
DOCUMENTS = [{"page_content": each, "metadata": {"score": 0.5}} for each in PASSAGES]
ANSWERS = {"Red.": True, "Blue.": False}


def as_csv(records):
    text = io.StringIO()
    writer = csv.DictWriter(text, records[0])
    writer.writeheader()
    writer.writerows(records)
    return text.getvalue()


@pytest.mark.parametrize(
    "reference",
    [
        PASSAGES,
        DOCUMENTS,
        [{"text": PASSAGES[0]}, None, {"content": PASSAGES[1]}],
        [{"lc": 1, "kwargs": each} for each in DOCUMENTS],
        json.dumps(PASSAGES),
        repr(PASSAGES),
        repr(DOCUMENTS),
        "[{!r}\n {!r}]".format(*PASSAGES),  # numpy
    ],
)
def test_a_list_of_passages_is_one_reference(load, reference):
    pairs = load([{"reference": reference, "text": "Blue.", "label": "fail"}])
    assert pairs.items[0].reference == REFERENCE


@pytest.mark.parametrize(
    ("reference", "text"),
    [("[1, 2]", "one, two"), ("[see above]", "b"), ('["a", "b"]', '["a"]'), ('{"text": "a"}', "b")],
)
def test_text_that_only_looks_like_passages_is_kept(load, reference, text):
    pairs = load([{"reference": reference, "text": text, "label": "fail"}])
    assert pairs.items[0].reference == reference


def ragas(text, is_right):
    return {
        "user_input": "Colour?",
        "retrieved_contexts": PASSAGES,
        "response": text,
        "faithfulness": 0.25 + is_right / 2,
    }


def deepeval(text, is_right):
    metrics = [{"name": "Faithfulness", "success": is_right}]
    return {
        "input": "Colour?",
        "actualOutput": text,
        "retrievalContext": PASSAGES,
        "metricsData": metrics,
    }


def langsmith(text, is_right):
    return {
        "inputs": {"messages": [{"content": "Be brief."}, {"content": "Colour?"}]},
        "outputs": {"answer": text, "docs": DOCUMENTS},
        "feedback.correct": is_right,
    }


def label_studio(text, is_right):
    result = [{"type": "choices", "value": {"choices": ["Good" if is_right else "Bad"]}}]
    annotations = [] if text is None else [{"result": result}] * 2
    return {
        "data": {"q": "Colour?", "source": PASSAGES, "answer": text},
        "annotations": annotations,
    }


def records(shape):
    return list(itertools.starmap(shape, ANSWERS.items()))


def by_column(shape):
    return {name: [each[name] for each in records(shape)] for name in records(shape)[0]}


RAGAS = (
    "reference=retrieved_contexts,text=response,question=user_input,label=faithfulness,cutoff=0.5"
)
DEEPEVAL = "reference=retrievalContext,text=actualOutput,question=input,label=metricsData.0.success"
LANGSMITH = (
    "reference=outputs.docs,text=outputs.answer,question=inputs.messages.-1.content,"
    "label=feedback.correct"
)
LABEL_STUDIO = (
    "reference=data.source,text=data.answer,question=data.q,"
    "label=annotations.result.value.choices,pass=Good,fail=Bad"
)
TEST_RUN = {"testRunData": {"testCases": records(deepeval), "metricsScores": [{"metric": "x"}] * 3}}
EXPORTS = {
    "ragas jsonl": (records(ragas), "jsonl", RAGAS),
    "ragas csv": (as_csv(records(ragas)), "csv", RAGAS),
    "ragas columns": (json.dumps(by_column(ragas)), "json", RAGAS),
    "deepeval": (json.dumps(TEST_RUN), "json", DEEPEVAL),
    "langsmith jsonl": (records(langsmith), "jsonl", LANGSMITH),
    "langsmith csv": (as_csv(records(langsmith)), "csv", LANGSMITH),
    "label studio": (
        json.dumps([*records(label_studio), label_studio(None, False)]),
        "json",
        LABEL_STUDIO,
    ),
}


@pytest.mark.parametrize("export", EXPORTS)
def test_exports(load, export):
    content, suffix, option = EXPORTS[export]
    items = load(content, option, suffix=suffix).items
    assert [(item.reference, item.question, item.text, item.label) for item in items] == [
        (REFERENCE, "Colour?", "Red.", "pass"),
        (REFERENCE, "Colour?", "Blue.", "fail"),
    ]


def test_annotators_who_disagree_give_no_label_unasked(load):
    task = label_studio("Red.", True)
    task["annotations"][1] = label_studio("Red.", False)["annotations"][0]
    with pytest.raises(JudgeError, match=r"unknown label 'bad \+ good'"):
        load([task], LABEL_STUDIO)


def test_a_missing_field_is_answered_with_the_nested_names(load):
    with pytest.raises(JudgeError, match=r"no column 'outputs\.answr'.*'outputs\.answer'"):
        load(records(langsmith), "reference=outputs.docs,text=outputs.answr")


LOG = "id,question,reference,text,label,shop\nq1,Red?,a,Yes.,1,north\nq2,Blue?,a,Yes.,0,"


def test_questions_ids_and_slices(load):
    items = load(LOG, "by=shop,by=question").items
    assert [(item.row_id, item.question, item.slices) for item in items] == [
        ("q1", "Red?", {"shop": "north", "question": "Red?"}),
        ("q2", "Blue?", {"shop": "", "question": "Blue?"}),
    ]


def test_a_question_column_can_be_ignored_or_given_another_role(load):
    with pytest.raises(JudgeError, match="both pass and fail"):
        load(LOG, "question=")
    assert [item.question for item in load(LOG, "reference=question").items] == ["", ""]


def test_a_book_chapter_is_within_the_limits(load):
    source = " ".join(f"word{n}" for n in range(50_000))
    assert load(f"reference,text,label\n{source},b,fail").items[0].reference == source


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl"])
def test_a_log_streams_past_the_limits_in_little_memory(tmp_path, monkeypatch, suffix):
    monkeypatch.setattr(rows, "MAX_ROWS", 10)
    monkeypatch.setattr(json_files, "_PIECE", 10_000)
    source, count = "long " * 200, 6000
    lines = {
        "csv": ["reference,text,score", *[f"{source},,0.5"] * count],
        "tsv": ["reference\ttext\tscore", *[f"{source}\t\t0.5"] * count],
        "jsonl": ["", *[json.dumps({"reference": source, "text": "", "score": 0.5})] * count],
    }
    path = tmp_path / f"log.{suffix}"
    path.write_text("\n".join(lines[suffix]))
    tracemalloc.start()
    try:
        for number, pair in enumerate(open_log(path, {}).rows, 2):
            assert pair == PairRow(number, source, "")
        assert tracemalloc.get_traced_memory()[1] < path.stat().st_size / 2
    finally:
        tracemalloc.stop()
    assert number == count + 1


@pytest.mark.parametrize("piece", [1, 7, 50])
def test_json_values_may_span_the_pieces_that_are_read(load, monkeypatch, piece):
    monkeypatch.setattr(json_files, "_PIECE", piece)
    content = "\n".join(
        json.dumps({"reference": "a", "text": text, "label": 0}, indent=1) for text in "bcd"
    )
    assert [item.number for item in load(content, suffix="json").items] == [1, 6, 11]
    with pytest.raises(JudgeError, match="line 17, column 1: not valid"):
        load(content + "\n{\n,", suffix="json")
