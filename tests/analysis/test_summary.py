import json
import random
from dataclasses import asdict, replace

import pytest
from builders import make_choices, make_judges, make_result, make_runs, make_study, make_verdicts
from scipy import stats

from pytest_judge.analysis.summary import Repeat, Tokens, summarise

PERFECT = "F" * 29, "P" * 29


def summary_of(results, models=("tiny", "small", "large"), partial=None, **options):
    return summarise(results, judges=make_judges(models), partial=partial, **options)


def row_of(results, **options):
    (row,) = summary_of(results, **options).rows
    return row


def test_an_unread_reply_is_neither_caught_nor_accepted():
    row = row_of(make_verdicts("FFP?-", "PF??"))
    assert (row.caught, row.wrong_texts, row.accepted, row.right_texts) == (2, 5, 1, 4)
    assert (row.right, row.of, row.unreadable, row.cut_off) == (3, 9, 3, 1)


@pytest.mark.parametrize(
    ("answers", "caught"),
    [("AAA", 1), ("ACB", 1), ("AA?", 1), ("ABB", 0), ("AB?", 0), ("A?-", 0), ("AB", 0)],
)
def test_a_verdict_needs_most_of_its_runs(answers, caught):
    # The checked text is B, so every other letter rejects it.
    runs = make_runs(0, "A" * len(answers), answers, options=4, label="fail")
    row = row_of(runs)
    assert (row.caught, row.wrong_texts, row.of) == (caught, 1, 1)


@pytest.mark.parametrize(
    ("wrong_texts", "right_texts", "trust", "reason", "to_settle"),
    [
        (*PERFECT, "trusted", "", None),
        ("F" * 28, "P" * 28, "undecided", "too few items", 58),
        ("F" * 12, "P" * 12, "undecided", "too few items", 58),
        ("F" * 10, "P" * 100, "undecided", "too few items", 319),
        ("F" * 9 + "P", "P" * 10, "undecided", "right at the target", None),
        ("", "P" * 40, "undecided", "no wrong texts", None),
        ("F" * 40, "", "undecided", "no right texts", None),
        ("", "F" * 40, "not trusted", "rejects right texts", None),
        ("F" + "P" * 14, "P" * 15, "not trusted", "passes nearly everything", None),
        ("F" * 15, "F" * 15, "not trusted", "fails nearly everything", None),
        ("FP" * 8, "P" * 16, "not trusted", "misses wrong texts", None),
        ("F" * 16, "FP" * 8, "not trusted", "rejects right texts", None),
        ("FP" * 8, "FP" * 8, "not trusted", "errs both ways", None),
        ("?" * 15, "P" * 15, "not trusted", "often gives no verdict", None),
    ],
)
def test_trust(wrong_texts, right_texts, trust, reason, to_settle):
    row = row_of(make_verdicts(wrong_texts, right_texts))
    assert (row.trust, row.trust_reason, row.items_to_settle) == (trust, reason, to_settle)


@pytest.mark.parametrize(
    ("pattern", "trust"), [("F" * 19 + "P", "trusted"), ("FFFFP", "not trusted")]
)
def test_the_items_to_settle_it_do_settle_it(pattern, trust):
    def row(times):
        return row_of(make_verdicts(pattern * times, "P" * len(pattern) * times))

    times = -(-row(1).items_to_settle // (2 * len(pattern)))
    assert (row(times - 1).trust, row(times).trust) == ("undecided", trust)


def test_the_target_moves_the_trust():
    assert row_of(make_verdicts("F" * 12, "P" * 12), target=0.75).trust == "trusted"


def test_items_that_share_a_reference_count_as_fewer():
    results = [
        replace(r, reference=f"ref {r.item // 10}") for r in make_verdicts("F" * 50, "P" * 50)
    ]
    row, five = row_of(results), row_of(make_verdicts("F" * 5, "P" * 5))
    assert (row.caught, row.trust, row.shared_references) == (50, "undecided", True)
    assert (row.caught_bounds, row.chance_p) == (five.caught_bounds, five.chance_p)
    assert row.items_to_settle == 580


def test_a_constant_judge_is_at_chance_on_unbalanced_items():
    row = row_of(make_verdicts("P" * 10, "P" * 90))
    assert row.chance == 0.9
    assert row.chance_p == pytest.approx(stats.binom.sf(89, 100, 0.9))


def test_picks_are_scored_over_distinct_prompts():
    results = make_runs(0, "ABA", "AAA", consensus_right=0.5)
    results += make_runs(1, "BCD", "BC?", options=4, consensus_right=1.0)
    row = row_of(results)
    assert (row.kind, row.caught, row.wrong_texts, row.accepted, row.right_texts) == (
        "pick",
        *[0] * 4,
    )
    assert (row.right, row.of, row.tests, row.consensus_right) == (3, 5, 6, 4.0)
    assert row.letters == {"A": 2, "B": 1, "C": 1, "D": 0}
    assert row.right_letters == {"A": 1, "B": 2, "C": 1, "D": 1}
    assert (row.chance, row.chance_p) == (pytest.approx(0.35), 0.25)


def test_repeating_a_pick_adds_no_evidence():
    def chance_p(right):
        runs = (make_runs(item, right, right, options=4) for item in range(4))
        return row_of([result for results in runs for result in results]).chance_p

    assert chance_p("ABC") == chance_p("A") == 0.25**4


def test_a_letter_habit_scores_half_and_is_named():
    orders = ["ABA", "BAB"] * 4
    results = [
        result
        for item, right in enumerate(orders)
        for result in make_runs(item, right, "AAA", label="pass" if item < 4 else "fail")
    ]
    row = row_of(results)
    assert (row.right, row.of, row.habit) == (4, 8, "A")
    assert row_of(make_choices("FFFF", "PPPP")).habit is None


def test_exercises_have_only_right_of_n():
    exercise = {"framing": "exercise", "label": None, "reference": "", "expected": "7"}
    results = [make_result(item=n, answer=answer, **exercise) for n, answer in enumerate("778")]
    row = row_of(results)
    assert (row.kind, row.right, row.of, row.wrong_texts, row.chance_p) == (
        "exercise",
        2,
        3,
        0,
        None,
    )


def test_auc_ranks_the_odds_of_pass():
    results = [
        replace(result, score=odds)
        for result, odds in zip(make_verdicts("PP", "PP"), [0.5, 0.7, 0.6, 0.8], strict=True)
    ]
    assert row_of(results).auc == 0.75


@pytest.mark.parametrize(
    ("wrong_texts", "matter"),
    [("F" * 7 + "-" * 8, True), ("F" * 7 + "?" * 8, False), ("P" * 14 + "-", False)],
)
def test_cut_offs_matter_when_they_could_change_the_trust(wrong_texts, matter):
    summary = summary_of(make_verdicts(wrong_texts, "P" * 15))
    assert summary.rows[0].cut_offs_matter == matter
    assert ("Cut-off replies could change that" in summary.conclusion.text) == matter


def test_cut_offs_matter_when_they_could_lift_picks_over_chance():
    results = [result for item in range(8) for result in make_runs(item, "ABA", "---")]
    assert row_of(results).cut_offs_matter


def test_rows_are_ordered_and_sources_kept_apart():
    places = [
        ("small", "data", "verdict", "labelled"),
        ("small", "data", "verdict", "mutated"),
        ("small", "framing", "verdict", "generated"),
        ("small", "framing", "contrast", "generated"),
        ("small", "a-task", "verdict", "generated"),
        ("small+think", "data", "verdict", "labelled"),
        ("large", "data", "verdict", "labelled"),
    ]
    results = [make_result(model=m, task=t, framing=f, source=s) for m, t, f, s in places]
    rows = summary_of(results[::-1]).rows
    assert [(row.model, row.task, row.framing, row.source) for row in rows] == places


def test_a_shared_reply_is_paid_for_once():
    cost = {"prompt_tokens": 100, "computed_tokens": 30, "generated_tokens": 2, "seconds": 1.5}
    results = make_runs(0, "ABA", "ABA", label="pass", **cost)
    results.append(replace(results[0], task="why", id="again"))
    results.append(make_result(stored=True, **cost))
    results.append(make_result(probe="asked-alone", **cost))
    summary = summary_of(results)
    assert summary.tokens == Tokens(prompt=400, computed=90, generated=6)
    assert [row.seconds_per_item for row in summary.rows] == [1.5, 3.0, 1.5]


def test_probes_feed_the_repeats_and_no_row():
    first = make_verdicts("FFP", "P", probabilities={"PASS": 0.5})
    again = make_verdicts("FPF", "P", probe="asked-alone", probabilities={"PASS": 0.75})
    again[1] = replace(again[1], near_tie=True)
    again[3] = replace(again[3], reply="PASS.")
    summary = summary_of(first + again)
    assert summary.rows == summary_of(first).rows
    assert summary.repeats == (
        Repeat(
            model="tiny",
            task="framing",
            framing="verdict",
            source="generated",
            prompts=4,
            changed_answers=2,
            changed_replies=3,
            near_ties=1,
            changed_near_ties=1,
            largest_shift=0.25,
        ),
    )


def test_framings_are_compared_item_by_item():
    results = make_verdicts("F" + "P" * 14, "P" * 15) + make_choices("F" * 15, "P" * 14 + "F")
    (test,) = summary_of(results).comparisons
    assert (test.kind, test.framing, test.against_framing) == ("framing", "choice", "verdict")
    assert (test.items, test.better, test.worse, test.p) == (30, 14, 1, pytest.approx(1 / 1024))
    assert not test.cut_offs_matter


def test_a_reference_has_one_vote_in_the_sign_test():
    results = make_verdicts("P" * 12, "") + make_choices("F" * 12, "")
    (test,) = summary_of([replace(r, reference=str(r.item // 4)) for r in results]).comparisons
    assert (test.better, test.references_better, test.p) == (12, 3, 0.25)


def test_cut_offs_could_change_a_comparison():
    (test,) = summary_of(make_verdicts("-" * 8, "") + make_choices("F" * 8, "")).comparisons
    assert test.p < 0.05
    assert test.cut_offs_matter


def test_models_are_compared_with_a_correction_and_thinking_apart():
    marks = {"tiny": "P" * 8, "small": "F" * 6 + "PP", "small+think": "F" * 8}
    results = [r for model, own in marks.items() for r in make_verdicts(own, "P", model=model)]
    assert [
        (each.kind, each.model, each.against_model, each.better, each.p, each.corrected_p)
        for each in summary_of(results).comparisons
    ] == [
        ("model", "small", "tiny", 6, pytest.approx(1 / 32), pytest.approx(1 / 32)),
        ("model", "small+think", "tiny", 8, pytest.approx(1 / 128), pytest.approx(1 / 64)),
        ("thinking", "small+think", "small", 2, 0.5, 0.5),
    ]


def test_exercises_do_not_share_their_empty_reference():
    exercise = {"framing": "exercise", "label": None, "reference": "", "expected": "7"}
    results = [
        make_result(model=model, item=item, answer=answer, **exercise)
        for model, answer in [("tiny", "8"), ("small", "7")]
        for item in range(6)
    ]
    assert summary_of(results).comparisons[0].p == pytest.approx(1 / 32)


def test_the_smallest_trusted_model_is_named():
    results = make_verdicts("F" * 9, "P" * 9)
    results += make_verdicts(*PERFECT, model="large") + make_verdicts(*PERFECT, model="small")
    assert summary_of(results).conclusion.text == (
        "small is the smallest model here whose PASS can be trusted at 90%, asked as verdict "
        "(measured on framing). Smaller, and undecided: tiny."
    )


def test_a_judge_of_unknown_size_is_not_called_the_smallest():
    results = make_verdicts("P" * 9, "P" * 9) + make_verdicts(*PERFECT, model="server")
    assert summary_of(results).conclusion.text.startswith("The PASS of server can be trusted")


def test_choice_cannot_earn_trust_for_the_model():
    summary = summary_of(make_verdicts("P" * 29, "P" * 29) + make_choices(*PERFECT))
    assert [row.trust for row in summary.rows] == ["not trusted", "trusted"]
    assert summary.conclusion.trust == "not trusted"


def test_one_task_that_rejects_a_judge_outweighs_another():
    results = make_verdicts(*PERFECT) + make_verdicts("P" * 9, "P" * 9, task="persuasion")
    assert summary_of(results).conclusion.trust == "not trusted"


def test_an_undecided_run_names_the_judge_that_is_on_course():
    results = make_verdicts("FFFFP", "P" * 5) + make_verdicts("F" * 5, "P" * 5, model="small")
    conclusion = summary_of(results).conclusion
    assert (conclusion.trust, conclusion.model, conclusion.items_to_settle) == (
        "undecided",
        "small",
        58,
    )
    assert summary_of(results[:10]).conclusion.text.endswith("would rule it out.")


def test_a_partial_run_trusts_nothing():
    summary = summary_of(make_verdicts(*PERFECT), partial="-k left tests out")
    assert (summary.partial, summary.partial_reason) == (True, "-k left tests out")
    assert (summary.rows[0].trust, summary.conclusion.trust) == ("undecided", "undecided")


def test_the_summary_is_json_and_ignores_the_order_of_results():
    results = make_study(["tiny", "small", "small+think"], items=6)
    shuffled = random.Random(0).sample(results, len(results))
    first, second = (
        json.dumps(asdict(summary_of(each)), allow_nan=False) for each in (results, shuffled)
    )
    assert first == second


def test_a_loop_is_not_blamed_on_the_token_limit():
    def matters(finish):
        results = [make_result(item=n, answer=None, finish=finish) for n in range(30)]
        return summarise(results, judges={}, partial=None).rows[0].cut_offs_matter

    assert (matters("length"), matters("loop")) == (True, False)
