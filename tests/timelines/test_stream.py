"""The stream is held against the reader of whole files, with slices of a few rows."""

import csv
import json
import random
import tracemalloc

import pytest

from cuespan.errors import InputError, held_warnings
from cuespan.timelines.readers import collect_timelines, slices, stream
from cuespan.timelines.readers.stream import TimelineStream

DATES = [
    *(["2024-03-{day:02}"], ["{day:02}/02/2024"], ["0{month}/02/2024"], ["02/{day:02}/24"], [""]),
    *(["0{month}/02/2024", "25/02/2024"], ["0{month}/02/2024", "02/25/2024"], ["", "2024-03-01"]),
    *(["2024-03-0{month}", "25/02/2024"], ["2024-03-01 09:00", "2024-03-01T09:00+02:00"]),
    *(["24/03/{day:02}"], ["24-03-0{month}", "31-03-24"], ["2024-03-01", "soon"], ["NA", ""]),
]
# Of each choice, the first spelling is the usual one, and any second is on a few rows.
COLUMNS = {
    "user_id": [["u{user}"], ["{user}.0"], ["{user}.0", "x"], ["u{user}", "[deleted]"], [""]],
    "timeline_id": [["t{timeline}"], ["{timeline}.0"], [""], ["t{timeline}", ""], ["", "t{row}"]],
    "post_id": [["p{row}"], ["{row}.0"], ["{row}.0", '="{row}"'], [""], ["", "p"], ["'-{row}"]],
    "timestamp": DATES,
    "time": [["{month}:30"], ["", "9:30"]],
    "post_index": [["{row}"], [""], ["", "1"]],
    "title": [["", "A title"]],
    "label": [["O", "IS"], ["0"], ["0", "1"], ["sad", "Sad"], ["O", "odd"], ["{own}", "IS"]],
    "switch": [["", "S"], [""]],
    "risk_level": [["low"], ["", "severe"], ["low", "unheard"]],
    "split": [["train", "test"], ["train", "other"], ["{month}"]],
}
USUAL = ("user_id", "timestamp")
TEXTS = [["It was a day, {row}"], [""], ["", "a day"], ["hoy es un día muy malo", "the day"]]


@pytest.fixture(autouse=True)
def small_slices(monkeypatch):
    monkeypatch.setattr(stream, "_BYTES_SLICED", 0)
    monkeypatch.setattr(stream, "_SIZE_KEPT", -1)
    monkeypatch.setattr(slices, "_SLICE_ROWS", 4)
    monkeypatch.setattr(slices, "_BLOCK_ROWS", 7)


def write(path, rows):
    path.parent.mkdir(exist_ok=True)
    with path.open("w", encoding="utf-8", newline="") as file:
        if path.suffix == ".jsonl":
            file.writelines(json.dumps(row) + "\n" for row in rows)
        else:
            writer = csv.DictWriter(file, list(rows[0]))
            writer.writeheader()
            writer.writerows(rows)
    return path


def invented_rows(dice, first=0):
    names = [name for name in COLUMNS if dice.random() < (0.9 if name in USUAL else 0.25)]
    chosen = {name: dice.choice(COLUMNS[name]) for name in names} | {"text": dice.choice(TEXTS)}
    rows = []
    for row in range(first, first + 36):
        values = {
            "row": row,
            "timeline": row // 3,
            "user": row // 6,
            "own": "O" if row % 3 else "x",
        }
        values |= {"day": dice.randint(1, 28), "month": dice.randint(1, 9)}
        rows.append(
            {
                name: spellings[-(dice.random() < 0.05)].format(**values)
                for name, spellings in chosen.items()
            }
        )
    if dice.random() < 0.2:
        rows.insert(dice.randrange(36), rows.pop(dice.randrange(36)))
    return rows


def streamed(paths, columns=None, day_first=None):
    """The stream, once it is known to give what the reader of whole files gives."""
    with held_warnings() as expected:
        timelines, errors = collect_timelines(paths, columns=columns, day_first=day_first)
    with held_warnings() as given:
        found = TimelineStream(paths, columns or {}, day_first)
        assert list(found) == list(found) == timelines
    assert (given, [*map(str, found.errors)]) == (expected, [*map(str, errors)])
    return found


def test_slices_read_as_the_whole_file_does(tmp_path, monkeypatch):
    def whole(self, path):
        unsliced.add(path)
        return original(self, path)

    original, unsliced, sliced = stream._Outlines._whole, set(), 0
    monkeypatch.setattr(stream._Outlines, "_whole", whole)
    for seed in range(120):
        dice = random.Random(seed)
        ending = dice.choice(["csv", "jsonl"])
        paths = [
            write(tmp_path / str(seed) / f"{name}.{ending}", invented_rows(dice, first))
            for name, first in [("train", 0), ("test", dice.choice([30, 36]))][: dice.randint(1, 2)]
        ]
        columns = {"part": "split"} if dice.random() < 0.1 else {}
        found = streamed(paths, columns, dice.choice([None, None, True, False]))
        sliced += bool(found.outlines) and unsliced.isdisjoint(map(str, paths))
    assert sliced > 30


def test_one_late_date_settles_the_first_timeline(tmp_path):
    rows = [{"user": f"{n}.0", "date": "01/02/2024", "text": "a day"} for n in range(20)]
    rows.append({"user": "last", "date": "02/25/2024", "text": "a day"})
    found = streamed([write(tmp_path / "posts.csv", rows)])
    first = next(iter(found))
    assert (first.id, first.posts[0].timestamp.month, found.outlines[0].posts) == ("0.0", 1, ())


def test_lists_of_posts_and_files_of_levels(tmp_path):
    rows = [
        {"User": f"u{n}", "Post": "['a day', 'a night']", "Label": "Ideation"} for n in range(9)
    ]
    assert len(streamed([write(tmp_path / "lists.csv", rows)]).outlines) == 9
    posts = [{"user_id": f"u{n // 2}", "date": "2024-03-01", "text": "a day"} for n in range(18)]
    levels = [{"user_id": f"u{n}", "risk_level": "b", "fold": n % 2} for n in range(10)]
    paths = [write(tmp_path / "posts.csv", posts), write(tmp_path / "levels.csv", levels)]
    assert {(each.risk_level, each.posts[0].fold) for each in streamed(paths)} == {
        ("low", "0"),
        ("low", "1"),
    }


def test_a_folder_of_other_formats_is_read_a_file_at_a_time(tmp_path):
    writing = "<WRITING><DATE>2024-03-01 09:00:00</DATE><TEXT>a day</TEXT></WRITING>"
    (tmp_path / "a.xml").write_text(f"<INDIVIDUAL><ID>a</ID>{writing}</INDIVIDUAL>", "utf-8")
    tsv = "postid\tdate\ttitle\tcontent\n1\t01-02-2024, 09:00:00\t\ta day\n"
    (tmp_path / "b.tsv").write_text(tsv, "utf-8")
    record = {"user_id": "c", "date": "2024-03-01", "text": "a day"}
    (tmp_path / "c.json").write_text(json.dumps([record]), "utf-8")
    indexed = {"timeline_id": "d", "posts": [{"post_index": 1, "post": "a day"}]}
    (tmp_path / "d.json").write_text(json.dumps(indexed), "utf-8")
    held = {each.id: bool(each.posts) for each in streamed([tmp_path]).outlines}
    assert held == {"a": False, "b": False, "c": False, "d": True}


def test_a_file_that_changes_between_the_passes_is_refused(tmp_path):
    rows = [{"user": f"u{n}", "date": "2024-03-01", "text": "a day"} for n in range(20)]
    found = iter(TimelineStream([path := write(tmp_path / "posts.csv", rows)], {}, None))
    next(found)
    write(path, rows[1:])
    with pytest.raises(InputError, match="changed during the run"):
        list(found)


def test_memory_does_not_follow_the_posts(tmp_path, monkeypatch):
    monkeypatch.setattr(slices, "_SLICE_ROWS", 20)

    def peak(users):
        text = "." * 30_000
        rows = [{"user": n // 10, "date": "2024-03-01", "text": text} for n in range(users * 10)]
        path = write(tmp_path / f"{users}.jsonl", rows)
        tracemalloc.start()
        assert sum(1 for _ in TimelineStream([path], {}, None)) == users
        _, most = tracemalloc.get_traced_memory()
        tracemalloc.stop()
        return most

    assert peak(60) < 1.3 * peak(12)
