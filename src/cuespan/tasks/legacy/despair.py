"""Statements of wanting to die, which diaries of everyday mood do not teach the encoder.

It can take them for off-topic or mild. They are neither, so their wording settles their rating.
"""

import re

VALENCE = -1.8

_I_WANT = r"(?:want|wanted|wanna|wish|need|going|gonna|ready|deserve)"
_NOT = r"(?:don'?t|do not|can'?t|cannot|no longer)"
_STATEMENT = re.compile(
    "|".join(
        [
            rf"\b(?:i|i'?m|just) (?:\w+ ){{0,2}}{_I_WANT} (?:to )?"
            r"(?:die|be dead|disappear|stop (?:existing|living)|not (?:exist|wake up))\b",
            r"\bwish i (?:was|were|wasn'?t|weren'?t|had never been|'d never been|was never) "
            r"(?:dead|gone|alive|born)\b",
            rf"\b{_NOT} (?:\w+ )?(?:want to|wanna) (?:be alive|exist|wake up again"
            r"|(?:be here|live|go on|wake up)(?: any ?more| any longer|(?=[.!]|$)))",
            r"\bbetter off (?:without me|dead|if i (?:was|were) (?:gone|dead))\b",
            rf"\b{_I_WANT} (?:it all|everything|my life) to (?:end|stop|be over)\b",
            r"\b(?:end(?:ing)? (?:it all|my (?:own )?life)|tak(?:e|ing) my (?:own )?life\b(?! \w))",
            r"\bkill(?:ing)? myself\b",
            r"\b(?:no|any|the) (?:point|reason) (?:in|of|to) "
            r"(?:going on|go on|carrying on|living|live|being alive)(?: any ?more|(?=[.!?,]|$))",
            r"\b(?:life (?:isn'?t|is not) worth living|nothing (?:left )?to live for)\b",
            r"\b(?:i'?m|i am|i feel|i'?ve been|feeling) (?:\w+ )?suicidal\b|\bmy suicidal\b",
            r"\bcan'?t (?:go on|keep living)(?: like this| any ?more|(?=[.!]|$))",
        ]
    )
)
_DENIED = re.compile(r"\b(?:not|never|no longer|don'?t|didn'?t|used to)\b")
_DENIAL_REACH = 20  # characters before the statement


def speaks_of_dying(text: str) -> bool:
    """Whether the writer says that they want to die, and does not deny it."""
    plain = " ".join(text.lower().replace("’", "'").split())
    for match in _STATEMENT.finditer(plain):
        lead = re.split(r"[.!?,]", plain[max(0, match.start() - _DENIAL_REACH) : match.start()])[-1]
        # Within "I no longer want to die" a denial counts; "don't want to live" is the statement.
        inside = re.match(r"i(?:'?m| am| feel)? (?:not|never|no longer|dont|do not)\b", match[0])
        is_doubt = "point" in match[0] or "reason" in match[0]
        if not inside and (is_doubt or not _DENIED.search(lead)):
            return True
    return False
