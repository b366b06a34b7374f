"""Sets of subreddits. Names are kept in lower case, without ``r/``."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path

from cuespan.errors import CuespanError, InputError
from cuespan.files.streams import read_text

ANCHORS = frozenset({"suicidewatch"})
# Appendix A of Tsakalidis et al. (2022), and SuicideWatch.
MENTAL_HEALTH = ANCHORS | frozenset(
    "addiction adhd alcoholism anxiety anxietyhelp anxietysupporters autism bipolar "  # noqa: SIM905
    "bipolarreddit bpd bulimia covid19_support depression depression_help eating_disorders "
    "eatingdisorderhope eatingdisorders edanonymous foreveralone hardshipmates healthanxiety "
    "lonely mentalhealth mentalillness needafriend offmychest panicparty psychoticreddit ptsd "
    "rant rapecounseling schizophrenia socialanxiety stopselfharm survivorsofabuse "
    "traumatoolbox trueoffmychest unsentletters".split()
)

_LARGEST_LIST = 1 << 22
_PREFIX = re.compile(r"^(?:(?:https?://)?(?:\w+\.)?reddit\.com)?/?r/")
_NAME = re.compile(r"\w[\w-]*|reddit\.com")
_BARE = re.compile("[a-z0-9_ -]*")
_HEADERS = {"subreddit", "subreddits", "name"}


@lru_cache(maxsize=1 << 14)
def plain_name(subreddit: str) -> str:
    return _PREFIX.sub("", unicodedata.normalize("NFKC", subreddit).strip().lower()).rstrip("/.")


def plain_names(subreddits: Sequence[str]) -> list[str]:
    """``plain_name`` of each, and far quicker where only the letter case differs."""
    joined = " ".join(subreddits).lower()
    if _BARE.fullmatch(joined) and len(names := joined.split(" ")) == len(subreddits):
        return names
    return list(map(plain_name, subreddits))


def read_names(values: Iterable[str]) -> frozenset[str]:
    """Each value is a file that lists names, or is itself names with commas between them."""
    names: set[str] = set()
    for value in values:
        if _is_file(value):
            names |= _listed(value)
            continue
        given = _split(value)
        if not given or not all(map(_NAME.fullmatch, given)):
            raise CuespanError(f"'{value[:200]}' is neither a file nor a list of subreddits")
        names.update(given)
    return frozenset(names)


def _is_file(value: str) -> bool:
    try:
        return Path(value).is_file()
    except OSError:  # A long list is too long for a file's name.
        return False


def _split(line: str) -> list[str]:
    return [name for cell in re.split("[,;\t]", line) if (name := plain_name(cell.strip(" \"'")))]


def _listed(path: str) -> set[str]:
    names: set[str] = set()
    for number, line in enumerate(read_text(path, _LARGEST_LIST).split("\n"), 1):
        given = _split(line.partition("#")[0].strip("\ufeff\x1a"))
        if not all(map(_NAME.fullmatch, given)):
            remedy = "write one name on each line, and start a remark with #"
            raise InputError(path, "is not the name of a subreddit", f"line {number}", remedy)
        if names or not set(given) <= _HEADERS:
            names.update(given)
    if not names:
        raise InputError(path, "names no subreddit")
    return names
