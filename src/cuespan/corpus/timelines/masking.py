"""Hiding mentions, links and e-mail addresses. Every pattern takes time in step with the text."""

import re

from cuespan.timelines.subreddits import MENTAL_HEALTH, plain_name

USER, LINK, EMAIL = "[user]", "[link]", "[email]"

# Markdown puts a backslash before an underscore, in names and addresses too.
_NAME = r"(?:[A-Za-z0-9_-]|\\[_-])"
# Brackets belong to a link if they are paired.
_REST = r"(?:[^\s<>()\[\]\"“”]|\([^\s<>()]{0,200}+\)|\[\w{0,50}+\](?!\())*+"
_URL = re.compile(
    rf"(?:(?:h(?:tt|xx)ps?|ftp)\\?:?\\?/\\?/|(?<![A-Za-z0-9@])www\d?\.(?=\w)"
    rf"|(?<=\]\()/(?!r/\w++/?\))){_REST}",
    re.IGNORECASE,
)

# People leave out the space after a full stop, and write "work/school". So an ending that could
# be a word needs a path, and one that is a word needs a path that is none.
_HOST = r"(?<![A-Za-z0-9@-])(?:[A-Za-z0-9-]{1,63}+\.){1,8}"
_NO_SENTENCE = r"(?!(?-i:[A-Z][a-z]))"
_PLAIN_ENDING = (
    rf"(?:com|org|{_NO_SENTENCE}(?:net|edu|gov|io|co|info|xyz|blog|uk|ca|au|nz|eu|de|fr|nl"
    r"|(?<=bsky\.)social))(?![A-Za-z0-9-])"
)
_ENDING_WITH_PATH = (
    rf"{_NO_SENTENCE}(?!(?:am|an|go|he|mg|my|no|on|or|up|we)/)"
    r"(?:[a-z]{2}|app|bio|biz|dev|link|online|page|site|social|space)/(?=[\w@~?#\\])"
    r"|[a-z]{2,24}+/(?=[A-Za-z]{0,63}+(?:[\d_@~=]|[-/?#\\]\w))"
)
_BARE_LINK = re.compile(
    rf"{_HOST}(?:{_PLAIN_ENDING}(?:(?:/|[?#:](?=\w)){_REST})?|(?:{_ENDING_WITH_PATH}){_REST})"
    rf"|(?<![\w.])(?:\d{{1,3}}\.){{3}}\d{{1,3}}[/:](?=\w){_REST}"
    rf"|(?<![\w/])/?(?:r|u|user)/{_NAME}++/(?:comments|s)/{_REST}",
    re.IGNORECASE,
)

_LOCAL = r"[\w.%+'\\-]"
_AT = r"(?:\\?@|＠| ?[(\[{] ?(?:at|@) ?[)\]}] ?)"
_SPELLED_DOT = r"(?: ?[(\[{] ?(?:dot|\.) ?[)\]}] ?| dot )"
_PROVIDER = r"(?:g(?:oogle)?mail|hotmail|outlook|yahoo|icloud|proton(?:mail)?|aol|gmx)\b"
_LOOSE_ENDING = rf"(?:{_SPELLED_DOT}| ?[.,] ?){_PLAIN_ENDING}"
_EMAIL = re.compile(
    rf"(?:mailto:)?(?<!{_LOCAL}){_LOCAL}++(?:{_SPELLED_DOT}{_LOCAL}++){{0,3}}(?:"
    rf"{_AT}(?:[\w-]{{1,63}}+(?:\.|{_SPELLED_DOT})){{1,8}}[^\W\d_]{{2,}}"
    # Where "at" could be a word, the rest has to show that this is an address.
    rf"|(?:{_AT}| ?@ ?| at ){_PROVIDER}(?:{_LOOSE_ENDING}){{1,2}}|{_AT}{_PROVIDER}"
    rf"| at (?:[\w-]{{1,63}}+{_SPELLED_DOT}){{1,8}}{_PLAIN_ENDING}"
    rf"| ?@ (?:[\w-]{{1,63}}+\.){{1,8}}{_PLAIN_ENDING})",
    re.IGNORECASE,
)

_MENTION = re.compile(
    rf"(?<![A-Za-z0-9])(?:(?:\\?/)?(?:u\\?/|r/u\\?_)|/user/|/u/ ){_NAME}{{3,}}"
    rf"|(?<![A-Za-z0-9])/?u/(\*\*?){_NAME}{{3,}}+\1"
    r"|(?<![A-Za-z0-9@])@(?!\d+(?:[ap]m)?\b)(?:\w|\\_){2,}+(?:[.-]\w++)*+",
    re.IGNORECASE,
)
# A link to a profile, with a single word as its label.
_PROFILE = re.compile(
    rf"\[({_NAME}{{3,64}}+)(?=\]\([^\s()]{{0,60}}?(?:\bu/|\buser/|/@)({_NAME}{{3,64}}))", re.I
)
_HINT = re.compile(r"[@＠/]|\.[^\W\d]|\bdot\b|[(\[{] ?at\b| at " + _PROVIDER, re.IGNORECASE)
_CLOSING = ".,;:!?'*_~’"
_UNLIKE_A_WORD = re.compile(r"(?=.*[A-Za-z])(?=.*(?:[\d_-]|[a-z][A-Z])|.{12})[\w-]{5,64}")


def mask(text: str, author: str = "") -> str:
    """The ``author``'s own name goes too, unless it could be a word."""
    if _HINT.search(text):
        text = _EMAIL.sub(EMAIL, _URL.sub(_link, _PROFILE.sub(_label, text)))
        text = _MENTION.sub(USER, _BARE_LINK.sub(_link, text))
    if author.lower() in _folded(text) and _UNLIKE_A_WORD.fullmatch(author):
        name = re.escape(author).replace("_", r"\\?_").replace(r"\-", r"\\?-")
        text = re.sub(rf"(?<![^\W_]){name}(?![^\W_])", USER, text, flags=re.IGNORECASE)
    return text


def mask_subreddit(subreddit: str, author: str) -> str:
    """A post to a profile is filed under its owner's name, and some name a subreddit after it."""
    name = plain_name(subreddit)
    is_own = name == author.lower() and _UNLIKE_A_WORD.fullmatch(author)
    is_profile = name.lstrip("/").startswith(("u_", "u/", "user/"))
    return (
        f"u_{USER}" if is_profile or (is_own and name not in MENTAL_HEALTH) else subreddit.strip()
    )


def _folded(text: str) -> str:
    return text.lower().replace("\\", "")


def _label(match: re.Match[str]) -> str:
    return f"[{USER}" if _folded(match[1]) == _folded(match[2]) else match[0]


def _link(match: re.Match[str]) -> str:
    """The punctuation that ends the sentence stays."""
    return LINK + match[0][len(match[0].rstrip(_CLOSING)) :]
