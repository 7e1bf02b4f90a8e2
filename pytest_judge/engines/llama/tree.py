"""The prefix tree of a set of prompts."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from pytest_judge.engines.llama.generation import Generation
from pytest_judge.support.counting import common_length


@dataclass(eq=False)
class Node:
    """The first `end` tokens, which all of `members` share. A leaf is one whole prompt."""

    members: list[Generation]
    end: int
    children: list[Node] = field(default_factory=list)
    is_kept: bool = False  # for the next call

    @property
    def tokens(self) -> list[int]:
        return self.members[0].tokens


def build_forest(prompts: Sequence[Generation], start: int = 0) -> list[Node]:
    """The trees that grow from a prefix of `start` tokens, in the order of the prompts."""
    root = Node(list(prompts), start)
    unsplit = [root]
    while unsplit:
        parent = unsplit.pop()
        branches: dict[object, list[Generation]] = {}
        for member in parent.members:
            # A prompt's last token is never shared: its logits start the reply.
            is_last = member.prompt_length == parent.end + 1
            branches.setdefault(member if is_last else member.tokens[parent.end], []).append(member)
        for members in branches.values():
            child = _node(members, parent.end)
            parent.children.append(child)
            if child.end < members[0].prompt_length:
                unsplit.append(child)
    return root.children


def walk(forest: Sequence[Node]) -> Iterator[Node]:
    """Depth first, so that a prefix is needed for as short a time as can be."""
    stack = list(reversed(forest))
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.children)


def _node(members: list[Generation], start: int) -> Node:
    end = members[0].prompt_length
    if len(members) > 1:
        prompts = [member.tokens for member in members]
        end = min(common_length(min(prompts), max(prompts)), min(map(len, prompts)) - 1)
    cuts = [n for m in members for n in (m.preamble_length, m.reference_end) if start < n <= end]
    return Node(members, min(cuts, default=end), is_kept=bool(cuts))
