"""Dates as people write them. A column is read as a whole, so that one order holds throughout."""

import re
from collections.abc import Callable, Sequence
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_BLANKS = {"", "na", "n/a", "nan", "nat", "null", "none"}
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# Names with several meanings (IST, CST, BST) are left out on purpose.
_ZONE_HOURS = {
    **{"z": 0, "ut": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "cet": 1, "cest": 2, "eet": 2},
    **{"eest": 3, "jst": 9, "aest": 10, "aedt": 11, "est": -5, "edt": -4, "cdt": -5, "mst": -7},
    **{"mdt": -6, "pst": -8, "pdt": -7},
}

_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:|$)|\d{8}T\d{4}")
_NUMBER = re.compile(r"(\d+(?:[.,]\d+)?)(e\+?\d\d?)?", re.IGNORECASE)
_GROUPED_NUMBER = re.compile(r"\d{1,3}([,. '’])\d{3}(\1\d{3})+")
_CLOCK = re.compile(
    r"(?<![\d:])(?P<hour>\d\d?)(?=:\d\d|\s?[ap]\.?m\b)"
    r"(?::(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?)?"
    r"(?:\s?(?P<half>[ap])\.?m\b\.?)?"
    r"(?:\s?(?P<zone>[a-z]{1,4})\b)?"
    r"(?:\s?(?P<sign>[+-])(?P<hours>\d\d?)(?::?(?P<minutes>\d\d))?\b)?"
    r"(?:\s?\([a-z ]+\))?"
)
_FIGURES = re.compile(r"(?:[a-z]{3,9},? )?(\d{1,4})([-/. ]) ?(\d\d?)\2 ?(\d{1,4})\.?")
_FLAGS = "say which with --day-first or --month-first"


class DateError(Exception):
    """A cell is no date, or the column can be read in two ways. It never holds the cell."""

    def __init__(self, cause: str, remedy: str = "", index: int = 0) -> None:
        super().__init__(cause, remedy, index)
        self.cause, self.remedy, self.index = cause, remedy, index


class _Unsettled(NamedTuple):
    """A date such as 01/02/2024, read both ways; ``None`` where that way gives no date."""

    day_first: datetime | None
    month_first: datetime | None
    year_first: date | None
    looks_iso: bool


def parse_dates(
    cells: Sequence[str],
    day_first: bool | None = None,
    caution: Callable[[str], None] = lambda _message: None,
) -> list[datetime | None]:
    """Each cell in UTC, or ``None`` if it is blank. A time with no zone is taken as UTC.

    Without ``day_first``, the cells must settle the order. ``caution`` is told of any doubt.
    """
    read = [_parse(cell, index) for index, cell in enumerate(cells)]
    unsettled = {index: value for index, value in enumerate(read) if isinstance(value, _Unsettled)}
    if unsettled:
        settled = [value for value in read if isinstance(value, datetime)]
        if day_first is None:
            day_first = _settle(unsettled)
        if settled and _half_converted(settled, list(unsettled.values())):
            caution("a spreadsheet seems to have converted some dates, swapping day and month")
    dates: list[datetime | None] = []
    for index, value in enumerate(read):
        if isinstance(value, _Unsettled):
            value = value.day_first if day_first else value.month_first
            if value is None:
                order = "day" if day_first else "month"
                raise DateError(
                    f"the date cannot be {order} first", "use one order in a file", index
                )
        dates.append(value)
    offsets = {value.utcoffset() for value in dates if value}
    if None in offsets and offsets - {None, timedelta(0)}:
        caution("some times have a zone and some have none; those with none are taken as UTC")
    return [value and _in_utc(value) for value in dates]


def telling_dates(cells: Sequence[str]) -> list[str]:
    """The few cells that decide all that ``parse_dates`` decides for the column as a whole.

    With them in front, any part of the column is read as it would be within the whole.
    """
    firsts: dict[object, int] = {}
    leading, trailing = [], []
    for index, cell in enumerate(cells):
        value = _parse(cell, index)
        kind: object = None
        if isinstance(value, datetime):
            kind = (value.day <= 12, _zone_kind(value))
        elif value and (either := value.day_first or value.month_first):
            is_open = value.day_first != value.month_first
            kind = (*map(bool, value), is_open, _zone_kind(either))
            trailing.append((either.date(), index))
            if value.year_first:
                leading.append((value.year_first, index))
        firsts.setdefault(kind, index)
    ends = {pick(days)[1] for days in (leading, trailing) if days for pick in (min, max)}
    return [cells[index] for index in sorted({*firsts.values(), *ends})]


def _zone_kind(value: datetime) -> tuple[bool, bool]:
    return value.tzinfo is None, bool(value.utcoffset())


def _in_utc(value: datetime) -> datetime:
    return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


def _settle(dates: dict[int, _Unsettled]) -> bool:
    if _year_could_be_first(list(dates.values())):
        raise DateError(
            "the two-digit year could come first or last",
            "write it in full, or, if it is last, give --day-first or --month-first",
            min(dates),
        )
    for value in dates.values():
        if value.day_first is None or value.month_first is None:
            return value.month_first is None
    for index, value in dates.items():
        if value.day_first != value.month_first:
            raise DateError("the dates could be day first or month first", _FLAGS, index)
    return True


def _year_could_be_first(dates: Sequence[_Unsettled]) -> bool:
    """24-03-15 always could. So can 24/03/15, where a last year would scatter posts over ages."""
    leading = [value.year_first for value in dates if value.year_first]
    if len(leading) < len(dates):
        return False
    trailing = [day.date() for value in dates if (day := value.day_first or value.month_first)]
    scatter = max(trailing) - min(trailing)
    is_scattered = scatter.days > 2 * 365 and scatter > 4 * (max(leading) - min(leading))
    return is_scattered or all(value.looks_iso for value in dates)


def _half_converted(settled: Sequence[datetime], unsettled: Sequence[_Unsettled]) -> bool:
    """A spreadsheet set to the other order converts the dates it can, and leaves the rest."""
    return all(value.day <= 12 for value in settled) and not any(
        value.day_first and value.month_first for value in unsettled
    )


def _parse(cell: str, index: int) -> datetime | _Unsettled | None:
    try:
        if len(cell) > 100:
            raise ValueError
        value = _parse_cell(cell)
        if isinstance(value, datetime) and not 1900 <= value.year <= 2200:
            raise ValueError
    except DateError as error:
        cause, remedy = error.cause, error.remedy
    except (ValueError, ArithmeticError):
        cause, remedy = "the timestamp is not a date", "write it as 2024-03-31 14:05"
    else:
        return value
    # Raised out here, as the errors caught above quote the cell.
    raise DateError(cause, remedy, index)


def _parse_cell(cell: str) -> datetime | _Unsettled | None:
    if _ISO.match(cell):
        try:
            return datetime.fromisoformat(cell)
        except ValueError:
            pass
    text = " ".join(cell.lower().replace("−", "-").split()).lstrip("'")
    if text in _BLANKS:
        return None
    if _GROUPED_NUMBER.fullmatch(text):
        text = re.sub(r"\D", "", text)
    if number := _NUMBER.fullmatch(text):
        return _from_number(number[1].replace(",", "."), number[2] or "")
    clock = _CLOCK.search(text)
    if clock:
        text = f"{text[: clock.start()]} {text[clock.end() :]}"
    days = _read_day(re.sub(r"(?<=\d)t\b|\bat\b", " ", text).strip(" ,-@_"))
    if isinstance(days, date):
        return _at(days, clock)
    day_first, month_first, year_first, looks_iso = days
    return _Unsettled(
        _at(day_first, clock) if day_first else None,
        _at(month_first, clock) if month_first else None,
        year_first,
        looks_iso,
    )


def _from_number(digits: str, exponent: str) -> datetime:
    if exponent and len(digits) <= 7:
        raise DateError("the timestamp has been rounded", "export it again with all its digits")
    if not exponent and digits.isdigit() and len(digits) in (8, 12, 14) and digits[:2] <= "21":
        return datetime.fromisoformat(f"{digits[:8]}T{digits[8:] or '00'}")
    number = Decimal(digits + exponent)
    if 20_000 <= number < 80_000:  # Days, from 1954 to 2119.
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(number * 86_400))
    for per_second in (1, 10**3, 10**6, 10**9):
        if 10**8 <= number / per_second < 5 * 10**9:  # From 1973 to 2128.
            return _EPOCH + timedelta(microseconds=int(number * 10**6 / per_second))
    raise DateError(
        "the timestamp is a number, but neither an epoch time nor a spreadsheet date",
        "if it only gives the order, call the column post_index",
    )


def _at(day: date, clock: re.Match[str] | None) -> datetime:
    if clock is None:
        return datetime(day.year, day.month, day.day)
    hour, minute, second = (int(clock[part] or 0) for part in ("hour", "minute", "second"))
    if clock["half"] and hour <= 12:
        hour = hour % 12 + (12 if clock["half"] == "p" else 0)
    fraction = int((clock["fraction"] or "")[:6].ljust(6, "0"))
    if (hour, minute, second) == (24, 0, 0):
        day, hour = day + timedelta(days=1), 0
    return datetime(day.year, day.month, day.day, hour, minute, second, fraction, _zone(clock))


def _zone(clock: re.Match[str]) -> timezone | None:
    if clock["sign"]:
        offset = timedelta(hours=int(clock["hours"]), minutes=int(clock["minutes"] or 0))
        return timezone(-offset if clock["sign"] == "-" else offset)
    if clock["zone"] in (None, "on"):
        return None
    if clock["zone"] not in _ZONE_HOURS:
        raise DateError("the time zone is unknown or has several meanings", "write it as +01:00")
    return timezone(timedelta(hours=_ZONE_HOURS[clock["zone"]]))


@lru_cache(maxsize=8192)
def _read_day(text: str) -> date | tuple[date | None, date | None, date | None, bool]:
    figures = _FIGURES.fullmatch(text)
    if figures is None:
        return _read_written_day(text)
    first, mark, middle, last = figures.groups()
    if len(first) == 4:
        return date(int(first), int(middle), int(last))
    if len(first) > 2 or len(last) not in (2, 4):
        raise ValueError
    day_first = _valid(_year(last), int(middle), int(first))
    month_first = _valid(_year(last), int(first), int(middle))
    if day_first is None and month_first is None:
        raise ValueError
    is_short = len(first) == len(last) == 2
    year_first = _valid(_year(first), int(middle), int(last)) if is_short else None
    return day_first, month_first, year_first, mark == "-"


def _year(digits: str) -> int:
    if len(digits) == 4:
        return int(digits)
    return int(digits) + (1900 if int(digits) >= 69 else 2000)


def _valid(year: int, month: int, day: int) -> date | None:
    try:
        return date(year, month, day) if 1900 <= year <= 2200 else None
    except ValueError:
        return None


def _read_written_day(text: str) -> date:
    """A month's name, a day and a year. Nothing is filled in from today's date."""
    from dateutil.parser import parserinfo

    names = parserinfo()
    words = [w for w in re.findall(r"[^\W\d]+", text) if not names.jump(w)]
    months = [names.month(word) for word in words if names.weekday(word) is None]
    figures = re.findall(r"\d+", text)
    if len(months) != 1 or months[0] is None or len(figures) != 2:
        raise ValueError
    day, year = reversed(figures) if len(figures[0]) == 4 else figures
    if len(year) not in (2, 4):
        raise ValueError
    return date(_year(year), months[0], int(day))
