"""Replies that hold a function among the prose, drafts and examples that models put around it."""

import textwrap

from hypothesis import strategies as st

from pytest_judge.items.code.functions import functions
from pytest_judge.strategies.skills import SkillReply

_BEFORE = (
    "",
    "Here is the function:\n\n",
    "You can define `{name}` like this, with no import needed.\n",
    "<think>\n```python\ndef {name}(): pass\n```\n</think>\n\n",
)
_DRAFT = "```python\ndef {name}():\n    pass\n```\n\nThat is wrong. Here it is again:\n\n"
_AFTER = ("", "\n\nThis returns what you asked for.", "\n\n1. It takes linear time.", "<|im_end|>")
_EXAMPLE = "\n\nFor example:\n\n```python\nprint({name}(1))\n```"
_FENCES = (("```python", "```"), ("```", "```"), ("```py ", "```"), ("~~~", "~~~"), ("````",) * 2)


@st.composite
def code_replies(draw: st.DrawFn) -> SkillReply:
    """Replies for `extract_code`. The answer is the function's source, or None."""
    function = draw(st.sampled_from(list(functions().values())))
    code = draw(st.sampled_from([function.right, function.wrong]))
    before, after = draw(st.sampled_from(_BEFORE)), draw(st.sampled_from(_AFTER))
    shape = draw(st.sampled_from(["fenced", "bare", "unclosed", "cut off", "no code"]))
    opening, closing = draw(st.sampled_from(_FENCES))
    if shape == "fenced":
        before += draw(st.sampled_from(["", _DRAFT]))
        after = draw(st.sampled_from(["", _EXAMPLE])) + after
        indent = draw(st.sampled_from(["", "   "]))
        middle = textwrap.indent(f"{opening}\n{code}\n{closing}", indent)
    elif shape == "bare":
        middle = code
    elif shape == "no code":
        middle = f"I cannot write {function.name}."
    else:
        length = draw(st.integers(0, len(code))) if shape == "cut off" else len(code)
        middle, after = f"{opening}\n{code[:length]}", ""
    reply = before.format(name=function.name) + middle + after.format(name=function.name)
    return SkillReply(
        reply.replace("\n", draw(st.sampled_from(["\n", "\r\n"]))),
        {"function": function.name, "cut_off": shape == "cut off"},
        None if shape in ("cut off", "no code") else code,
    )
