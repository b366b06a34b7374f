"""The named data sets that a task uses or is built from."""

import re
from collections.abc import Iterator, Sequence

from cuespan.tasks.cards.card import Value
from cuespan.tasks.cards.fields.context import Found, Rankers, around, shipped, values, with_counts
from cuespan.tasks.cards.fields.passages import Passage, Words
from cuespan.tasks.cards.fields.vocabulary import Mention, vocabulary
from cuespan.tasks.cards.ranker import Candidate

_HEADS = {"corpus", "corpora", "dataset", "datasets", "data", "treebank", "treebanks"} | {
    "benchmark",
    "database",
    "set",
    "sets",
    "collection",
}
_HEAD = r"(?i:corpus|corpora|data[ -]?sets?|treebanks?|benchmark|database)\b"
_CAPITALISED = r"(?:[a-z]{1,3}\d?)?[A-Z][\w+&’'-]*(?:\.\d)?"
_NAME = rf"{_CAPITALISED}(?: (?:(?:of|for|and|in) )?{_CAPITALISED}| v?\d[\d.]{{0,3}}(?<!\.)){{0,6}}"
_PLAIN = r"(?:(?!(?:and|or|the|an?|of|in|to|for|with|on|as|is|by|from|that|this|our)\b)[a-z-]+,? )"
_NAMED = re.compile(
    rf"{_HEAD},? (?:\w+ ){{0,4}}?(?:called|named|dubbed|termed|known as|we call) [“\"‘]?"
    rf"(?P<called>{_NAME})|{_HEAD} \((?P<short>[A-Z]\w*[A-Z][\w-]*)[),;]"
    rf"|(?<![\w-])(?P<name>{_NAME})(?: \((?P<bracket>[A-Z][\w-]{{1,15}})\))?"
    r"(?: \([^()]{4,50}\d\))?"
    rf"(?:(?P<head>[”\"]? {_PLAIN}?{_HEAD})|(?P<apposed>(?:,|:| is) (?:an?|the first) "
    rf"(?:[\w-]+,? ){{0,5}}?{_HEAD}))?"
)
_SHORT_NAME = re.compile(rf"(?: {_HEAD})? \(([A-Z]\w*[A-Z][\w-]*)[),;]")
_LOOSE_HEAD = re.compile(
    r" (?:(?:training|test|evaluation|development) (?:sets?|data)|data|collection)\b"
)
_OWN_HEAD = re.compile(r"\b(?:Corpus|Corpora|Data ?[Ss]ets?|Tree[Bb]ank|Benchmark|Database)\b")
_COMMON = re.compile(
    r"(?:The|An?|Our|Th(?:is|ese|at|eir|ose)|Its|Any|Each|Both|All|Some|Most|Other|Such|For|In|On"
    r"|From"
    r"|With|Of|To|As|We|Using|Since|While|When|Although|Because|However|If|And|Two|Three|Four|One"
    r"|New"
    r"|Train(?:ing)?|Test(?:ing|\d|[A-C])?|Dev(?:elopment)?|Trial|Gold|Evaluation|Validation"
    r"|Parallel|Shared"
    r"|Monolingual|Multilingual|Annotated|Large|Existing|Official|Full|Final|Original|Standard"
    r"|(?:Sub-?)?[Tt]asks?|Tracks?|Table|Figure|Section|Appendix|NLP|NER|MT|QA|NLI|LLMs?|AI|ASR|NLG"
    r"|Twitter|Reddit|SMS|S[Ee][Mm]-?E[Vv]\S+|WMT|CoNLL|POS|WSD|SMT|Corpus|Corpora|Data|Datasets?"
    r"|Sets?|Benchmark|Treebank|Database|and|of|for|in"
    r"|[A-Z]|[\d.]+|\w+['’]s|\S+-(?:tagged|based|specific|level|annotated|related|generated|style"
    r"|like))"
    r"(?: |$)"
)
_MOST = 8


def find_datasets(passages: Sequence[Passage], rankers: Rankers = shipped) -> tuple[Value, ...]:
    found = values(rankers("datasets").accepted(dataset_candidates(passages))[:_MOST])
    return tuple(v for v in found if not any(o.name.startswith(f"{v.name} ") for o in found))


def dataset_candidates(passages: Sequence[Passage]) -> list[Found]:
    found = []
    spelt: dict[str, str] = {}
    for passage in passages:
        for name, start, end, _ in dataset_mentions(passage):
            is_listed = name in vocabulary("datasets").names
            features = around(passage, start, end) | {
                f"name:{name if is_listed else 'coined'}": 0.7,
                f"shape:{is_listed}|{name.istitle()}|{' ' in name}": 1.0,
            }
            key = re.sub(r"\W|corpus|data ?set", "", name.lower())
            found.append(Candidate(spelt.setdefault(key, name), features, passage.source))
    return with_counts(found, passages)


def dataset_mentions(sentence: Words) -> Iterator[Mention]:
    known = list(vocabulary("datasets").find(sentence))
    yield from known
    if _HEADS.isdisjoint(sentence.folded):
        return
    for match in _NAMED.finditer(sentence.text):
        start, end = match.span(next(g for g in ("called", "short", "name") if match[g]))
        name = sentence.text[start:end]
        if match["name"] and not (match["head"] or match["apposed"] or _stands_alone(match)):
            continue
        while (common := _COMMON.match(name)) and not re.match(r"Corpus of|New York", name):
            name, start = name[common.end() :], start + common.end()
        if not _OWN_HEAD.search(name) and not match["called"]:
            name = re.split(r" (?:and|of|for|in) (?!.* (?:and|of|for|in) )", name)[-1]
            start = end - len(name)
        if any(other.start < end and start < other.end for other in known):
            continue
        if _is_name(name, opens_sentence=start == 0):
            short = _SHORT_NAME.match(sentence.text, end)
            yield Mention(short[1] if short else name, start, end, False)


def _stands_alone(match: re.Match[str]) -> bool:
    """True for "Brown Corpus" and "the ACE data", but not for "Corpus Filtering"."""
    name = match["name"]
    if own := _OWN_HEAD.search(name):
        return bool(re.fullmatch(r"| (?:of|for) .*| v?[\d.]+", name[own.end() :]))
    is_acronym = name[1:] != name[1:].lower() and not name.istitle()
    return is_acronym and bool(_LOOSE_HEAD.match(match.string, match.end("name")))


def _is_name(name: str, *, opens_sentence: bool) -> bool:
    """False for the words that only describe in "the Tamil corpus" and "Large corpora"."""
    rest = name
    for language in reversed(list(vocabulary("languages").find(Words(name)))):
        rest = rest[: language.start] + rest[language.end :]
    words = [w for w in re.split(r"[ -]", rest) if w and not _COMMON.match(w)]
    if not words:
        return name.endswith("Treebank") and rest != name
    return not (opens_sentence and name.istitle() and " " not in name)
