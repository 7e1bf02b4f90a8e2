"""Panels of judges, simulated from the verdicts that each gave alone."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from pytest_judge.analysis.grouping import ItemScore, RowKey, item_scores
from pytest_judge.analysis.tables.table import Cells, Table, table
from pytest_judge.records import Result
from pytest_judge.support.counting import grouped
from pytest_judge.voting import VOTES, by_count

_FEWEST_VOTERS = 3
_FRAMINGS = ("verdict", "choice")


@dataclass(frozen=True)
class _Panel:
    place: Cells
    voters: Mapping[str, Sequence[ItemScore]]  # the items that all were asked, in one order


def voting_tables(rows: Mapping[RowKey, Sequence[Result]]) -> dict[str, Table]:
    panels = list(_panels(rows))
    votes = [cells for panel in panels for cells in _votes(panel)]
    pairs = [cells for panel in panels for cells in _wrong_together(panel)]
    return {
        "voting-simulation.csv": table("Accept when k of n say PASS", votes, key_columns=4),
        "voting-pairs.csv": table("Pairs of judges wrong together", pairs, key_columns=5),
    }


def _panels(rows: Mapping[RowKey, Sequence[Result]]) -> Iterator[_Panel]:
    voting = [key for key in rows if key.framing in _FRAMINGS]
    for place, keys in grouped(voting, lambda key: key._replace(model="")).items():
        if len(keys) < _FEWEST_VOTERS:
            continue
        scores = {key.model: item_scores(rows[key]) for key in keys}
        if shared := sorted(set.intersection(*map(set, scores.values()))):
            yield _Panel(
                {"task": place.task, "framing": place.framing, "source": place.source},
                {model: [items[number] for number in shared] for model, items in scores.items()},
            )


def _votes(panel: _Panel) -> Iterator[Cells]:
    n = len(panel.voters)
    cast = [[VOTES[item.verdict] for item in items] for items in panel.voters.values()]
    is_right = np.array([item.label == "pass" for item in next(iter(panel.voters.values()))])
    alone = {model: sum(item.score == 1 for item in items) for model, items in panel.voters.items()}
    best = max(alone, key=alone.__getitem__)
    for k in range(1, n + 1):
        # A missing vote catches nothing: the FAILs alone must put k out of reach.
        votes = by_count(cast, to_pass=k, to_fail=n - k + 1)
        on_wrong, on_right = votes[~is_right].tolist(), votes[is_right].tolist()
        caught, let_through, accepted = on_wrong.count(-1), on_wrong.count(1), on_right.count(1)
        sent_on = len(votes) - accepted - let_through
        yield {
            **panel.place,
            "k": k,
            "n": n,
            "caught": caught,
            "let_through": let_through,
            "wrong_texts": len(on_wrong),
            "accepted": accepted,
            "right_texts": len(on_right),
            "right": caught + accepted,
            "sent_on": sent_on,
            "sent_on_share": sent_on / len(votes),
            "best_voter": best,
            "best_voter_right": alone[best],
            "voters": " ".join(panel.voters),
        }


def _wrong_together(panel: _Panel) -> Iterator[Cells]:
    wrong = {model: [item.score < 1 for item in items] for model, items in panel.voters.items()}
    for (model, own), (other, others) in combinations(wrong.items(), 2):
        both = sum(one and another for one, another in zip(own, others, strict=True))
        yield {
            **panel.place,
            "model": model,
            "other_model": other,
            "items": len(own),
            "model_wrong": sum(own),
            "other_wrong": sum(others),
            "both_wrong": both,
            "both_wrong_share": both / len(own),
            "share_if_independent": sum(own) * sum(others) / len(own) ** 2,
        }
