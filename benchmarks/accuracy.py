"""Balanced accuracy from results.jsonl files, at thresholds fitted on other references."""

import argparse
from pathlib import Path

import numpy as np
from sklearn.metrics import balanced_accuracy_score, roc_auc_score, roc_curve

from pytest_judge.reports.results_file import read_results
from pytest_judge.support.counting import grouped


def held_out_verdicts(scores: np.ndarray, is_right: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Each reference's texts, at the threshold that is best for all the others."""
    passed = np.empty(scores.size, bool)
    for group in np.unique(groups):
        own = groups == group
        let_through, accepted, thresholds = roc_curve(is_right[~own], scores[~own])
        passed[own] = scores[own] >= thresholds[np.argmax(accepted - let_through)]
    return passed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    for file in parser.parse_args().files:
        for model, own in grouped(read_results(file).values(), lambda each: each.model).items():
            rows = [
                (r.score, r.label == "pass", r.item if r.group is None else r.group) for r in own
            ]
            scores, is_right, groups = map(np.array, zip(*rows, strict=True))
            accuracy = balanced_accuracy_score(
                is_right, held_out_verdicts(scores, is_right, groups)
            )
            area = roc_auc_score(is_right, scores)
            print(f"{file}, {model}: {len(own)} texts, AUC {area:.2f}, balanced {accuracy:.2f}")


if __name__ == "__main__":
    main()
