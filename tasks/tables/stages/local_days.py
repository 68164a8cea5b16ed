"""Each clip gains the working day on which it was recorded, by the project's clock."""

from curator_tui.toolkit import Fault

PHASE = "features"
NAMES = ["add_local_day add_working_day date_clips"]
SETTINGS = {
    "TIME_ZONE": ["Europe/Berlin", "Europe/Paris", "Europe/Madrid"],
    "DAY_STARTS_AT": [3, 4, 5],
}
CONTRACT = """Each clip gains `day`, written as in `2024-03-09`: the date of `recorded_at` on the clocks of `$TIME_ZONE`, summer time included. A working day starts at $DAY_STARTS_AT in the morning by those clocks, so a clip from before that hour belongs to the day before."""
CODE = [
    '''
def add_local_day(df):
    """Late sittings are paid as part of the day on which they began."""
    instant = pd.to_datetime(df["recorded_at"], format=TIME_FORMAT, utc=True)
    clock = instant.dt.tz_convert(TIME_ZONE).dt.tz_localize(None)
    shifted = clock - pd.Timedelta(hours=DAY_STARTS_AT)
    return df.assign(day=shifted.dt.strftime("%Y-%m-%d"))
''',
    '''
def add_local_day(df):
    """Late sittings are paid as part of the day on which they began."""
    instant = pl.col("recorded_at").str.to_datetime(TIME_FORMAT, time_zone="UTC")
    clock = instant.dt.convert_time_zone(TIME_ZONE).dt.replace_time_zone(None)
    shifted = clock - pl.duration(hours=DAY_STARTS_AT)
    return df.with_columns(day=shifted.dt.strftime("%Y-%m-%d"))
''',
]
ODDITIES = {'"%Y-%m-%d"': '"%F"', "hours=DAY_STARTS_AT": "minutes=60 * DAY_STARTS_AT"}
FAULTS = [
    Fault(
        "fixed offset",
        "In summer, clips from the first hour of the working day are dated the day before.",
        "The zone's offset changes with summer time, so it cannot be a constant.",
        {
            "instant.dt.tz_convert(TIME_ZONE).dt.tz_localize(None)": 'instant + pd.Timestamp("2024-01-01", tz=TIME_ZONE).utcoffset()',
            "instant.dt.convert_time_zone(TIME_ZONE).dt.replace_time_zone(None)": "instant + instant.dt.convert_time_zone(TIME_ZONE).dt.base_utc_offset()",
        },
    ),
    Fault(
        "back to UTC",
        "Clips from early in the working day are dated the day before.",
        "The zone must be dropped with the local time kept, not converted away.",
        {
            ".dt.tz_localize(None)": ".dt.tz_convert(None)",
            ".dt.replace_time_zone(None)": '.dt.convert_time_zone("UTC")',
        },
    ),
    Fault(
        "hours added",
        "Clips from the late evening are dated the next day.",
        "The start of the day is subtracted from the clock.",
        {"clock - ": "clock + "},
    ),
    Fault(
        "year of the week",
        "Clips from the last days of December are dated a year ahead.",
        "`%G` is the year of the ISO week; the calendar year is `%Y`.",
        {'"%Y-%m-%d"': '"%G-%m-%d"'},
    ),
    Fault(
        "shifted across the change of clocks",
        "On the morning when the clocks go forward, some clips are dated the day before.",
        "The hours are taken off the wall clock, so the zone is dropped first.",
        {".dt.tz_localize(None)": "", ".dt.replace_time_zone(None)": ""},
        held_out=True,
    ),
]


def rows(draft):
    start = draft.DAY_STARTS_AT
    for day, hour in (
        ("2024-07-{10-28}", start - 2),
        ("2024-07-{10-28}", start - 3),
        ("2024-01-{10-28}", start - 1),
        ("2024-01-{10-28}", start - 2),
        ("2024-05-{10-28}", 21),
        ("2024-12-{30-31}", 11),
        ("2024-03-31", start - 2),
    ):
        yield draft.row(recorded_at=draft.fill(f"{day}T{hour:02}:" + "{10-59}:{10-59}Z"))
