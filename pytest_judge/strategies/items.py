"""Generated items, for testing what is built on them."""

from hypothesis import strategies as st

from pytest_judge.items.generated.generator import generate_item
from pytest_judge.items.generated.topics import builtin_topics
from pytest_judge.records import Item


@st.composite
def items(draw: st.DrawFn) -> Item:
    """Items of the built-in topics, at every level. They shrink toward the first item of seed 0."""
    seed, number = draw(st.integers(0, 9999)), draw(st.integers(0, 999))
    return generate_item(list(builtin_topics().values()), str(seed), number)
