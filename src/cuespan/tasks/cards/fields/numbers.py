"""Counts as papers write them: "14", "1,204", "fourteen", "Twenty-five"."""

import re

_SMALL = (
    *("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven"),
    *("twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_VALUES = {
    **{word: value for value, word in enumerate(_SMALL, 1)},
    **{word: 10 * value for value, word in enumerate(_TENS, 2)},
    "single": 1,
}
ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth"),
    *("tenth", "eleventh", "twelfth"),
)
_BELOW_100 = rf"(?:(?:{'|'.join(_TENS)})(?:[- ]?(?:{'|'.join(_SMALL[:9])}))?|{'|'.join(_SMALL)})\b"
# For patterns that ignore case.
NUMBER = (
    r"(?:\d{1,2},\d{3}\b|\d{1,4}\b|a single\b"
    rf"|(?:{'|'.join(_SMALL[:9])}|a) hundred\b(?: (?:and )?{_BELOW_100})?|{_BELOW_100})"
)
_PIECE = re.compile("|".join(sorted([*_VALUES, "hundred"], key=len, reverse=True)))


def value_of(number: str) -> int:
    if number[0].isdigit():
        return int(number.replace(",", ""))
    total = 0
    for word in _PIECE.findall(number.lower()):
        total = max(total, 1) * 100 if word == "hundred" else total + _VALUES[word]
    return total
