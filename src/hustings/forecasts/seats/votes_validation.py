"""Checks across the rows of a votes file: totals, duplicates, contradictions and units."""

import polars as pl

from hustings.elections.seats import limits
from hustings.errors import InputError, validate_limit
from hustings.forecasts.seats.party_names import is_independent_label, is_pooled_name
from hustings.forecasts.seats.votes_headers import TOTAL_LABELS
from hustings.formatting import format_list
from hustings.polls.text import map_unique_values, normalize_for_matching, parse_vocabulary

OTHERS = "(others)"

_AMBIGUOUS_TOTAL_LABELS = parse_vocabulary(
    "sum, suma, soma, somme, summa, razem, all, alle, overall, national"
)
"""Labels of a sum that can also be parties' names."""
_MIN_GROUPS_FOR_UNLABELLED_TOTAL = 6
_MAX_SHARE_TOTAL = 102
"""Rounded percentages can add up to a little over 100."""


def drop_totals(rows: pl.DataFrame, label: str, notes: list[str]) -> pl.DataFrame:
    """Drop the party or district that is the sum of the others, known by its label or by its votes."""
    for column, other_column in (("party", "district"), ("district", "party")):
        names = map_unique_values(rows[column], normalize_for_matching)
        group_count = rows[column].n_unique()
        is_labelled = names.is_in(TOTAL_LABELS | ({"national", "all"} if column == "district" else set()))
        is_labelled |= names.str.contains(r"^(sub)?total | (sub)?total$")
        is_half = rows.select(2 * pl.col("votes") == pl.sum("votes").over(other_column)).to_series()
        # A party can have exactly half of the votes, so only a district is a total by its votes alone.
        is_labelled |= is_half & names.is_in(_AMBIGUOUS_TOTAL_LABELS)
        is_total = pl.lit(is_labelled & (group_count > 1))
        if column == "district" and group_count >= _MIN_GROUPS_FOR_UNLABELLED_TOTAL:
            is_total |= ~pl.col(column).is_in(rows[column].filter(~is_half).implode())
        totals = rows.filter(is_total)
        rows = rows.filter(~is_total)
        if totals.height:
            notes.append(f"Left out as a total: {column} {format_list(totals[column].unique().sort())}.")
        if totals.height and column == "party":
            _validate_totals(rows, totals, label)
    return rows


def _validate_totals(rows: pl.DataFrame, totals: pl.DataFrame, label: str) -> None:
    """Refuse a total that shows valid votes to be missing, since thresholds are shares of all of them."""
    listed = rows.group_by("district").agg(listed=pl.sum("votes"))
    smallest = totals.sort("votes").unique("district", keep="first", maintain_order=True)
    mismatches = smallest.join(listed, on="district").filter(pl.col("votes") > 1.05 * pl.col("listed"))
    for row in mismatches.sort("row").head(1).to_dicts():
        raise InputError(
            f"{label}, row {row['row']}: {row['party']} is {row['votes']:,.0f}, but the parties add up to "
            f"{row['listed']:,.0f}. Add the other valid votes as {OTHERS}, or delete the total."
        )


def validate_rows(rows: pl.DataFrame, label: str) -> None:
    """Raise InputError for a size past a limit, a repeated party, or rows that contradict each other."""
    if rows.is_empty():
        raise InputError(f"{label} has no party's votes.")
    validate_limit(rows["district"].n_unique(), limits.MAX_DISTRICTS, "districts", label)
    validate_limit(rows["party"].n_unique(), limits.MAX_PARTIES, "parties", label)
    validate_limit(rows.height, limits.MAX_CANDIDACIES, "candidacies", label)
    validate_limit(float(rows["votes"].sum()), limits.MAX_VOTES, "votes", label)
    repeats = rows.group_by("district", "party", maintain_order=True).agg("row")
    for district, party, row_numbers in repeats.filter(pl.col("row").list.len() > 1).rows():
        if not is_pooled_name(party) and not is_independent_label(party):
            raise InputError(
                f"{label}, rows {row_numbers[0]} and {row_numbers[1]}: party {party!r} is twice in district "
                f"{district!r}. Keep one row for each party and district, and one election in a file."
            )
    for column, key in (("district_seats", "district"), ("threshold", "party")):
        if column not in rows.columns:
            continue
        values = rows.drop_nulls(column).unique([key, column], keep="first", maintain_order=True)
        conflicts = values.filter(pl.col(key).is_duplicated()).sort(key, "row").head(2).to_dicts()
        if conflicts:
            first, second = conflicts
            raise InputError(
                f"{label}: {column} of {key} {first[key]!r} is {first[column]:g} in row {first['row']} and "
                f"{second[column]:g} in row {second['row']}. Give one value."
            )
    can_win = ~map_unique_values(rows["party"], is_pooled_name, pl.Boolean)
    districts = rows.group_by("district", maintain_order=True).agg(pl.first("row"))
    contested = rows.filter(can_win & (pl.col("votes") > 0))
    for district, row_number in (
        districts.join(contested, on="district", how="anti").sort("row").head(1).rows()
    ):
        raise InputError(
            f"{label}, row {row_number}: no party has votes in district {district!r}. Give them."
        )


def convert_shares(
    rows: pl.DataFrame, is_marked: bool, label: str, notes: list[str]
) -> tuple[pl.DataFrame, bool]:
    """Return the rows, and whether they are shares. Shares are in percent, with `OTHERS` for the rest."""
    fractional = rows["votes"].filter(rows["votes"] % 1 != 0)
    if not is_marked and (fractional.is_empty() or (fractional >= 1000).any()):
        return rows, False
    totals = rows.group_by("district", maintain_order=True).agg(pl.sum("votes"))
    if (totals["votes"] <= _MAX_SHARE_TOTAL / 100).all():
        rows = rows.with_columns(pl.col("votes") * 100)
        totals = totals.with_columns(pl.col("votes") * 100)
    for district, total in totals.filter(pl.col("votes") > _MAX_SHARE_TOTAL).head(1).rows():
        example = f"such as {fractional[0]:g} " if len(fractional) else ""
        raise InputError(
            f"{label}: votes {example}are not counts, and are not percentages either, since district "
            f"{district!r} adds up to {total:,.1f}. Write whole counts with no thousands separator."
        )
    remainders = totals.with_columns(party=pl.lit(OTHERS), votes=100 - pl.col("votes"))
    remainders = remainders.filter(pl.col("votes") > 1e-6)
    if remainders.height:
        notes.append(
            "The votes are shares. What they leave of 100% counts as other parties, which win no seat."
        )
    return pl.concat([rows, remainders], how="diagonal"), True
