"""A missing device is taken from the clip before it in the same session."""

from family import moment

from curator_tui.toolkit import Fault

PHASE = "cleaning"
HELD_OUT = True
NAMES = ["fill_devices carry_device_forward complete_devices"]
CONTRACT = """Recorders log the `device` only when it changes. Where it is null, it is taken from the latest earlier clip of the same `session` that has one, going by `recorded_at` and not by the order of the rows, however many clips back that is. If there is none, it becomes `unknown`."""
CODE = [
    """
def fill_devices(df):
    by_time = df.sort_values("recorded_at", kind="stable")
    carried = by_time.groupby("session")["device"].ffill()
    df = df.copy()
    df["device"] = carried.fillna("unknown")  # aligned by the index
    return df
""",
    """
def fill_devices(df):
    carried = pl.col("device").forward_fill()
    carried = carried.over("session", order_by="recorded_at")
    return df.with_columns(carried.fill_null("unknown"))
""",
]
ODDITIES = {
    ".forward_fill()": '.fill_null(strategy="forward")',
    'kind="stable"': 'kind="mergesort"',
}
FAULTS = [
    Fault(
        "across sessions",
        "The first clip of some sessions has somebody else's device.",
        "The fill must stay within the session.",
        {'.groupby("session")': ""},
    ),
    Fault(
        "in the order of the rows",
        "Clips that were uploaded out of order have the wrong device.",
        "Earlier means by time, not by row.",
        {
            '    by_time = df.sort_values("recorded_at", kind="stable")\n    carried = by_time': "    carried = df",
            ', order_by="recorded_at"': "",
        },
    ),
    Fault(
        "filled backwards",
        "Clips from before a change of microphone carry the new one's name.",
        "The device comes from the clip before, not the one after.",
        {".ffill()": ".bfill()", ".forward_fill()": ".backward_fill()"},
    ),
    Fault(
        "one clip only",
        "In longer sessions, most clips have an unknown device.",
        "The device is carried over any number of clips.",
        {".ffill()": ".ffill(limit=1)", ".forward_fill()": ".forward_fill(limit=1)"},
    ),
    Fault(
        "grouped by speaker",
        "A speaker's device is carried over from one sitting into the next.",
        "The fill is within a session, and a speaker may have several.",
        {'("session"': '("speaker"'},
    ),
]


def rows(draft):
    def session(devices, who, day):
        name = draft.unique("s{1000-9999}")
        return [
            draft.row(session=name, speaker=who, device=device, recorded_at=f"{day}T11:0{n}:00Z")
            for n, device in enumerate(devices)
        ]

    who, day = draft.row()["speaker"], moment(draft)[:8]
    yield session(["headset", None, None], who, day + "11")
    yield session([None, "phone"], who, day + "12")
    yield session(["laptop", None, "usb mic"], draft.row()["speaker"], day + "14")[::-1]
