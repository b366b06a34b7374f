"""The metrics that a task is scored with, the one most plainly official first."""

import re
from collections.abc import Iterator, Sequence

from cuespan.tasks.cards.card import Value
from cuespan.tasks.cards.fields.evidence import Evidence
from cuespan.tasks.cards.fields.passages import Part, Passage, Words
from cuespan.tasks.cards.fields.vocabulary import Mention, vocabulary

_AVERAGED = ("F1", "precision", "recall", "accuracy", "MAE", "average recall")
_CUT_OFF = ("precision", "recall", "accuracy", "MAP", "MRR", "nDCG", "hit rate", "F1")
_AVERAGE = r"(macro|micro|(?:un)?weighted)"
_AVERAGE_BEFORE = re.compile(
    rf"{_AVERAGE}(?:[ -]*(?:and|or|/|,)[ -]*{_AVERAGE})?"
    r"(?:[\s_−–-]*(?:averag\w+|avg\.?|mean|level|weighted|version|of|the|per-class|precision,?"
    r"|recall,?"
    r"|and|\(\w{1,4}\),?))*[\s_$\\{−–-]*$",
    re.I,
)
_AVERAGE_AFTER = re.compile(
    rf"(?:[ -]?(?:scores?|measure))?[\s_,({{$−–-]*(?:with |using )?{_AVERAGE}"
    r"(?![ -]*(?:averaged? )?(?:F|precision|recall)|\w| by)",
    re.I,
)
_AVERAGED_APART = re.compile(
    r"\b(macro|micro)(?:[ -]averag\w+(?=[.,)]| over| across)|(?=\)))", re.I
)
_AT = re.compile(r" ?(?:@ ?|at (?:rank )?)(\d{1,4}|[kKnN])\b(?![.%]\d?\d| ?%)")
_SHORT_NAMES = {"p": "precision", "r": "recall", "pass": "pass", "success": "success"}
_SHORT_AT = re.compile(r"\b([PR]|[Pp]ass|[Ss]uccess)@(\d{1,4}|[kKnN])\b")
_KIND = r"(?:metrics?|measures?|scores?|criteri(?:on|a))"
_NAME = r"[A-Za-z]?[A-Z][\w@+-]*(?: [A-Z][\w@+-]*){0,3}(?: score\b)?"
# "The official metric is the Slot Alignment Score (SAS)": a name that no list can hold.
_COINED = re.compile(
    rf"(?:[Oo]fficial|[Pp]rimary|[Mm]ain|[Ee]valuation|[Rr]anking) (?:\w+ )?{_KIND}"
    r"(?: (?:for|of|in|used)(?: [\w-]+){1,5}?)?(?: (?:is|was|will be)|:)(?: the| an?)?"
    rf" (?P<stated>{_NAME})"
    r"|(?:ranked|evaluated|scored) (?:by|using|with|according to|based on|in terms of)"
    rf"(?: the| their| an?)? (?P<used>{_NAME})(?= (?:metric|measure)|(?<=[Ss]core)|(?<=Rate)"
    r"| \([A-Z])"
    rf"|(?:metric|measure),? (?:(?:called|named|dubbed|termed) [“\"]?|[“\"])(?P<called>{_NAME})"
    rf"|(?:use[ds]?|adopt(?:ed)?)(?: the)? (?P<chosen>{_NAME})(?: \w+)?"
    r" as (?:the|our|an?) (?:\w+ ){0,2}metric"
    r"|(?<![\w-])(?P<subject>[A-Z][a-z]*[A-Z][\w-]*)(?: \([^()]*\))?(?:,| is| was| serve[sd] as"
    r"| (?:is|was) used as) (?:the|our) (?:official|primary|main) (?:\w+ )?metric"
)
_NO_NAME = re.compile(r"(?:Table|Figure|Section|Eq\w*|Sub-?task|Task|Track|Coda\w+|The|We|[A-Z])\b")
_OFFICIAL = re.compile(
    r"\b(?:(?:official|primary|main|principal|chief|key|ranking|final|decisive) (?:[\w-]+ ){0,3}?"
    r"(?:metrics?|measures?|criteri(?:on|a))|(?:official|primary) (?:\w+ ){0,2}?(?:scor|rank"
    r"|evaluat)\w+"
    r"|(?:(?:systems?|submissions?|teams|participants|runs|models|results|entries|leaderboard|final"
    r"|overall)\b[^.;]{0,40}?\brank(?:ed|ings?)|^(?:the )?rankings?|(?:we|and) rank(?:ed)?"
    r"|ranking of)\b (?:[\w-]+ ){0,6}?(?:by|according to|based on|on the basis of|using|on|with)\b"
    r"|(?:to|for) (?:the )?(?:\w+ )?rank(?:ing)?\b|determin\w+ the (?:\w+ )?(?:winn|rank)\w+"
    r"|winner (?:is|was|will be) (?:determined|chosen|the)|(?:sorted|ordered) (?:by|according))",
    re.I,
)
_EVALUATES = re.compile(
    r"\b(?:(?:evaluat|assess|measur|scor|judg|compar)(?:e|ed|es|ing)\b[^.;]{0,90}?"
    r"\b(?:using|with|by|via|through|in terms of|based on|according to|on|against)"
    r"|(?:evaluation|performance|scoring) (?:metric|measure|criteri)\w+"
    rf"|as (?:\w+ ){{1,3}}{_KIND}|{_KIND} (?:\w+ ){{0,3}}(?:used|is|was|are|were)"
    r"|(?:evaluation|scoring)\b[^.;]{0,40}\b(?:use[ds]?|based|employ\w*|relie[ds]))\b",
    re.I,
)
_CHOOSES = re.compile(
    r"\bwe (?:\w+ )?(?:use|adopt|employ|report|measure|compute|calculate|cho+se|opt|rel[yi])"
    r"|\bin terms of\b|\bleaderboard (?:is|was) based on",
    re.I,
)
# "The last one was the official metric": the sentence before has named it.
_POINTS_BACK = re.compile(r"(?:This|It|The (?:latter|last))\b")
_NEXT_SUBTASK = re.compile(r"(?:For|In) (?:the )?(?:\w+ )?(?:sub-?)?(?:task|track)", re.I)
_EDITION = re.compile(r"\b(?:last|previous|past|earlier) (?:year|edition|iteration)", re.I)
_WE = re.compile(r"\b(?:we|our)\b", re.I)
_SCORES = re.compile(
    rf"\b(?:{_KIND}|evaluat\w+|scor\w+|achiev\w+|obtain\w+|reach\w+|attain\w+|best|winning"
    r"|we (?:\w+ )?(?:use|report|compute|calculate)d?)\b|\d ?%|\d\.\d",
    re.I,
)
_FIGURE = re.compile(r"\d ?%|\d\.\d")
_SECONDARY = re.compile(
    r"\b(?:also|addition\w*|secondary|unofficial|auxiliary|supplementary|complementary|further"
    r"|for (?:reference|completeness|information)|other (?:metrics|measures)|alternative\w*)\b",
    re.I,
)
_REJECTED = re.compile(
    r"\b(?:instead of|rather than|unlike|not (?:\w+ ){0,2}|mean of (?=$)|as opposed to)"
    r"(?: ?(?:the|using|use))* ?$",
    re.I,
)
_UNFIT = re.compile(
    r"[^,;]{0,25}(?:, it)? (?:is|are|can be|would be) (?:misleading|un(?:suit|reli)able"
    r"|inappropriate|not (?:an? )?(?:suit|appropriate|reliable|informative|good))"
    r"| (?:does not|cannot|fails)\b"
)
_IN_PASSING = re.compile(r"\b(?:if|they|like|such as|e\.g|table)\b", re.I)
_COMBINES = re.compile(r"\b(?:that|which) combines\b")
_HARMONIC = re.compile(r"(?:harmonic|geometric) (?:mean|average)|defined as|\bwhere\b", re.I)
_ANNOTATION = re.compile(r"\b(?:agreement|annotators?|IAA|reliability|loss|features?)\b", re.I)
_PLACE = {
    Part.EVALUATION: 1.5,
    Part.ABSTRACT: 1.5,
    Part.TASK: 0.7,
    Part.RESULTS: 0.3,
    Part.DATA: -1,
    Part.SYSTEMS: -1.5,
}
_LEAST = 2.5
_FAINTEST = 1.5
_BY_PEOPLE = ("direct assessment", "MQM", "error span annotation", "mean opinion score")
_BEHIND = 3.8  # A metric with this much less support than the first is reported on the side.


def find_metrics(passages: Sequence[Passage]) -> tuple[Value, ...]:
    weighed = [
        (name, weight, passage)
        for index, passage in enumerate(passages)
        if passage.part not in (Part.TITLE, Part.RELATED)
        for name, weight in _weigh(passages, index)
    ]
    evidence = _gather(weighed, {})
    # A paper that once says "macro F1" or "ROUGE-L" goes on to say "F1" or "ROUGE".
    exact: dict[str, str] = {}
    for value in evidence.values(_LEAST):
        plain = re.sub(rf"^{_AVERAGE} |@.*|(?<=ROUGE)-.*|\+\+", "", value.name)
        plain = "human evaluation" if value.name in _BY_PEOPLE else plain
        if (
            plain != value.name
            and evidence.best[value.name] >= evidence.best.get(plain, 0) - _BEHIND
        ):
            exact.setdefault(plain, value.name)
    evidence = _gather(weighed, exact)
    firmest = max(evidence.best.values(), default=0)
    # With no better sign, the metrics that are named where scores are spoken of will do.
    found = evidence.values(_LEAST) or [
        value
        for value in evidence.values(_FAINTEST)
        if firmest >= _FAINTEST and not _IN_PASSING.search(value.source.sentence)
    ]
    least = min(firmest, max(firmest - _BEHIND, _LEAST if firmest < 4 else 3))
    return tuple(value for value in found if evidence.best[value.name] >= least)


def _gather(weighed: Sequence[tuple[str, float, Passage]], exact: dict[str, str]) -> Evidence:
    evidence = Evidence()
    for name, weight, passage in weighed:
        evidence.add(exact.get(name, name), weight, passage.source)
    return evidence


def metric_mentions(sentence: Words) -> Iterator[Mention]:
    """Each metric that a sentence names, with its kind of average or its cut-off."""
    text = sentence.text
    known = list(vocabulary("metrics").find(sentence))
    for mention in known:
        name, start, end, _ = mention
        if "," in text[start:end] or (name == "c@1" and "@" not in text[start:end]):
            continue
        if name == "F1" and any(0 < start - m.end <= 1 and m.name not in _AVERAGED for m in known):
            continue  # "ROUGE-L F1" is ROUGE-L.
        if name in _CUT_OFF and (at := _AT.match(text, end)):
            yield Mention(f"{name}@{at[1].lower()}", start, at.end(), False)
        elif name in _AVERAGED and (
            average := _AVERAGE_BEFORE.search(text[max(start - 70, 0) : start])
            or _AVERAGE_AFTER.match(text, end)
            or (name == "F1" and _AVERAGED_APART.search(text, end, end + 80))
        ):
            for written in filter(None, average.groups()):
                kind = written.lower().replace("unweighted", "macro")
                yield Mention(f"{kind} {name.removeprefix('average ')}", start, end, False)
        else:
            yield mention
    for at in _SHORT_AT.finditer(text) if "@" in text else ():
        yield Mention(f"{_SHORT_NAMES[at[1].lower()]}@{at[2].lower()}", *at.span(), False)
    if not {"metric", "measure", "score", "ranked", "evaluated"}.isdisjoint(sentence.folded):
        for coined in _COINED.finditer(text):
            start, end = coined.span(coined.lastgroup or 0)
            is_known = any(m.start < end + 12 and start < m.end for m in known)
            if not is_known and "@" not in text[start:end] and not _NO_NAME.match(text, start):
                yield Mention(text[start:end], start, end, False)


def _weigh(passages: Sequence[Passage], index: int) -> Iterator[tuple[str, float]]:
    passage = passages[index]
    mentions = list(metric_mentions(passage))
    if not mentions or _is_of_another_edition(passage):
        return
    text = passage.text
    official, evaluates = _OFFICIAL.search(text), _EVALUATES.search(text)
    previous = passages[index - 1].text if index else ""
    scores = _SCORES.search(text)
    chooses = passage.part is Part.EVALUATION and _CHOOSES.search(text)
    is_pointed_at = any(map(_makes_official, passages[index + 1 : index + 2]))
    if passage.part is Part.SYSTEMS and official and "rank" in official[0].lower():
        official = None  # Systems rank things too.
    nearest = official and min(mentions, key=lambda mention: _distance(mention, official))
    base = _PLACE.get(passage.part, 0) - 2 * passage.looks_back
    of_annotation = _ANNOTATION.search(text) and not (official and passage.part is not Part.DATA)
    has_f = any(mention.name.endswith(("F1", "F0.5", "F2")) for mention in mentions)
    for mention in mentions:
        name, start, end, is_doubtful = mention
        if _REJECTED.search(text[max(start - 30, 0) : start]) or _UNFIT.match(text, end):
            continue
        if is_doubtful and not (official or evaluates or _is_scored(mention, passage, scores)):
            continue
        if official and nearest:
            is_near = mention.start == nearest.start
            weight = 6.0 if is_near else 3.5 if _SECONDARY.search(text) else 5.0
        elif is_pointed_at and mention == mentions[-1]:
            weight = 6.0
        elif _NEXT_SUBTASK.match(text) and _OFFICIAL.search(previous) and not _FIGURE.search(text):
            weight = 4.5
        elif evaluates:
            weight = 2.0 if _SECONDARY.search(text[:start]) else 3.0
            weight -= bool(_COMBINES.search(text[:start]))
        elif previous.endswith(":") and (_OFFICIAL.search(previous) or _EVALUATES.search(previous)):
            weight = 3.0
        elif chooses and chooses.start() < start and not _SECONDARY.search(text[:start]):
            weight = 1.0 if name in ("precision", "recall") else 2.0
        else:
            weight = 1.0 if scores or passage.part is Part.ABSTRACT else 0.0
        if name.endswith(("precision", "recall")) and has_f:
            weight -= 3 if _HARMONIC.search(text) else 1.2  # Mostly they are parts of F.
        if of_annotation and not (name in _BY_PEOPLE and evaluates):
            weight -= 3
        yield name, base + weight


def _is_of_another_edition(passage: Passage) -> bool:
    is_named = _EDITION.search(passage.text) and not _WE.search(passage.text)
    return passage.looks_back and bool(passage.is_dated or is_named)


def _makes_official(following: Passage) -> bool:
    text = following.text
    return bool(
        _POINTS_BACK.match(text) and _OFFICIAL.search(text) and not any(metric_mentions(following))
    )


def _is_scored(mention: Mention, passage: Passage, scores: re.Match[str] | None) -> bool:
    """Whether "accuracy" is a measure here, and not praise."""
    if mention.name == "human evaluation":
        return "eval" in passage.text[mention.start : mention.end].lower()
    if passage.part is Part.EVALUATION:
        return bool(scores or _CHOOSES.search(passage.text))
    around = passage.text[max(mention.start - 25, 0) : mention.end + 35]
    return bool(_FIGURE.search(around) or re.search(_KIND, around))


def _distance(mention: Mention, cue: re.Match[str]) -> int:
    """A metric more often follows the words "official metric" than precedes them."""
    if mention.start >= cue.start():
        return max(mention.start - cue.end(), 0)
    return 2 * (cue.start() - mention.end)
