"""Keeping people's text as text where Streamlit renders Markdown."""

import re

# Letters and digits, underscores between them, and plain punctuation; a colon only at the end.
HARMLESS = re.compile(r"(?:[^\W_]|(?<=[^\W_])_(?=[^\W_])|[.,;'’\"%×·−?!/()=-])+:?")
ACTIVE = re.compile(r"www\.|--|^-$", re.IGNORECASE)  # harmless letters that still make a link, a dash or a list


def literal(text: str) -> str:
    """Put each word that Markdown might act on, as a link, a picture or a style, in a code span."""

    def guard(word: str) -> str:
        fence = "`" * (1 + max(map(len, re.findall("`+", word)), default=0))
        return word if HARMLESS.fullmatch(word) and not ACTIVE.search(word) else f"{fence} {word} {fence}"

    return " ".join(map(guard, text.split()))
