import pytest

from pytest_judge.engines.llama.template import ChatTemplate
from pytest_judge.errors import JudgeError
from pytest_judge.records import Message
from pytest_judge.support.thinking import left_open

CHAT = [Message("user", "{{ 7 * 7 }} {% raw %}")]
BODY = "{{ messages[0].content }}|"


def template(source):
    return ChatTemplate("tiny", source, "<s>", "</s>", ["<s>", "</s>"])


@pytest.mark.parametrize(
    ("ending", "thinking", "opens"),
    [
        ("", "none", [False, False]),
        ("<think>\n", "always", [True, True]),
        ("<|channel>thought\n", "always", [True, True]),
        ("{% if not enable_thinking %}<think>\n\n</think>{% endif %}", "switch", [False, False]),
        ("<think>{% if not enable_thinking %}</think>{% endif %}", "switch", [False, True]),
    ],
)
def test_thinking_is_told_from_the_rendered_prompt(ending, thinking, opens):
    chat = template(BODY + ending)
    assert chat.thinking == thinking
    assert [bool(left_open(chat.render(CHAT, think=think))) for think in (False, True)] == opens


def test_the_date_is_frozen_and_text_stays_text():
    source = "{{ bos_token }}{{ strftime_now('%d %B %Y') }} {% generation %}" + BODY
    rendered = template(source + "{% endgeneration %}").render(CHAT, think=False)
    assert rendered == "<s>01 January 2026 {{ 7 * 7 }} {% raw %}|"


@pytest.mark.parametrize(
    "source", ["{{ ''.__class__.__mro__ }}", "{{ raise_exception('no') }}", "{% if %}"]
)
def test_a_template_that_misbehaves_gets_a_message(source):
    with pytest.raises(JudgeError, match="the chat template of tiny"):
        template(source).render(CHAT, think=False)
