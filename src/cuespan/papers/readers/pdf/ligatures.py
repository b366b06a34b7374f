"""Ligatures that a font maps to no letters, or to the wrong ones.

The words in which such a glyph stands tell which letters it is.
"""

import re
from collections import Counter, defaultdict
from functools import lru_cache

UNKNOWN = "\ufffd"  # every glyph that has no code at all, so each word must tell for itself
# Pieces of common words, by the ligature that they hold.
_STEMS = {
    "fi": "first find field fine fini final file filt fill fit fix five fift fig firm fish fire "
    "fid ific ifie efin efit efix ofil ofit ofic nfin nfig nfid isfi fib fict fisc",
    "fl": "flow flect flu flat flex flag flaw flict float floor flip fly flash flee flam iefl",
    "ff": "diffe effect affe offe effo suffe staff buffe affo offs stuff coffe diffu cliff",
    "ffi": "effici suffi diffic offic affil affix affini traffic affirm",
    "ffl": "offlin shuffl baffl affluen",
    "ti": "tion tive ctive ative tivi tical tics ting time tial ties titl tima ntif ntit ntil "
    "ulti atis artic atic atin tinu stig",
    "tt": "tter tten ttem ttri ttle ttac ttom tted",
    "tti": "etting itting utting attitu attic",
    "ft": "after often oftw left shift draft soft craft",
    "tf": "atfor rtfol",
}
_SUSPECT = f"\0-\x08\x10-\x1b\ue000-\uf8ff{UNKNOWN}ƟƩƫŌƞ"  # the last are Calibri's
# Quartz gives a ligature any free code, such as that of "$" or "8".
_CANDIDATE = re.compile(
    rf"[{_SUSPECT}!#-&(*+0-9:-@\\^](?:(?<=[{_SUSPECT}])|(?<=[a-z]{{2}}.)(?=[a-z]{{2}}))"
)
IS_SUSPECT = re.compile(f"[{_SUSPECT}]")
_BEFORE, _AFTER = re.compile(r"[A-Za-z]*$"), re.compile(r"[a-z]*")
_MOST_WORDS = 200  # that are asked about one code


class Ligatures:
    def __init__(self, text: str) -> None:
        """``text`` is the whole document."""
        places: defaultdict[str, set[tuple[str, str]]] = defaultdict(set)
        counts: Counter[str] = Counter()
        for match in _CANDIDATE.finditer(text):
            counts[match[0]] += 1
            around = _around(match)
            if len("".join(around)) > 1 and len(places[match[0]]) < _MOST_WORDS:
                places[match[0]].add(around)
        self._letters: dict[str, str] = {}
        self.unsure = False
        """Whether some word keeps a glyph whose letters could not be told."""
        for code, words in places.items():
            votes = Counter(_letters_between(*word) for word in words)
            letters, count = max(votes.items(), key=lambda vote: (bool(vote[0]), vote[1]))
            is_suspect = bool(IS_SUSPECT.match(code))
            # A font that has the ligature never prints its letters apart.
            stands_in = text.count(letters) < counts[code] and count > 3 * (not is_suspect)
            likely = 2 * count >= len(words) and (stands_in or (is_suspect and count > 1))
            if code == UNKNOWN or (letters and likely):
                self._letters[code] = letters
            elif is_suspect and any(len(a) > 1 < len(b) for a, b in words):
                self.unsure = True

    @property
    def are_found(self) -> bool:
        return bool(self._letters)

    def mend(self, text: str) -> str:
        return _CANDIDATE.sub(self._mended, text) if self._letters else text

    def _mended(self, match: re.Match[str]) -> str:
        if match[0] not in self._letters or not any(around := _around(match)):
            return match[0]
        letters = _letters_between(*around) if match[0] == UNKNOWN else self._letters[match[0]]
        self.unsure |= not letters and len("".join(around)) > 1
        return letters or match[0]


def _around(match: re.Match[str]) -> tuple[str, str]:
    before = _BEFORE.search(match.string[max(match.start() - 20, 0) : match.start()])
    after = _AFTER.match(match.string, match.end(), match.end() + 20)
    return before[0].lower() if before else "", after[0] if after else ""


@lru_cache(maxsize=4096)
def _letters_between(before: str, after: str) -> str:
    """The ligature that makes the longest known piece of a word; nothing if two make one."""
    fits = sorted(
        (len(stem), letters)
        for letters, stems in _STEMS.items()
        for stem in stems.split()
        for head, _, tail in [stem.partition(letters)]
        if before.endswith(head) and after.startswith(tail)
    )
    best = {letters for length, letters in fits if length == fits[-1][0]}
    return best.pop() if len(best) == 1 else ""
