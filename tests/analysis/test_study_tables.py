import random
from dataclasses import replace

import pytest
from builders import make_choices, make_judges, make_runs, make_study, make_verdicts

from pytest_judge.analysis.summary import summarise
from pytest_judge.analysis.tables.study import tables
from pytest_judge.graders.scores import log_odds
from pytest_judge.questions.framings import NONE_OF_THEM

MODELS = ["tiny", "small", "large"]
STUDY = make_study([*MODELS, "large+think"], items=6)


def tables_of(results):
    return tables(results, summarise(results, judges=make_judges(MODELS), partial=None))


def columns(results, name, wanted):
    """The named columns of a table, row by row."""
    table = tables_of(results)[name]
    places = [table.columns.index(column) for column in wanted.split()]
    return [tuple(row[place] for place in places) for row in table.rows]


def test_the_whole_study_has_every_table():
    assert list(tables_of(STUDY)) == [
        "scores.csv",
        "judge-test.csv",
        "framing-test.csv",
        "shuffle-effect.csv",
        "why-probe.csv",
        "judge-prompt-formats.csv",
        "voting-simulation.csv",
        "voting-pairs.csv",
        "thinking.csv",
        "repeatability.csv",
        "comparisons.csv",
    ]


def test_only_the_tasks_that_ran_have_tables():
    assert list(tables_of(make_verdicts("F", "P"))) == ["scores.csv", "framing-test.csv"]
    assert tables_of([]) == {}


@pytest.mark.parametrize("share", [1, 0.5, 0.1, 0.02])
def test_any_part_of_a_run_gives_plain_keyed_tables_in_any_order(share):
    part = random.Random(0).sample(STUDY, int(share * len(STUDY)))
    found = tables_of(part)
    assert found == tables_of(part[::-1])
    for table in found.values():
        assert len({row[: table.key_columns] for row in table.rows}) == len(table.rows)
        kinds = {type(cell) for row in table.rows for cell in row}
        assert kinds <= {str, int, float, bool, type(None)}


def test_scores():
    wanted = "model framing caught wrong_texts caught_lower caught_upper letters"
    assert columns(make_choices("F" * 12, "P"), "scores.csv", wanted) == [
        ("tiny", "choice", 12, 12, 0.7791, 1.0, "A:13 B:13")
    ]


def test_judge_test_leaves_a_function_judges_picks_empty():
    own = {"task": "judgment", "seconds": 1.0}
    verdicts = [replace(r, level=r.item % 2 + 1) for r in make_verdicts("FP", "PP", **own)]
    picks = make_runs(0, "ABA", "AAA", level=1, **own)
    picks += make_runs(1, "BCD", "BAB", options=4, level=2, **own)
    results = verdicts + picks + [replace(result, model="small") for result in verdicts]
    wanted = "model verdict_right verdict_level1_caught verdict_level2_caught seconds"
    assert columns(results, "judge-test.csv", wanted) == [
        ("tiny", 3, 1, 0, 9.0),
        ("small", 3, 1, 0, 4.0),
    ]
    wanted = (
        "pick_right pick_of pick_answered_a pick_a_was_right pick_misses_answered_a "
        "pick_run1_right pick_run2_right pick_run3_right pick_level2_right pick_level2_of"
    )
    assert columns(results, "judge-test.csv", wanted) == [
        (2, 5, 3, 1, 2, 2, 0, 1, 1, 3),
        (None,) * 10,
    ]


def test_framing_test_by_run_and_by_majority():
    results = make_verdicts("P", "P") + make_runs(0, "AAA", "ACB", options=4, label="fail")
    results += make_runs(1, "ABA", "AAA", label="pass")
    wanted = (
        "verdict_right choice_right choice_caught choice_exact choice_prompts better worse "
        "choice_run1_right choice_run2_right choice_run3_right choice_run2_better choice_run2_worse"
    )
    assert columns(results, "framing-test.csv", wanted) == [(1, 2, 1, 2, 5, 1, 0, 2, 1, 1, 1, 1)]


def test_prompt_formats_explain_numbers_that_mislead():
    results = make_verdicts("P" * 4, "P" * 4, task="formats")
    results += make_verdicts("F" * 4, "F" * 4, task="formats", framing="which-fact")
    results += make_verdicts("??--", "???P", task="formats", framing="fact-by-fact", reason="none")
    wanted = "framing caught accepted said_pass unreadable cut_off better worse note why_unread"
    assert columns(results, "judge-prompt-formats.csv", wanted) == [
        ("verdict", 0, 4, 8, 0, 0, None, None, "passes nearly everything", ""),
        ("which-fact", 4, 0, 0, 0, 0, 4, 4, "fails nearly everything", ""),
        ("fact-by-fact", 0, 1, 1, 5, 2, 0, 3, "often gives no verdict", "none (7)"),
    ]


def test_shuffle_effect():
    results = []
    for item in range(4):
        results += make_runs(item, "BAB", "AAA", task="shuffle")
        results += make_runs(item, "A", "A", task="shuffle", probe="fixed-order")
    wanted = (
        "fixed_right fixed_of shuffled_right shuffled_of points_moved shuffled_run1_worse habit "
        "fixed_a_was_right shuffled_answered_a shuffled_a_was_right"
    )
    assert columns(results, "shuffle-effect.csv", wanted) == [(4, 4, 4, 8, -50.0, 4, "A", 4, 8, 4)]


def test_why_probe():
    results = [
        replace(result, score=log_odds(1 - odds, odds))
        for result, odds in zip(make_verdicts("P", "P", task="why"), [0.2, 0.05], strict=True)
    ]
    for item, (label, right) in enumerate([("fail", "ABA"), ("pass", "ABA")]):
        results += make_runs(item, right, "AAA", label=label, task="why", framing="ab-verdict")
    contrast = {"label": "pass", "task": "why", "framing": "contrast"}
    results += make_runs(1, "AA", "AB", options=4, **contrast)
    results[-1] = replace(results[-1], options={**results[-1].options, "B": NONE_OF_THEM})
    wanted = (
        "t1_p_fail_on_wrong t1_p_fail_on_right t1_ratio t1_auc t1_said_pass "
        "t2_same_is_a_caught t2_same_is_a_accepted t2_same_is_a_answered_a "
        "t2_same_is_b_caught t2_same_is_b_accepted "
        "t3_accepted t3_run1_accepted t3_run2_accepted t3_answered_none"
    )
    assert columns(results, "why-probe.csv", wanted) == [
        (0.2, 0.05, 4.0, 1.0, 2, 0, 1, 2, 1, 0, 0, 1, 0, 1)
    ]


def test_voting():
    marks = {"tiny": ("PPP", "PP"), "small": ("FP?", "PF"), "large": ("FFF", "PP")}
    results = [r for model, own in marks.items() for r in make_verdicts(*own, model=model)]
    wanted = "k n caught let_through accepted sent_on sent_on_share best_voter best_voter_right"
    assert columns(results, "voting-simulation.csv", wanted) == [
        (1, 3, 0, 3, 2, 0, 0.0, "large", 5),
        (2, 3, 1, 1, 2, 2, 0.4, "large", 5),
        (3, 3, 3, 0, 1, 4, 0.8, "large", 5),
    ]
    wanted = "model other_model both_wrong both_wrong_share share_if_independent"
    assert columns(results, "voting-pairs.csv", wanted) == [
        ("tiny", "small", 2, 0.4, 0.36),
        ("tiny", "large", 0, 0.0, 0.0),
        ("small", "large", 0, 0.0, 0.0),
    ]
    assert "voting-simulation.csv" not in tables_of(results[:10])


def test_thinking_by_level():
    off = make_verdicts("PP", "PP", seconds=1.0)
    on = make_verdicts("F-", "PP", model="tiny+think")
    results = [replace(r, level=r.item % 2 + 1) for r in off + on]
    results[4:] = [replace(r, thinking_tokens=100 * r.level, seconds=r.level) for r in results[4:]]
    wanted = (
        "model level on_caught off_caught on_cut_off on_thinking_tokens_per_item "
        "on_seconds_per_item off_seconds_per_item better worse"
    )
    assert columns(results, "thinking.csv", wanted) == [
        ("tiny", "all", 1, 0, 1, 150.0, 1.5, 1.0, 1, 0),
        ("tiny", "1", 1, 0, 0, 100.0, 1.0, 1.0, 1, 0),
        ("tiny", "2", 0, 0, 1, 200.0, 2.0, 1.0, 0, 0),
    ]
    assert "off_caught" not in tables_of(results[4:])["thinking.csv"].columns


def test_repeatability_counts_distinct_prompts():
    results = make_choices("F", "P") + make_choices("P", "P", probe="asked-alone")
    wanted = "framing prompts changed_answers"
    assert columns(results, "repeatability.csv", wanted) == [("choice", 4, 2)]
