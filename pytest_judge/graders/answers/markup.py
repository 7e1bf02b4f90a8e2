"""Markdown, LaTeX, JSON and tags, rewritten as the plain sentences that they stand for."""

import re

_FINAL = "\nFinal answer: "
_KEY = r"(?:(?:final|correct|best|selected)[_ ]?)?(?:answer|verdict|choice|letter|decision)"
_REWRITES = [
    (re.compile(pattern, re.I | re.M), replacement)
    for pattern, replacement in (
        (r"[^\S\n]+", " "),
        (rf"<{_KEY}>|\[answer\]|\[result\]|\\(?:boxed|fbox)|\[\[(?=[^\]\n]{{1,30}}\]\])", _FINAL),
        (rf"""(?:[{{,]|^) ?["']{_KEY}["'] ?: ?\[?""", _FINAL),
        (r"""(?:[{,]|^) ?["']([\w ]{1,30})["'] ?:""", r"\n\1:"),
        (r"<(result|output|option|label|grade|judge?ment|response)>", r"\n\1: "),
        (r"</?(?:b|i|u|em|strong|code|span)>", ""),
        (r"</[a-z_]{1,20}>|<(?:p|li|br ?/?)>|^ ?```\w*|\]\]", "\n"),
        (r"\\(?:text|math|operatorname|displaystyle|left|right)[a-z]*|\\[()\[\]]|\\(?=[%$])", ""),
        (r"\\[dt]?frac ?\{ ?(\w+) ?\} ?\{ ?(\w+) ?\}", r"\1/\2"),
        (r"∴ ?", "Therefore, "),
        (r"(?<=\bis)\.\.\.|[👉➡]", ":"),
        (r"\\(?:[ ,;:!]|q?quad)|[{}|]", " "),
        (r"[*`$]+|(?<![^\W_])_++|_(?<!__)_*+(?![^\W_])", ""),
        (r"[✅✓✔☑]", " ✓ "),
        (r"^(?:[ #>•]|[-+] )++| ++$", ""),
        (r"  +", " "),
        (r"\n\n+", "\n"),
    )
]


def prose(text: str) -> str:
    """`text` with no markup and no blank lines. A box or an answer field is a final answer."""
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text.strip()
