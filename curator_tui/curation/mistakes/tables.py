"""Mistakes with pandas and polars."""

from collections.abc import Iterator

import libcst as cst

from curator_tui.curation.mistakes.mistake import Mistake, called, with_keyword


class TypesGuessed(Mistake):
    name = "types guessed"
    hint = "The reader guesses the columns' types, so `007` becomes 7 and `NA` goes missing."
    keywords = {
        "read_csv dtype": [None],
        "read_csv keep_default_na": [None],
        "read_csv na_filter": [None],
        "read_csv na_values": [None],
        "read_csv null_values": [None],
        "read_csv infer_schema": [None],
        "read_csv schema_overrides": [None],
        "read_json dtype": [None],
        "read_json convert_dates": [None],
    }


class WrongType(Mistake):
    name = "wrong column type"
    hint = "A column has the wrong type, or loses precision on the way to its type."
    rewrites = {
        'X.astype("Int64")': "X.astype(float)",
        "X.astype(float)": ("X.astype(float).round()", 'X.astype("float32")'),
        "X.astype(*R)": "X",
        "X.cast(*R)": "X",
        "X.to_numeric(A, *R)": ("A", "X.to_numeric(A, *R).fillna(0)"),
        "X.round(A)": ("X", "X.round(A - 1)"),
    }


class WrongDuplicateKept(Mistake):
    name = "wrong duplicate kept"
    hint = "Check which columns make two rows duplicates, and which of the two stays."
    rewrites = {"X.drop_duplicates(A, *R)": "X.drop_duplicates(*R)"}
    keywords = {
        "drop_duplicates keep": ['"last"', "False", None],
        "drop_duplicates subset": [None],
        "duplicated keep": ['"last"', "False", None],
        "unique subset": [None],
    }

    def wrong_forms(self, node: cst.BaseExpression) -> Iterator[cst.BaseExpression]:
        yield from super().wrong_forms(node)
        if isinstance(node, cst.Call) and called(node) == "unique" and node.args:
            yield from (with_keyword(node, "keep", v) for v in ('"first"', '"last"', '"none"'))


class UnstableSort(Mistake):
    name = "unstable or reversed sort"
    hint = "Check how rows are sorted, and what becomes of equal and missing values."
    rewrites = {"X.sort_values(*R)": "X", "X.sort_index()": "X"}
    keywords = {
        "sort_values kind": [None],
        "sort_values ascending": [None, "False"],
        "sort_values na_position": [None, '"first"'],
        "sort descending": [None],
        "sort nulls_last": [None],
        "groupby sort": [None, "False"],
    }


class WrongJoin(Mistake):
    name = "wrong join"
    hint = "A join loses rows that have no partner, or adds some."
    keywords = {"merge how": [None, '"left"', '"outer"'], "join how": [None]}


class NullsMishandled(Mistake):
    name = "nulls mishandled"
    hint = "Follow a row with a missing value through the code."
    rewrites = {
        "X.dropna(*R)": ("X", "X.dropna()"),
        "X.drop_nulls(*R)": ("X", "X.drop_nulls()"),
        "X.fillna(A)": ("X", "X.ffill()"),
        "X.fill_null(A)": ("X", "X.fill_nan(A)"),
        "X.notna()": "X.astype(bool)",
        "X.is_null()": "X.is_nan()",
        "X.ne_missing(A)": "X != A",
    }
    keywords = {
        "groupby dropna": [None],
        "value_counts dropna": [None],
        "contains na": [None, "True"],
        "sum min_count": [None],
    }


class WrongAggregate(Mistake):
    name = "wrong aggregate"
    hint = "A group is summed up by the wrong function."
    rewrites = {
        "X.size()": "X.count()",
        "X.nunique()": "X.count()",
        "X.n_unique()": "X.count()",
        "X.mean()": "X.median()",
        "X.median()": "X.mean()",
        "X.first()": "X.last()",
        "X.last()": "X.first()",
        "X.head(A)": "X.tail(A)",
        "X.tail(A)": "X.head(A)",
        "X.idxmax()": "X.idxmin()",
        '"size"': '"count"',
        '"nunique"': '"count"',
        '"mean"': '"median"',
        '"first"': '"last"',
        '"last"': '"first"',
    }


class TextColumnSlip(Mistake):
    name = "text column slip"
    hint = "Check what is done to a column of text: its case, its ends, and patterns."
    rewrites = {
        "X.str.strip()": ("X", "X.str.rstrip()", "X.str.lstrip()"),
        "X.str.lower()": "X",
        "X.str.upper()": "X",
        "X.str.casefold()": "X",
        "X.str.to_lowercase()": "X",
        "X.str.strip_chars()": ("X", "X.str.strip_chars_end()"),
        "X.str.strip_prefix(A)": "X.str.strip_chars_start(A)",
        "X.str.replace(*R)": "X",
        "X.str.replace_all(*R)": "X.str.replace(*R)",
        "X.str.startswith(A)": "X.str.contains(A)",
        "X.str.split().str.len()": ("X.str.len()", "X.str.split().map(set).str.len()"),
        "X.str.len_chars()": "X.str.len_bytes()",
    }
    keywords = {
        "contains regex": [None],
        "contains literal": [None],
        "contains case": [None],
        "replace regex": [None],
        "replace_all literal": [None],
    }


class WrongMask(Mistake):
    name = "wrong row filter"
    hint = "A filter on rows leaves out a condition, or treats its limits wrongly."
    rewrites = {"A & B": ("A", "B", "A | B"), "A | B": ("A", "B"), "X.clip(*R)": "X"}
    keywords = {"between inclusive": ['"neither"', '"left"'], "is_between closed": ['"left"']}


class IndexMisaligned(Mistake):
    name = "index misaligned"
    hint = "pandas lines rows up by their index, not by their place."
    rewrites = {"X.reset_index(drop=True)": "X", "X.to_numpy()": "X"}
    keywords = {"concat ignore_index": [None], "to_csv index": [None]}


class LocalTimes(Mistake):
    name = "dates misread"
    hint = "Check the time zone of each date, and the order of its day and month."
    rewrites = {
        "X.dt.tz_convert(A)": "X",
        "X.dt.convert_time_zone(A)": "X.dt.replace_time_zone(A)",
    }
    keywords = {"to_datetime utc": [None], "to_datetime dayfirst": [None]}
