"""The names among the lines under a title."""

import re

from cuespan.papers.readers.pdf.line import LOWERED, RAISED, Line, unmarked

_MARKS = re.compile(
    rf"{RAISED}[^{LOWERED}]*{LOWERED}|\[[^\]]{{0,80}}\]|\([^)]{{0,80}}\)|[\d*∗†‡§¶⋆♠♣♦♥♢♡◦•·|;&]"
    r"|(?<=[a-z])[Α-ω]+|\b(?:Dr|Prof)\. "
)
_SEPARATOR = re.compile(r",|  |\b(?:and|AND)\b|[^\w\s.'’´`-]")
_WIDE_SPACE = re.compile(r"(?<=\b[A-Z]\.)  |  (?=[^\W\d_]+(?:  |$))")
_BROKEN_OFF = re.compile(r"(?<=[a-z]) ([a-z]{1,2})(?=,|$)")  # by OCR, from the end of a name
_NOT_A_PERSON = re.compile(
    r"@|\b(?:univ\w*|institu\w*|istituto|depart\w*|dept|school|college|facult\w*|cent(?:er|re|ro)"
    r"|lab|labs|laborat\w*|research|academy|group|inc|ltd|corp\w*|gmbh|science\w*|technolog\w*"
    r"|linguisti\w*|comput\w*|language\w*|engineering|informati\w*|intelligence|national|street"
    r"|avenue|road|usa|uk|united|member|fellow|ieee|anonymous|submission|e-?mail|received|task)\b",
    re.I,
)
_PARTICLE = re.compile(r"v[ao]n|de[rnl]?|della|d[iau]|dos|l[ae]|[ae]l|bin|te[rn]|y")


def find_authors(byline: list[Line]) -> list[str]:
    """Names share the style of the first line that holds one; affiliations seldom do."""
    names: list[str] = []
    model: Line | None = None
    plain_rows: list[Line] = []
    for line in byline:
        found = _names(line.text)
        if model is None and found:
            model = line
        if model is None or line.style[1:] != model.style[1:]:
            continue
        # Where all is in one style, what hangs under an affiliation is its address.
        under = any(
            0 < line.y - other.y < 1.5 * line.size
            and other.left < line.right
            and line.left < other.right
            for other in plain_rows[-12:]
        )
        if found and (line.style.bold or not under):
            names += found
            if (
                len(found) == 1
                and not line.style.bold
                and not _SEPARATOR.search(unmarked(line.text))
            ):
                plain_rows.append(line)  # a block for each author
        elif len(line.text) > 3:
            plain_rows.append(line)
    return list(dict.fromkeys(names))


def _names(text: str) -> list[str]:
    names = []
    # A wide space parts two names only if it leaves a whole name on each side.
    text = _WIDE_SPACE.sub(" ", text) if " " in text.replace("  ", "") else text.replace("  ", " ")
    text = _BROKEN_OFF.sub(r"\1", text)
    for part in _SEPARATOR.split(_MARKS.sub(",", text).replace("@,", ",").replace("@", " email ")):
        if _NOT_A_PERSON.search(part):
            if "member" in part.lower() or "ieee" in part.lower() or "fellow" in part.lower():
                continue
            break
        words = part.split()
        if 2 <= len(words) <= 5 and all(w[0].isupper() or _PARTICLE.fullmatch(w) for w in words):
            name = " ".join(words)
            names.append(name.title() if name.isupper() else name)
    return names
