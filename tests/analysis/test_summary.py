import json
import random
from dataclasses import asdict, replace

import numpy as np
import pytest
from builders import make_choices, make_judges, make_result, make_runs, make_study, make_verdicts
from scipy import stats

from pytest_judge.analysis.summary import Repeat, TaskInfo, Tokens, summarise

PERFECT = "F" * 40, "P" * 40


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
        ("F" * 29, "P" * 29, "trusted", "", None),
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
        ("P" * 15, "F" * 15, "not trusted", "is inverted", None),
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
        "small is the smallest judge here that can be trusted at 90%. It caught 40 of 40 wrong "
        "texts (100%) and accepted 40 of 40 right texts (100%). Smaller, and undecided: tiny."
    )


def test_a_judge_of_unknown_size_is_not_called_the_smallest():
    results = make_verdicts("P" * 9, "P" * 9) + make_verdicts(*PERFECT, model="server")
    assert summary_of(results).conclusion.text.startswith("server can be trusted")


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
        72,
    )
    assert summary_of(results[:10]).conclusion.text.endswith("would rule it out.")


def test_the_best_of_twelve_rows_just_under_the_target_is_rarely_trusted():
    texts, models = 100, [f"judge{number}" for number in range(12)]

    def summary_with(caught):
        marks = dict.fromkeys(models, ("P", "F"))
        marks["judge0"] = "F" * caught + "P" * (texts - caught), "P" * texts
        results = [r for model, own in marks.items() for r in make_verdicts(*own, model=model)]
        return summary_of(results, models)

    # A run is trusted if any row is, and a row by its count alone.
    summaries = {caught: summary_with(caught) for caught in range(90, texts + 1)}
    alone = min(n for n, each in summaries.items() if each.rows[0].trust == "trusted")
    picked = min(n for n, each in summaries.items() if each.conclusion.trust == "trusted")
    best = np.random.default_rng(0).binomial(texts, 0.899, (20_000, 12)).max(axis=1)
    assert np.mean(best >= picked) <= 0.05 < 0.2 < np.mean(best >= alone)


def test_the_items_to_settle_it_pay_for_the_pick_too():
    def conclusion(texts):
        others = [r for n in range(11) for r in make_verdicts("PP", "FF", model=f"judge{n}")]
        return summary_of(make_verdicts("F" * texts, "P" * texts) + others).conclusion

    assert (conclusion(29).trust, conclusion(29).items_to_settle) == ("undecided", 106)
    assert "the best of 12 scores may just be the luckiest" in conclusion(29).text
    assert (conclusion(52).trust, conclusion(53).trust) == ("undecided", "trusted")


def test_the_first_item_of_a_group_belongs_to_it():
    results = [replace(r, group=0 if r.item else None) for r in make_verdicts("F" * 40, "")]
    assert row_of(results).caught_bounds == row_of(make_verdicts("F", "")).caught_bounds


@pytest.mark.parametrize(
    ("wrong_texts", "right_texts", "finding"),
    [
        ("F" * 90, "F" * 10, "trade-off"),
        ("F" * 90, "FF", "trade-off"),
        ("F" * 88 + "PP", "P" + "F" * 9, "trade-off"),
        ("F" * 90, "P" * 10, "better"),
        ("F" * 47 + "P" * 43, "P" * 10, "no clear difference"),
    ],
)
def test_failing_more_texts_beats_nobody_where_most_are_wrong(wrong_texts, right_texts, finding):
    results = make_verdicts("F" * 45 + "P" * 45, "P" * len(right_texts))
    (test,) = summary_of(
        results + make_verdicts(wrong_texts, right_texts, model="small")
    ).comparisons
    assert test.finding == finding


def test_a_constant_judge_does_not_beat_another():
    results = make_verdicts("P" * 90, "F" * 10) + make_verdicts("F" * 90, "F" * 10, model="small")
    assert summary_of(results).comparisons[0].finding == "no clear difference"


def test_two_tasks_are_compared_pair_by_pair_and_judged_apart():
    old = make_verdicts("F" * 25 + "P" * 15, "P" * 40, task="old")
    new = [replace(r, item=99 - r.item) for r in make_verdicts("F" * 40, "P" * 40, task="new")]
    tasks = [TaskInfo(name=name, framings={}) for name in ("old", "new")]
    summary = summary_of(old + new, tasks=tasks)
    (test,) = summary.comparisons
    assert (test.kind, test.task, test.against_task, test.finding) == (
        "task",
        "new",
        "old",
        "better",
    )
    assert (test.items, test.caught_better, test.caught_worse, test.accepted_p) == (80, 15, 0, 1)
    assert [(flip.item, flip.change) for flip in summary.flips] == [
        (item, "fixed") for item in range(60, 75)
    ]
    assert (summary.conclusion.trust, summary.conclusion.standings[0].task) == ("trusted", "new")


def sliced(results, values):
    return [replace(r, slices={"team": value}) for r, value in zip(results, values, strict=True)]


def test_a_clearly_worse_slice_is_flagged():
    results = sliced(make_verdicts("P" * 8 + "F" * 32, "P" * 10), "a" * 10 + "b" * 30 + "ab" * 5)
    a, b = summary_of(results).slices
    assert (a.value, a.caught, a.wrong_texts, a.accepted, a.right_texts) == ("a", 2, 10, 5, 5)
    assert (a.is_worse, b.is_worse) == (True, False)
    exact = stats.fisher_exact([[2, 8], [30, 0]], alternative="less").pvalue
    assert a.caught_p == pytest.approx(4 * exact)


def test_one_bad_reference_does_not_make_a_slice_worse():
    results = sliced(make_verdicts("P" * 20 + "FFFP" * 10, ""), "a" * 20 + "b" * 40)
    results[:20] = [replace(result, reference="one") for result in results[:20]]
    assert not any(each.is_worse for each in summary_of(results).slices)


def test_equal_slices_are_rarely_flagged():
    draw = random.Random(0)
    results = make_verdicts(
        "".join(draw.choices("FFFP", k=100)), "".join(draw.choices("PPPF", k=100))
    )
    runs = (summary_of(sliced(results, draw.choices("abcdefghij", k=200))) for _ in range(100))
    assert sum(any(each.is_worse for each in run.slices) for run in runs) <= 5


def test_new_words_and_length_are_scored_on_the_users_pairs():
    texts = ["The box is green.", "The box is red and very heavy.", "The box is red.", "It is red."]
    results = [
        replace(result, reference="The box is red.", text=text)
        for result, text in zip(make_verdicts("FF", "PP", source="labelled"), texts, strict=True)
    ]
    (found,) = summary_of(results).yardsticks
    assert (found.new_words_auc, found.shortness_auc) == (1, 1)
    assert summary_of(make_verdicts("FF", "PP")).yardsticks == ()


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
