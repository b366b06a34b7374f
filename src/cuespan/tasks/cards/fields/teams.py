"""How many teams submitted.

Overviews also count those that registered, that wrote a paper, that entered one subtask and that
came last year, often in one sentence. So each number is judged by its own clause.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cuespan.tasks.cards.card import Teams
from cuespan.tasks.cards.fields.evidence import Evidence
from cuespan.tasks.cards.fields.numbers import NUMBER, value_of
from cuespan.tasks.cards.fields.passages import Part, Passage, Words
from cuespan.tasks.cards.fields.vocabulary import vocabulary

_UNITS = {
    *("teams", "team", "groups", "group", "participants", "participant", "institutions", "sites"),
    *("organizations", "organisations", "competitors", "entrants", "contestants", "registrations"),
}
_UNIT = "|".join(sorted(_UNITS))
_ADVERBS = r"(?:(?:\w+ly|have|had|has|also|only|then|still|went on to|ended up|managed to) ){0,3}"
_COUNT = re.compile(
    rf"(?<![\w,/#@–-])(?<!\d\.)(?P<number>{NUMBER})(?: \(\d+\))?"
    rf"(?: (?P<kind>(?:(?!(?:of|the|from|by|for|in|to|and|with|per|or|that|which|each|out)\b)"
    rf"[a-z][a-z-]+,? ){{0,3}}?)(?P<unit>{_UNIT})\b(?! members| teams|-|['’]? ?s\b ?\))"
    # "14 of them submitted", "6 out of the 20 registered teams submitted", "and 41 made a run"
    rf"|(?: (?:out )?of (?:them|which|whom|th[eo]se(?: teams)?"
    rf"|(?:the |these )?(?:{NUMBER} )?(?:\w+ )?(?:{_UNIT})))?"
    rf"(?= {_ADVERBS}(?:submit\w*|participat\w*|made|sent|took|competed|uploaded|completed"
    r"|provided|returned|registered|signed|wrote|making|resulted)\b)"
    # "runs from eleven of them", "and five in the test phase"
    r"|(?P<of_them> of them)\b|(?= (?:in|to|for|during) the (?:private |(?:final|official|test"
    r"|evaluation) (?:phase|stage|round))))",
    re.I,
)
_VAGUE = re.compile(
    r"\b(?:top|best|first|last|other|another|remaining|these|those|same|new|further|additional"
    r"|over|than|least|most|about|around|nearly|almost|approx\w*\.?|some|close to|up to"
    r"|task|subtask|track|table|figure|section|phase|round|between|except|but|no)[ -]$|[~>] ?$",
    re.I,
)
_NO_ENTRANT = re.compile(
    r"\b(?:top|best|winning|other|new|additional|more|further|age|target|language|focus|main"
    r"|annotat\w+|human|native|ranked|performing|baseline|organi[sz]ing|demographic)\b",
    re.I,
)
_SIGNS_UP = r"regist\w+|sign(?:ed|ing)?[ -]?(?:up|the)|enrol\w+|download\w*|request\w*|interest\w*"
_REGISTERS = re.compile(rf"\b(?:{_SIGNS_UP}|applied|subscribed|access\w*|withdr\w+)\b", re.I)
_SUBMITS = re.compile(
    r"\b(?:submit\w*|submissions?|(?:were|are) ranked|uploaded|making|handed in"
    r"|(?:sent|provided|returned|contributed|delivered)"
    r"(?= (?:\w+ ){0,4}(?:results|runs|systems|outputs|predictions|solutions))|leaderboard"
    r"|private test"
    r"|(?:final|official|test|evaluation) (?:\w+ )?(?:phase|stage|ranking|round|period))\b",
    re.I,
)
_JOINS = re.compile(
    r"\b(?:participat\w+|t(?:ook|aking|aken?) part|compet(?:ed|ing)|entered|joined|tackled"
    r"|attempted|completed|engaged|contributed|finished)\b",
    re.I,
)
_RUNS_FROM = re.compile(
    r"\b(?:submi\w+|runs|systems?|results|entries|outputs|predictions|solutions|approaches|models)"
    r"\b[^.;]{0,60}\b(?:from|by|across|of|among) (?:a total of |the |all |only )*$",
    re.I,
)
_RANKS = re.compile(
    r"\b(?:leaderboard|(?:final|official) (?:ranking|evaluation)) (?:ha[sd]|includ|list|contain"
    r"|compris|featur)\w* (?:a total of )?$",
    re.I,
)
_DREW = re.compile(
    r"\b(?:attract\w+|dr[ae]wn?|received?|had|saw|were|garnered|gathered|featured|witnessed"
    r"|participation|involv\w+|tackled|attempted|total of|with)\b[^.;]{0,40}$",
    re.I,
)
_WRITES = re.compile(r"\b(?:papers?|descriptions?|reports?|working notes|articles?)\b", re.I)
_RUNS = re.compile(
    r"\b(?:runs?|results?|predictions?|outputs?|solutions?|participated|took part|entries"
    r"|(?:systems?|submissions?|models?)(?![ -](?:description|paper|report|overview)))\b",
    re.I,
)
_PIECE = r"(?:sub-? ?task|(?:sub-?)?track|language|pair|direction|setting|scenario)"
_ONE_PART = re.compile(
    r"\b(?:in|for|to|on|entered) (?:the )?(?:(?:[Ss]ub-? ?)?[Tt](?:ask|rack)[ -]?[A-Z\d][a-f]?\b"
    rf"|(?:(?!each|all|any|and|both)[\w↔→-]+ ){{0,4}}(?i:{_PIECE})\b(?! pairs)|(?:first|second"
    r"|third|former|latter)\b"
    r"|[A-Z]{2,4} task\b)"
)
_ALL_PARTS = re.compile(
    r"\b(?:at least one|one or (?:more|both|several)|any of|either|across"
    rf"|(?:in|for|to|on|over) (?:all |the |our )*(?:{NUMBER}|different|various) \w)",
    re.I,
)
_EVERY_PART = re.compile(
    r"\b(?:in|for|to|on) (?:both|all|every|only|just|more than)\b|\bonly (?:in|to|for)\b", re.I
)
_TOTAL = re.compile(r"\b(?:total|overall|altogether|in all|unique|distinct|different)\b", re.I)
_SUBSET = re.compile(
    r"\b(?:us(?:ed|ing|e)|employ\w*|outperform\w*|beat|surpass\w*|improv\w+|based on|late|not"
    r"|after the|failed)\b",
    re.I,
)
_TRIAL = re.compile(
    r"^(?!.*\b(?:final|official|test(?:ing)?|(?<!-)evaluation) (?:phase|stage|period|set|data))"
    r".*\b(?:dev\S*|practice|validation|trial|training|post-\w+) (?:phase|stage|period)",
    re.I,
)
_PUBLIC_THEN_PRIVATE = re.compile(r"[^,;]{0,40}\bpublic (?:test|leaderboard).*\bprivate\b")
_COUNTS_RUNS = re.compile(r"\b(?:of|with|the|all) \| submitted (?:systems|runs)\b")
_STATED = re.compile(
    r"\bnumber of (?:(?:participating|submitting) teams|teams (?:that|who|which) (?:submitted"
    r"|participated|took part|made an? (?:\w+ )?submission)(?: \w+)?)"
    rf" (?:is|was|rose to|increased to) ({NUMBER})",
    re.I,
)
_CLAUSE_END = re.compile(
    r"[;:]|,? (?:while|whereas|but|of (?:which|whom)|out of|among|resulting|with (?:the"
    r"|an?(?! total))\b)"
    r"|, (?:and|with|using|employing)\b| and (?:we|the|a total)\b"
)
_THEIR_ORIGIN = re.compile(rf"\b(?:{_UNIT}),? (?:from|representing|across) $")
# Words between a count of teams and its verb that would cut the clause short.
_IN_THE_WAY = re.compile(
    rf" \((?:out of|of|from|among) [^()]*\)|\b{NUMBER} (?:individual )?participants,? (?:from|in"
    rf"|forming|representing|across) (?={NUMBER} (?:\w+ )?teams)"
    r"|(?:(?<=teams)|(?<=participants)) from (?:[a-z ]{1,30}, ){1,4}and (?:[a-z]+ ){0,2}[a-z]+"
    r"(?= (?:participated|submitted|took part))",
    re.I,
)
_OF_THOSE = re.compile(r"\b(?:of (?:which|whom|them|th[eo]se)|among|with|but|only)\b", re.I)
_NAMED_TASK = re.compile(
    r"\b(?:in|for|to|on) the (?!shared|main)(?:[\w-]+ ){1,4}(?:task|contest)\b"
)
_PART_AS_SUBJECT = re.compile(
    r"(?:sub-? ?)?(?:task|track)[ -]\w\b|the (?!challenge|shared)(?:\w+ ){1,2}(?:sub-?task"
    r"|track)\b",
    re.I,
)
_ASIDE = re.compile(r" ?\([^()]*\)|—[^—]*—")
_RUNS_BEGIN = re.compile(r",|\(|\b(?:a total of|and|\d+ (?:runs|systems))\b")
_YEAR = re.compile(r"\b(?:[Ii]n|[Tt]he|[Ff]or|[Aa]t) (?:[A-Z]\w+[ -])?((?:19|20)\d\d)\b")
_PLACE = {
    Part.ABSTRACT: 1.5,
    Part.CONCLUSION: 1,
    Part.INTRODUCTION: 1,
    Part.DATA: -1.5,
}
_SUBMITTED, _TOOK_PART, _CAME = 4, 3, 2  # how plainly a clause says it
_LEAST = 2
_MOST_DRAWN = 100  # More "participants" than this, of whom nothing else is said, only signed up.


class _Count(NamedTuple):
    match: re.Match[str]
    before: str  # back to the count before it
    after: str  # to the end of its clause


def find_teams(passages: Sequence[Passage]) -> Teams | None:
    """None if only registrations, a rough number or the entries of single subtasks are given."""
    totals: list[tuple[int, float, Passage]] = []
    narrowed = set()  # "57 teams took part, of which 19 submitted runs"
    after_teams = False
    in_one_part = 0  # A total below this is believed only if the paper repeats it.
    previous = None  # the last total, if it lies just before and does not speak of submitting
    for passage in passages:
        previous = previous if after_teams else None
        names_teams = not _UNITS.isdisjoint(passage.folded)
        if (names_teams or after_teams) and passage.part is not Part.RELATED:
            for count in _counts(passage.text):
                weight = _weight(count, passage)
                number = value_of(count.match["number"])
                if weight and not _is_of_one_part(count):
                    totals.append((number, weight + _PLACE.get(passage.part, 0), passage))
                    is_subset = _OF_THOSE.search(count.before[-25:] + count.match[0])
                    if previous and previous > number and weight >= _SUBMITTED and is_subset:
                        narrowed.add(previous)
                    previous = number if _deed(count) < _SUBMITTED else None
                elif weight >= _SUBMITTED:
                    in_one_part = max(in_one_part, number)
            for stated in _STATED.findall(passage.text):
                totals.append((value_of(stated), _SUBMITTED, passage))
        after_teams = names_teams
    evidence = Evidence()
    for number, weight, passage in totals:
        if number not in narrowed:
            evidence.add(str(number), weight, passage.source)
    found = [
        value
        for value in evidence.values(_LEAST)
        if int(value.name) >= in_one_part or evidence.mentions[value.name] > 1
    ]
    if not found:
        return None
    # Of counts with like support, the smaller ones are of some of the teams.
    close = evidence.score(found[0].name) - 0.3
    best = max((v for v in found if evidence.score(v.name) >= close), key=lambda v: int(v.name))
    return Teams(int(best.name), best.source)


def _counts(sentence: str) -> Iterator[_Count]:
    sentence = _IN_THE_WAY.sub("", sentence)
    # In "19 teams from 27 institutions submitted", the verb is the teams'.
    matches = [
        match
        for match in _COUNT.finditer(sentence)
        if not _THEIR_ORIGIN.search(sentence[max(match.start() - 30, 0) : match.start()])
    ]
    for index, match in enumerate(matches):
        start = matches[index - 1].end() if index else 0
        end = matches[index + 1].start() if index + 1 < len(matches) else len(sentence)
        after = _CLAUSE_END.split(sentence[match.end() : end], maxsplit=1)[0]
        yield _Count(match, sentence[start : match.start()], after)


def _weight(count: _Count, passage: Passage) -> float:
    """How plainly the clause says that so many teams submitted this time."""
    match, before, after = count
    number, unit = value_of(match["number"]), (match["unit"] or "teams").lower()
    lead = match.string[: match.start()]
    if (
        not 0 < number < 1900
        or unit == "registrations"
        or (not match["unit"] and not _stands_for_teams(count, lead))
        or _PUBLIC_THEN_PRIVATE.match(match.string, match.end())
        or _TRIAL.search(re.split(r"[;]|\b(?:and|while|but)\b", before)[-1] + after[:70])
        or (number > 1 and not unit.endswith("s"))
        or _VAGUE.search(before[-12:])
        or _NO_ENTRANT.search(match["kind"] or "")
        or _is_of_another_year(lead, after, passage)
    ):
        return 0
    weight = _deed(count)
    if not weight or (weight == _CAME and unit == "participants" and number > _MOST_DRAWN):
        return 0
    if not unit.startswith("team"):
        weight -= 1.2 if unit.startswith("participant") else 0.6
    if _TOTAL.search(before[-30:] + match[0] + after[:12]):
        weight += 0.7
    if _EVERY_PART.search(after):
        weight -= 3 if passage.part is Part.ABSTRACT else 2
    elif _SUBSET.search(after[:70]) and not after.startswith((" each", " all")):
        weight -= 1 if passage.part is Part.ABSTRACT else 2.5
    if number <= 2 and passage.part is not Part.ABSTRACT:
        weight -= 1
    return weight


def _stands_for_teams(count: _Count, lead: str) -> bool:
    """Whether a number with no noun of its own counts teams."""
    match, before, after = count
    if match["of_them"]:
        return before.endswith((" from ", " by "))
    if after.startswith((" in ", " to ", " for ", " during ")):
        return "teams" in lead and not re.search(r"\d+ (?:\w+ )?(?:runs|submissions)", lead)
    return bool(_REGISTERS.search(lead) or not _COUNTS_RUNS.search(f"{before[-12:]}|{after}"))


def _deed(count: _Count) -> float:
    match, before, after = count
    kind = match["kind"] or ""
    said = f"{kind} {after}"
    writes, runs = _WRITES.search(after), _RUNS.search(after)
    if writes and not (runs and runs.start() < writes.start()) and writes.start() < 60:
        took_part = _JOINS.search(f"{kind} {after[: writes.start()]}")
        if not _RUNS_FROM.search(before) and not (took_part and not kind.startswith("particip")):
            return 0
    registers, submits = _REGISTERS.search(said), _SUBMITS.search(said)
    joins = _JOINS.search(said)
    source = _RUNS_FROM.search(before)
    if (
        source
        and not _WRITES.search(before[max(source.start() - 8, 0) :])
        and not _REGISTERS.search(after)
    ):
        return _SUBMITTED
    if registers and not any(
        deed and deed.start() < registers.start() for deed in (submits, joins)
    ):
        both = re.search(r"\band (?:\w+ )?(submitted|participated)", after[:50])
        return 0 if kind or not both else _SUBMITTED if both[1] == "submitted" else _TOOK_PART
    near = re.split(r"[,;]| and ", before)[-1]
    if _REGISTERS.search(near) and not submits and not re.search(r"\b(?:of|among)\b", near[:9]):
        return 0
    if source and not (submits or joins):
        return 0
    if (submits and submits.start() < 80) or _RANKS.search(before):
        return _SUBMITTED
    if joins and joins.start() < 80:
        return _TOOK_PART
    is_drawn = _DREW.search(before) and match["unit"] and not before.endswith("into ")
    return _CAME if is_drawn else 0


def _is_of_one_part(count: _Count) -> bool:
    match, before, after = count
    sentence = match.string
    if _ALL_PARTS.search(after) or _ALL_PARTS.search(before[-50:]) or " overall" in after:
        return False
    if _PART_AS_SUBJECT.match(sentence):
        return True
    opening = _ASIDE.sub("", sentence[: match.start()])[:60].rpartition(",")[0].partition(",")[0]
    # "Six teams took part, making 10 runs, 6 for one subtask": the runs are split, not the teams.
    own = _RUNS_BEGIN.split(_ASIDE.sub("", after), maxsplit=1)[0]
    source = _ASIDE.sub("", before)[-45:] if before.endswith(("from ", "by ")) else ""
    if (
        re.match(" for (?!the (?:final|official|test|eval))", own)
        and sentence.count("teams for ") > 1
    ):
        return True
    if _NAMED_TASK.search(own) and len(_NAMED_TASK.findall(sentence)) > 1:
        return True
    return any(map(_names_a_part, (opening[:1].lower() + opening[1:], own, source)))


def _names_a_part(text: str) -> bool:
    part = _ONE_PART.search(text)
    if part and not re.search(r"\b(?:this|our|SemEval)", part[0]):
        return True
    languages = vocabulary("languages").find(Words(text))
    return any(
        text.endswith(("for ", "for the ", "in the "), 0, language.start)
        and "shared task" not in text.lower()
        for language in languages
    )


def _is_of_another_year(lead: str, after: str, passage: Passage) -> bool:
    if re.search(r"\b(?:last year|in (?:the )?previous)\b", after[:40]) and "than" not in after:
        return not re.search(r"\b(?:compared|up from|as|over|from)\b", after)
    if re.search(r"\bthis (?:year|edition)", lead[-60:] + after, re.I):
        return False
    if re.search(r"\b(?:compared (?:to|with)|up from|down from|versus|vs\.?) (?:\w+ )?$", lead):
        return True
    years = [int(found) for found in _YEAR.findall(lead + after[:30])]
    if passage.is_dated or (years and passage.year and max(years) < passage.year):
        return True
    return passage.looks_back and bool(re.search(r"\b(?:last|previous|past|earlier)\b", lead, re.I))
