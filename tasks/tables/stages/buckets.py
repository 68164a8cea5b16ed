"""Each clip gains the length bucket that it is batched in."""

from curator_tui.toolkit import Fault

PHASE = "features"
NAMES = ["add_buckets bucket_by_length assign_length_buckets"]
SETTINGS = {
    "BUCKET_EDGES_MS": [[4000, 6000, 10000], [4000, 8000, 12000], [3000, 5000, 8000, 12000]],
    "FRAME_MS": [20, 40],
}
CONTRACT = """Each clip gains two whole numbers. `bucket` is how many of the edges $BUCKET_EDGES_MS its `duration_ms` has reached, so a clip exactly on an edge is in the higher bucket, and there is no upper limit. `frames` is the length divided by $FRAME_MS, rounded up. Both are null if the length is."""
CODE = [
    '''
def add_buckets(df):
    """Clips of about the same length are batched together, to save padding."""
    length = df["duration_ms"]
    edges = [float("-inf"), *BUCKET_EDGES_MS, float("inf")]
    bucket = pd.cut(length.astype("float64"), edges, right=False, labels=False)
    frames = (length + FRAME_MS - 1) // FRAME_MS
    return df.assign(bucket=bucket.astype("Int64"), frames=frames)
''',
    '''
def add_buckets(df):
    """Clips of about the same length are batched together, to save padding."""
    length = pl.col("duration_ms")
    bucket = sum((length >= edge).cast(pl.Int64) for edge in BUCKET_EDGES_MS)
    frames = (length + FRAME_MS - 1) // FRAME_MS
    return df.with_columns(bucket=bucket, frames=frames)
''',
]
ODDITIES = {"(length + FRAME_MS - 1) // FRAME_MS": "-(-length // FRAME_MS)"}
FAULTS = [
    Fault(
        "edge in the lower bucket",
        "Clips exactly on an edge are batched with the shorter ones.",
        "A bucket includes its lower edge, not its upper one.",
        {"right=False, ": "", "length >= edge": "length > edge"},
    ),
    Fault(
        "no last bucket",
        "The longest clips are not in the top bucket.",
        "Clips past the last edge have a bucket of their own.",
        {', float("inf")]': "]", "in BUCKET_EDGES_MS)": "in BUCKET_EDGES_MS[:-1])"},
    ),
    Fault(
        "always one more frame",
        "Clips that fill a whole number of frames are given one too many.",
        "Adding 1 after dividing is not the same as rounding up.",
        {"(length + FRAME_MS - 1) // FRAME_MS": "length // FRAME_MS + 1"},
    ),
    Fault(
        "frames rounded to nearest",
        "About half of the clips are a frame short, and lose their last sound.",
        "The frames are rounded up.",
        {"FRAME_MS - 1)": "FRAME_MS // 2)"},
    ),
    Fault(
        "bucket from the padded length",
        "Clips just under an edge are batched with the longer ones.",
        "The bucket goes by the exact length, not by whole seconds.",
        {
            'length.astype("float64"), edges': 'length.astype("float64").round(-2), edges',
            "(length >= edge)": "((length / 100).round() * 100 >= edge)",
        },
        held_out=True,
    ),
]


def rows(draft):
    edges = draft.BUCKET_EDGES_MS
    for length in (edges[0], edges[1], edges[1] - 1, edges[-1] + 1503, edges[0] + 41):
        row = draft.row(duration_ms=length)
        yield row | {"transcript": " ".join(row["transcript"].split()[:9])}
