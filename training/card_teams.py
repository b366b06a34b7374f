"""Invented reports of participation, put together from clauses whose meaning is known.

Real papers mostly give the right count first, and only it. These mix it with counts of
registrations, papers, single subtasks and earlier editions, in every order.
"""

import random

SUBMITTED = (
    "{n} teams submitted {work}",
    "{n} teams made {adjective} submissions",
    "a total of {n} {teams} submitted {m} runs",
    "we received {m} runs from {n} {teams}",
    "we got {work} from {n} different teams",
    "{n} teams handed in {m} runs",
    "{n} teams took part in the test phase",
    "the final evaluation had {n} teams",
    "{n} teams are on the final leaderboard",
    "{work} were submitted by {n} {teams}",
    "the number of teams that submitted {work} was {n}",
    "there were {m} submissions from {n} teams",
)
OF_THEM = (
    ", and {n} of them submitted {work}",
    ", of which {n} submitted {work}",
    ", out of which {n} teams made {adjective} submissions",
    ", with {n} submitting {work}",
    ", with {n} teams making {adjective} submissions",
    ", but only {n} eventually submitted {work}",
    ". Among them, {n} {teams} submitted {work}",
    ". Of these, {n} uploaded {work}",
    ", and we received {work} from {n} of them",
)
TOOK_PART = (
    "{n} {teams} participated",
    "a total of {n} teams participated in the shared task",
    "the task attracted {n} teams",
    "our challenge drew {n} participating teams",
    "there were {n} participating {teams}",
    "the task saw participation from {n} teams",
    "{n} teams from universities and companies took part",
    "this year, {n} teams competed",
)
REGISTERED = (
    "{n} {teams} registered",
    "{n} participants registered for the task",
    "{n} teams signed up",
    "{n} {teams} expressed interest",
    "{n} participants downloaded the data",
    "the task had {n} registered teams",
    "{n} teams submitted {work} in the development phase",
)
ASIDE = (
    "{few} teams submitted system description papers",
    "{few} of them wrote working notes",
    "{few} teams entered Subtask {label}",
    "{few} teams submitted {work} for the {part} track",
    "the top {few} teams used ensembles",
    "{few} teams beat the baseline",
)
EARLIER = (
    "last year, {n} teams submitted {work}",
    "in {year}, {n} teams submitted {work}",
    "the previous edition attracted {n} teams",
    "Orchard-{year} had {n} participating teams",
)
NO_TOTAL = (
    "{n} teams submitted {work} for Subtask A, and {few} teams for Subtask B",
    "we received runs from {few} teams for {part} and from {n} teams for {other}",
    "{n} teams took part in the {part} track and {few} in the {other} track",
    "for Task {label}, {n} teams submitted {work}",
    "more than {m} teams participated",
    "the task attracted over {m} participants",
)
_WORDS = {
    "work": ("runs", "results", "predictions", "systems", "their outputs", "valid runs"),
    "teams": ("teams", "teams", "groups", "research groups"),
    "adjective": ("official", "valid", "final"),
    "label": "ABC123",
    "part": ("closed", "English", "retrieval", "Spanish"),
    "other": ("open", "Hindi", "generation", "French"),
    "year": ("2019", "2021", "2022", "2023"),
}


def report(rng: random.Random) -> tuple[str, int]:
    """A passage of 2024, and the teams that it says submitted, or else took part; 0 for neither."""
    count = rng.randint(4, 60)

    def clause(kind: tuple[str, ...], number: int) -> str:
        words = {name: rng.choice(choices) for name, choices in _WORDS.items()}
        few, many = rng.randint(2, count - 1), rng.randint(70, 400)
        return rng.choice(kind).format(n=number, few=few, m=many, **words)

    more = count + rng.randint(1, 150)
    core, right = rng.choice(
        [
            (clause(SUBMITTED, count), count),
            (clause(TOOK_PART, count), count),
            (f"{clause(REGISTERED, more)}{clause(OF_THEM, count)}", count),
            (f"{clause(TOOK_PART, more)}{clause(OF_THEM, count)}", count),
            (f"{clause(REGISTERED, more)}, and {clause(SUBMITTED, count)}", count),
            (f"while {clause(REGISTERED, more)}, {clause(SUBMITTED, count)}", count),
            (f"{clause(SUBMITTED, count)}, out of {more} who registered", count),
            (f"{clause(EARLIER, more)}. {clause(SUBMITTED + TOOK_PART, count)}", count),
            (f"{clause(TOOK_PART, count)}, compared to {more} teams in 2023", count),
            (clause(NO_TOTAL, count), 0),
            (clause(REGISTERED[:-1] + EARLIER, count), 0),
        ]
    )
    if rng.random() < 0.35:
        core += rng.choice((", and ", ". ")) + clause(ASIDE, 0)
    return " ".join(f"{sentence[0].upper()}{sentence[1:]}." for sentence in core.split(". ")), right
