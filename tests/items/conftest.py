import json

import pytest

from pytest_judge.items.pairs.loading import load_pairs, parse_columns


@pytest.fixture
def load(tmp_path):
    """Load a string as CSV, or a list of objects as JSON Lines."""

    def load(content, option="", seed=0, suffix="csv"):
        if isinstance(content, list):
            content, suffix = "\n".join(map(json.dumps, content)), "jsonl"
        path = tmp_path / f"pairs.{suffix}"
        path.write_bytes(content.encode())
        columns, labels = parse_columns(option)
        return load_pairs(path, columns=columns, labels=labels, seed=seed)

    return load
