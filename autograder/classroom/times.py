"""Times as people and LMSs write them. nbgrader's own parser misreads ` +0900` and `JST`."""

import re
import unicodedata
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from zoneinfo import ZoneInfo, available_timezones

from autograder.problem import Problem

_TIME = re.compile(
    r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?:(?:T|,? +)(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)?(?: *([AP]M)\b)?)? *(.*)", re.I
)
_OFFSET = re.compile(r"(?:UTC|GMT)? *([-+])(\d\d?):?(\d\d)?", re.I)
# Only abbreviations with one common meaning: CST, IST and BST each have several.
_HOURS = {
    "Z": 0, "UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "SGT": 8, "HKT": 8, "JST": 9, "KST": 9,
    "AEST": 10, "AEDT": 11, "NZST": 12, "NZDT": 13, "EST": -5, "EDT": -4, "CDT": -5, "MST": -7, "MDT": -6,
    "PST": -8, "PDT": -7,
}  # fmt: skip


def find_zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (KeyError, ValueError, OSError):
        for known in available_timezones():
            if known.lower() == name.strip().lower():
                return ZoneInfo(known)
    raise Problem(f"'{name}' is not a time zone. Use a name such as Asia/Tokyo, or an offset after a time.")


def parse_time(text: str, zone: ZoneInfo) -> datetime:
    """The moment as nbgrader stores it: UTC, with no zone attached. A date alone means the end of that day."""
    match = _TIME.fullmatch(unicodedata.normalize("NFKC", text).strip())
    if not match:
        raise Problem(f"'{text.strip()[:60]}' is not a time. Write the year first, as in 2027-01-15 23:59.")
    year, month, day, hour, minute, second, half, suffix = match.groups()
    clock = [int(hour), int(minute), int(second or 0)] if hour else [23, 59, 59]
    if half:
        clock[0] = clock[0] % 12 + 12 * (half.upper() == "PM")
    try:
        local = datetime(int(year), int(month), int(day), clock[0], clock[1], clock[2])
        return local.replace(tzinfo=_zone_of(suffix, local, zone)).astimezone(UTC).replace(tzinfo=None)
    except (ValueError, OverflowError) as error:
        raise Problem(f"'{text.strip()[:60]}' is not a time: {error}.") from None


def show_time(moment: datetime, zone: ZoneInfo) -> str:
    return moment.replace(tzinfo=UTC).astimezone(zone).isoformat(" ", "seconds")


def show_duration(seconds: float) -> str:
    minutes = int(-(-seconds // 60))
    parts = [(minutes // 1440, "d"), (minutes // 60 % 24, "h"), (minutes % 60, "min")]
    return " ".join(f"{count} {unit}" for count, unit in parts if count)


def _zone_of(suffix: str, local: datetime, default: ZoneInfo) -> tzinfo:
    if not suffix or suffix.upper() == default.tzname(local):
        return default
    if offset := _OFFSET.fullmatch(suffix):
        sign = -1 if offset[1] == "-" else 1
        return timezone(sign * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    if suffix.upper() in _HOURS:
        return timezone(timedelta(hours=_HOURS[suffix.upper()]))
    return find_zone(suffix)
