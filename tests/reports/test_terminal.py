import random
import shlex
from dataclasses import replace

import pytest
from builders import make_choices, make_judges, make_result, make_runs, make_study, make_verdicts

from pytest_judge.analysis.summary import summarise
from pytest_judge.records import JudgeInfo
from pytest_judge.reports.terminal import summary_lines


def summary_of(results, models=("tiny", "small"), partial=None, **options):
    return summarise(results, judges=make_judges(models), partial=partial, **options)


def text_of(results, **options):
    """With the wrapping undone."""
    return " ".join(" ".join(summary_lines(summary_of(results, **options))).split())


def test_the_framing_task():
    cost = {"prompt_tokens": 100, "computed_tokens": 40, "generated_tokens": 2}
    results = make_verdicts("F" + "P" * 14, "P" * 15, seconds=0.4, **cost)
    results += make_choices("F" * 15, "P" * 14 + "F", seconds=1.45, **cost)
    summary = summary_of(results, notes=["rounded up to 30 items"])
    assert summary_lines(replace(summary, date="2027-01-05")) == [
        "tiny cannot be trusted at 90%. It caught 1 of 15 wrong texts (7%) and accepted 15 of 15 "
        "right texts",
        "  (100%).",
        "Try a larger model, a classifier or a prompt with your own examples (--judge-list shows "
        "the judges),",
        "  or lower --judge-target.",
        "Measured on 2027-01-05, with generated items.",
        "",
        "tiny, framing: 30 items, 3 runs",
        "  asked as    wrong texts caught   right texts accepted  s/item  trust at 90%",
        "  verdict   1/15   7% (0-28%)     15/15 100% (82-100%)     0.40  not trusted:",
        "passes nearly everything".rjust(100),
        "  choice * 15/15 100% (82-100%)   14/15  93% (72-99.6%)     2.9  undecided: too few items",
        "  choice against verdict: better on 14 items, worse on 1, sign test p = 0.001",
        "  against chance (50%): verdict 16/30 right, p = 0.43; choice 29/30 right, p < 0.0001",
        "  items that would settle it, at these shares: 470 for choice",
        "  (asked as: the framing, or how the question is put; a verdict is a plain PASS or FAIL)",
        "  (sign test: counts the items that only one side got right; p is how often luck alone "
        "would split",
        "    them so unevenly)",
        "",
        "* needs a known-correct rewording, so it measures the model but cannot check real output",
        "the bounds in brackets (95% each) and the tests against chance are one-sided",
        "the tests between two rows are two-sided",
        "note: rounded up to 30 items",
        "tokens: 9,000 in the prompts; this run computed 3,600 and generated 180",
    ]


def test_picks_with_a_letter_habit():
    results = [r for item in range(6) for r in make_runs(item, "ABA", "AAA", consensus_right=0.5)]
    text = text_of(results)
    assert "pick: 6/12 right (50%); chance 50%, p = 1.00; consensus solver 50%" in text
    assert "pick: favours A (its answer to 12 of 12 prompts, the right one in 6)" in text


def test_an_exercise_has_no_columns_and_no_next_step():
    results = [make_result(task="dates", framing="exercise", label=None, expected="7")]
    assert summary_lines(summary_of(results))[3:] == [
        "tiny, dates: 1 item",
        "  exercise: 1/1 right (100%); <0.001 s/item",
    ]


def test_a_bound_under_the_target_is_not_rounded_up_to_it():
    assert "28/28 100% (89.8-100%)" in text_of(make_verdicts("F" * 28, "P" * 28))


def test_nearly_all_is_not_shown_as_all():
    text = text_of(make_verdicts("F" * 1996 + "PPPP", "P" * 2000))
    assert "1996/2000 99.8% (99.5-99.9%) 2000/2000 100% (99.8-100%)" in text


def test_an_inverted_score_is_called_so_and_its_term_explained_once():
    results = make_verdicts("P" * 20, "F" * 20) + make_verdicts("P" * 20, "F" * 20, model="small")
    text = text_of([replace(result, score=-result.item) for result in results])
    assert "AUC 0.00 for its odds of PASS, which is inverted" in text
    assert "tiny takes wrong texts for right ones" in text
    assert text.count("(AUC: how often") == 1


def test_the_answer_is_followed_by_a_line_for_each_judge():
    results = make_verdicts("P" * 40, "P" * 40) + make_verdicts("F" * 40, "P" * 40, model="small")
    assert summary_lines(summary_of(results))[2:5] == [
        "To use small as a checker, certify it. The command is at the end.",
        "  small: trusted (caught 100%, accepted 100%)",
        "  tiny: not trusted, passes nearly everything (caught 0%, accepted 100%)",
    ]


def test_cut_offs_slips_and_near_ties():
    results = make_verdicts("F" * 6 + "?" + "-" * 8, "P" * 15)
    results[0] = replace(results[0], format_slip=True, near_tie=True)
    text = text_of(results)
    assert (
        "verdict: of 30 replies, 1 unreadable, 8 cut off, 1 not in the form asked for; "
        "cut-offs could change the conclusion"
    ) in text
    assert "raise --judge-max-tokens" in text
    assert "near-ties, which another batch may answer differently: 1 of 30 tests" in text


def test_scored_shows_its_auc_and_calls_no_answer_unsure():
    odds = {"answers": ("PASS", "FAIL"), "probabilities": {"PASS": 0.5, "FAIL": 0.5}}
    text = text_of(make_verdicts("F?", "P?", framing="scored", band=(-1, 1), **odds))
    assert "scored: AUC 0.50 for its odds of PASS; of 4 replies, 2 UNSURE" in text


def test_thinking_and_its_cost():
    results = make_verdicts("P" * 6, "P")
    results += make_verdicts("F" * 6, "P", model="tiny+think", thinking_tokens=300)
    text = text_of(results)
    assert "thinking on against off: better on 6 items, worse on 0, sign test p = 0.031" in text
    assert "verdict: 300 thinking tokens an item" in text
    assert "next: pytest --judge-model tiny --judge-think on --judge-task framing" in text


def test_one_lucky_row_does_not_make_a_judge_the_best():
    results = make_verdicts("FFFP", "PPPF", task="one") + make_verdicts("????", "????", task="two")
    for task in ("one", "two"):
        results += make_verdicts("FFPP", "PPPF", task=task, model="small")
    assert "small did best" in text_of(results)


def test_answers_that_changed_when_asked_again():
    again = make_verdicts("FP", "PP", probe="asked-alone", near_tie=True)
    text = text_of(make_verdicts("FF", "PP") + again)
    assert "asked again, alone: 1 of 4 answers changed (1 on a near-tie)" in text


@pytest.mark.parametrize(
    ("model", "marks", "line"),
    [
        (
            "literal",
            "F" * 8,
            "literal, which uses no model, beats tiny in framing/verdict (8 items",
        ),
        ("literal", "FF" + "P" * 6, "no model is clearly better than another (1 sign test)"),
        (
            "small",
            "F" * 8,
            "small beats tiny in framing/verdict (8 items to 0, sign test, corrected p = 0.008)",
        ),
    ],
)
def test_models_against_each_other(model, marks, line):
    results = make_verdicts("P" * 8, "P") + make_verdicts(marks, "P", model=model)
    assert line in text_of(results, models=["tiny", model])
    assert line in text_of(results, models=[model, "tiny"])


def test_a_partial_run_says_so_first():
    assert summary_lines(summary_of([], partial="interrupted")) == [
        "Undecided: a partial run earns no trust and satisfies no gate (interrupted)."
    ]


def test_own_pairs_show_their_source():
    text = text_of(make_verdicts("F", "P", task="data", source="mutated"))
    assert "tiny, data (mutated): 2 items" in text


@pytest.mark.parametrize(
    "spec", ["m.gguf", "/my models/" + "x" * 200 + ".gguf", "'" * 90 + ".gguf"]
)
def test_the_next_command_can_be_pasted(spec):
    judges = {"tiny": JudgeInfo("tiny", "fake", None, settings={"spec": spec})}
    lines = summary_lines(summarise(make_verdicts("F" * 29, "P" * 29), judges=judges, partial=None))
    command = "\n".join(lines).partition("next: ")[2].replace("\\\n", "")
    assert shlex.split(command) == ["pytest", f"--judge-model={spec}", "--judge-certify", "0.9"]
    assert max(map(len, lines)) <= 100


def test_long_names_and_large_counts_fit():
    models = ["a" * 120, "b" * 70]
    summary = summary_of(make_study(models, items=6), models=models, notes=["n" * 300])
    large = dict.fromkeys(["caught", "wrong_texts", "accepted", "right_texts"], 50_000)
    bounds = dict.fromkeys(["caught_bounds", "accepted_bounds"], (0.8999, 1.0))
    rows = [replace(row, seconds_per_item=12345.6, **large, **bounds) for row in summary.rows]
    lines = summary_lines(replace(summary, rows=tuple(rows)))
    assert max(map(len, lines)) <= 100
    assert "50000/50000 100% (89.9-100%)" in "".join(lines)


def test_the_whole_study_stays_short():
    models = ["tiny", "small", "medium", "large"]
    lines = summary_lines(summary_of(make_study(models), models=models))
    assert max(map(len, lines)) <= 100
    assert len(lines) < 45 * len(models)
    assert sum(line.startswith("  asked as") for line in lines) == len(models)
    assert sum(line.startswith("* needs") for line in lines) == 1


@pytest.mark.parametrize("count", [1, 10, 100])
def test_any_part_of_a_run_can_be_shown(count):
    part = random.Random(0).sample(make_study(["tiny", "tiny+think", "small"], items=6), count)
    lines = summary_lines(summary_of(part, partial="interrupted"))
    titles = {f"{result.model}, {result.task}" for result in part if not result.probe}
    assert titles <= {line.partition(":")[0] for line in lines}
