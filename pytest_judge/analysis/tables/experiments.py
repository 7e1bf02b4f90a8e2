"""One model's line in the table of each built-in experiment."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import fsum
from statistics import fmean

from scipy.special import expit

from pytest_judge.analysis.grouping import count_right, distinct_prompts, item_scores
from pytest_judge.analysis.pairing import by_number, paired
from pytest_judge.analysis.scores import Row, scores_of
from pytest_judge.analysis.tables.table import Cells, prefixed
from pytest_judge.analysis.trust import direction
from pytest_judge.questions.framings import NONE_OF_THEM
from pytest_judge.records import Result
from pytest_judge.support.counting import grouped


@dataclass(frozen=True)
class Asked:
    """A summary row, with the results behind it."""

    row: Row
    results: Sequence[Result]
    probes: Sequence[Result]


# One model on one task, by framing. A function judge or a partial run has only some of them.
Framings = Mapping[str, Asked]


def judge_test(framings: Framings) -> Iterator[Cells]:
    if verdict := framings.get("verdict"):
        yield prefixed("verdict", _verdicts(verdict))
        for level, results in _split(verdict.results, "level"):
            yield prefixed(f"verdict_{level}", directions(results))
    if pick := framings.get("pick"):
        prompts = distinct_prompts(pick.results)
        misses = [result for result in prompts if result.outcome != "right"]
        yield prefixed("pick", {**picks(pick.results), **_against_chance(pick.row)})
        yield {
            "pick_consensus_right": pick.row.consensus_right,
            "pick_answered_a": pick.row.letters["A"],
            "pick_a_was_right": pick.row.right_letters["A"],
            "pick_misses_answered_a": sum(result.answer == "A" for result in misses),
        }
        for part, results in [*_split(pick.results, "run"), *_split(pick.results, "level")]:
            yield prefixed(f"pick_{part}", picks(results))
        yield prefixed("pick", _replies(pick.row))
    yield {"seconds": fsum(a.row.seconds_per_item * a.row.items for a in framings.values())}


def framing_test(framings: Framings) -> Iterator[Cells]:
    verdict, choice = framings.get("verdict"), framings.get("choice")
    if verdict:
        yield prefixed("verdict", _verdicts(verdict))
    if not choice:
        return
    prompts = distinct_prompts(choice.results)
    yield prefixed("choice", _verdicts(choice))
    yield {
        "choice_exact": sum(result.answer == result.expected for result in prompts),
        "choice_prompts": len(prompts),
        "choice_tokens_per_reply": fmean(result.generated_tokens for result in prompts),
    }
    if verdict:
        yield sign_test_cells(choice.results, verdict.results)
    for run, results in _split(choice.results, "run"):
        yield prefixed(f"choice_{run}", directions(results))
        if verdict:
            yield prefixed(f"choice_{run}", sign_test_cells(results, verdict.results))


def prompt_format(asked: Asked, verdict: Asked | None) -> Cells:
    unread = Counter(result.reason for result in asked.results if result.answer is None)
    against = verdict.results if verdict and verdict is not asked else []
    return {
        **_verdicts(asked),
        **sign_test_cells(asked.results, against),
        "trust": asked.row.trust,
        "note": asked.row.trust_reason,
        "why_unread": "; ".join(f"{reason} ({count})" for reason, count in unread.most_common(3)),
    }


def shuffle_effect(framings: Framings) -> Iterator[Cells]:
    if not (pick := framings.get("pick")):
        return
    fixed = distinct_prompts(result for result in pick.probes if result.probe == "fixed-order")
    shuffled = distinct_prompts(pick.results)
    orders = {"fixed": fixed, "shuffled": shuffled} if fixed else {"shuffled": shuffled}
    # Items weigh the same in both orders, although two options give fewer distinct prompts.
    shares = {
        order: fmean(item.score for item in item_scores(results).values())
        for order, results in orders.items()
    }
    for order, results in orders.items():
        yield prefixed(order, {**picks(results), "item_share": shares[order]})
    if fixed:
        yield {"points_moved": 100 * (shares["shuffled"] - shares["fixed"])}
        # One run against one: a share of three runs is not paired fairly with a single answer.
        first_run = [result for result in shuffled if result.run == 1]
        yield prefixed("shuffled_run1", sign_test_cells(first_run, fixed))
    for run, results in _split(pick.results, "run"):
        yield prefixed(f"shuffled_{run}", picks(results))
    yield {"habit": pick.row.habit}
    for order, results in orders.items():
        for letter in pick.row.letters:
            yield {
                f"{order}_answered_{letter.lower()}": sum(r.answer == letter for r in results),
                f"{order}_{letter.lower()}_was_right": sum(r.expected == letter for r in results),
            }


def why_probe(framings: Framings) -> Iterator[Cells]:
    if verdict := framings.get("verdict"):
        yield prefixed("t1", {**_fail_odds(verdict), **_verdicts(verdict)})
    if lettered := framings.get("ab-verdict"):
        orders = grouped(distinct_prompts(lettered.results), lambda each: str(each.pass_letter))
        for letter, results in sorted(orders.items()):
            answered_a = sum(result.answer == "A" for result in results)
            cells = {**directions(results), "answered_a": answered_a}
            yield prefixed(f"t2_same_is_{letter.lower()}", cells)
    if contrast := framings.get("contrast"):
        picked = [r.options.get(r.answer or "", "") for r in distinct_prompts(contrast.results)]
        yield prefixed("t3", _verdicts(contrast))
        yield {
            "t3_answered_none": picked.count(NONE_OF_THEM),
            "t3_prompts": len(picked),
        }
        for run, results in _split(contrast.results, "run"):
            yield prefixed(f"t3_{run}", directions(results))


def sign_test_cells(results: Sequence[Result], against: Sequence[Result]) -> Cells:
    test = paired(by_number(item_scores(results), item_scores(against)))
    return {"better": test.better, "worse": test.worse, "p": test.p} if test.items else {}


def _split(results: Sequence[Result], field: str) -> list[tuple[str, list[Result]]]:
    """The results of each run or level, under a name such as "run2". Level 0 is no level."""
    parts = grouped(results, lambda each: int(getattr(each, field)))
    return [(f"{field}{number}", parts[number]) for number in sorted(parts) if number]


def directions(results: Sequence[Result]) -> Cells:
    items = item_scores(results).values()
    caught, accepted = direction(items, "fail"), direction(items, "pass")
    return {
        "right": caught.hits + accepted.hits,
        "caught": caught.hits,
        "wrong_texts": caught.texts,
        "accepted": accepted.hits,
        "right_texts": accepted.texts,
    }


def _verdicts(asked: Asked) -> Cells:
    return {
        "items": asked.row.items,
        **directions(asked.results),
        "said_pass": sum(item.verdict == "pass" for item in item_scores(asked.results).values()),
        **_against_chance(asked.row),
        **_replies(asked.row),
    }


def picks(results: Sequence[Result]) -> Cells:
    prompts = distinct_prompts(results)
    return {"right": count_right(prompts), "of": len(prompts)}


def _against_chance(row: Row) -> Cells:
    return {"chance": row.chance, "chance_p": row.chance_p}


def _replies(row: Row) -> Cells:
    return {
        "unreadable": row.unreadable,
        "cut_off": row.cut_off,
        "format_slips": row.format_slips,
        "seconds_per_item": row.seconds_per_item,
    }


def _fail_odds(verdict: Asked) -> Cells:
    if verdict.row.auc is None:
        return {}
    on_wrong = 1 - fmean(expit(scores_of(verdict.results, "fail")))
    on_right = 1 - fmean(expit(scores_of(verdict.results, "pass")))
    return {
        "p_fail_on_wrong": on_wrong,
        "p_fail_on_right": on_right,
        "ratio": on_wrong / on_right if on_right else None,
        "auc": verdict.row.auc,
    }
