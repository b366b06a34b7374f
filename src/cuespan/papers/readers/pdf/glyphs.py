"""Mending letters that a PDF draws in pieces or under a private code.

Each mend keeps the length of the text, so that an index still names the same character.
"""

import re
import unicodedata
from functools import lru_cache
from itertools import chain

from cuespan.papers.readers.pdf.characters import Characters
from cuespan.papers.readers.pdf.ligatures import UNKNOWN

GONE = "\x85"  # holds the place of a character taken out; it counts as white space
_BEFORE_A_SPACE = 0xF0000  # added to a letter's code where PDFium has missed a narrow space
SPACED = {_BEFORE_A_SPACE + code: f"{chr(code)} " for code in range(ord("A"), ord("z") + 1)}
_LONG_WORD = re.compile(" [a-z]{16,60}")
_WORD = re.compile("[A-Za-z]{4,60}")
_FIXED_SPACE = re.compile("[\xa0\u2000-\u200a\u202f]")
_HYPHEN = re.compile("\ufffe")  # PDFium gives this also for a glyph with no code

_ACCENTS = {
    "´": "\u0301", "`": "\u0300", "¨": "\u0308", "ˆ": "\u0302", "˜": "\u0303", "ˇ": "\u030c",
    "˘": "\u0306", "˚": "\u030a", "˙": "\u0307", "¯": "\u0304", "˝": "\u030b", "¸": "\u0327",
    "˛": "\u0328",
}  # fmt: skip
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_REACH = 120  # characters; PDFium can put an accent at the end of its line

# TeX's bitmap fonts have no Unicode map, and keep these at the codes of control characters.
_TEX_CODES = dict(
    zip("\x0b\x0c\r\x0e\x0f\x1b\x1c\x1d\x1e\x1f\x10\x11\x15\x16", "ﬀﬁﬂﬃﬄﬀﬁﬂﬃﬄ“”–—", strict=True)
)
_TEX_CODE = re.compile(r"[\x0b-\x1f](?<!\r)|\r(?!\n)")
_TEX_STROKE = re.compile("6 ?[=←→∈⊂⊆≡]")  # the stroke through a relation has the code of "6"
# Adobe's private codes for small capitals and old-style digits are ASCII plus U+F700.
_EXPERT = re.compile("[\uf730-\uf739\uf761-\uf77a]")


def mended_text(characters: Characters) -> str:
    def tex_character(match: re.Match[str]) -> str:
        code = match[0]
        if not characters.style_at(match.start()).family:
            return _TEX_CODES.get(code, code)
        # Python takes these for white space, which would cut a ligature's word in two.
        return chr(0xE800 + ord(code)) if code.isspace() and code != "\r" else code

    def hyphen(match: re.Match[str]) -> str:
        return match[0] if characters.code_at(match.start()) else UNKNOWN

    def spaced(match: re.Match[str]) -> str:
        letters, least = list(match[0]), 0.08 * characters.style_at(match.start()).size
        gaps = [characters.gap_after(at) for at in range(match.start(), match.end() - 1)]
        if 3 * sum(gap > least for gap in gaps) <= len(gaps):  # not a word in spaced letters
            for at in (at for at, gap in enumerate(gaps) if gap > least):
                letters[at] = chr(_BEFORE_A_SPACE + ord(letters[at]))
        return "".join(letters)

    def negation(match: re.Match[str]) -> str:
        if not characters.style_at(match.start()).family.endswith(("sy", "lmmat")):
            return match[0]
        return unicodedata.normalize("NFC", match[0][-1] + "\u0338").rjust(len(match[0]), GONE)

    text = _TEX_STROKE.sub(negation, _TEX_CODE.sub(tex_character, characters.text))
    text = _HYPHEN.sub(hyphen, text)
    long_words = (_WORD.search(text, x.start()) for x in _LONG_WORD.finditer(text))
    if any(word and spaced(word) != word[0] for word in long_words):  # Only then measure each word.
        text = _WORD.sub(spaced, text)
    if text.isascii():
        return text
    text = _FIXED_SPACE.sub(" ", text)
    text = _EXPERT.sub(lambda match: chr(ord(match[0]) - 0xF700).upper(), text)
    accents = [match.start() for match in _ACCENT.finditer(text)]
    if not accents:
        return text
    letters = list(text)
    for index in accents:
        if (base := _letter_under(characters, text, index)) is not None:
            letters[base] = _accented(letters[base], text[index]) or letters[base]
            _take_out(characters, letters, index)
    return "".join(letters)


@lru_cache(maxsize=2048)
def _accented(letter: str, accent: str) -> str:
    composed = unicodedata.normalize("NFC", letter.replace("ı", "i") + _ACCENTS[accent])
    return composed if len(composed) == 1 and letter.isalpha() else ""


def _letter_under(characters: Characters, text: str, accent: int) -> int | None:
    x, y = characters.origin(accent)
    right = characters.right(accent)
    middle = x + 0.6 * (right - x)
    ahead = range(accent + 1, min(accent + 3, len(text)))
    for index in chain(ahead, range(accent - 1, max(accent - _REACH, -1), -1)):
        if _accented(text[index], text[accent]):
            left, baseline = characters.origin(index)
            if left <= middle and abs(baseline - y) < 5 and middle <= characters.right(index):
                return index
    return None


def _take_out(characters: Characters, letters: list[str], index: int) -> None:
    """Remove an accent and the spaces round it, but leave one where two words meet."""
    start, end = index, index + 1
    while start > 0 and letters[start - 1] in (" ", GONE):
        start -= 1
    while end < len(letters) and letters[end] in (" ", GONE):
        end += 1
    spaced = " " in letters[start:end]
    letters[start:end] = GONE * (end - start)
    if spaced and start > 0 and end < len(letters):
        gap = characters.origin(end)[0] - characters.right(start - 1)
        if gap > 0.17 * characters.style_at(start - 1).size:
            letters[start] = " "
