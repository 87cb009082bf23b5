"""One matchup's polls as the arrays that the two-party model reads."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import polars as pl
from numpy.typing import NDArray

from hustings.dates import to_day_number
from hustings.elections.geography import NATION
from hustings.inference.state_space import Floats, Ints
from hustings.models.observation import MAX_EFFECT_DAYS, assign_effect_segments
from hustings.models.two_party.geography import Geography
from hustings.polls import AVAILABLE_DATE, Polls, get_pollster_key
from hustings.polls.sampling import MID_FIELD_DATE, SAMPLE_SIZE, compute_nonoverlap_fraction
from hustings.polls.text import map_unique_values

MAX_ACTIVE_PAIRS = 1140
"""Of a pollster and a contest: 20 a contest. Past this many, the least recently used effect restarts."""

EFFECT_KINDS = ("house", "house_by_lean", "house_by_state", "population", "sponsor")
"""Each poll has one effect of each kind."""

NEW_NOMINEE_DAYS = 365
"""A change of nominee may move opinion as much as this many days of campaigning."""


@dataclass(frozen=True, kw_only=True)
class PollDesign:
    """(poll,) arrays, in the order in which the polls became available. No row depends on a later one."""

    available_date: NDArray[np.datetime64]
    mid_field_day: Ints  # a day number
    days_left: Floats  # from mid-field to the close of election day
    geography_index: Ints
    share: Floats  # the Democrat's two-party share
    unit_variance: Floats  # of one interview, at the share that the geography's lean implies
    sample_size: Floats  # the respondents who chose either candidate
    nonoverlap_fraction: Floats
    sponsor: Floats  # 1 Democratic, -1 Republican, else 0
    pollster_index: Ints  # in `pollster_keys`; -1 if unnamed
    pollster_keys: tuple[str, ...]
    active_pollster_indices: Ints  # the pollsters whose current house effects are the first effects
    eviction_count: int  # the effects that restarted only because too many were in use
    effect_index: Ints  # (poll, kind)
    effect_weight: Floats  # (poll, kind)
    effect_kind: Ints  # (effect,) an index in EFFECT_KINDS


def build_poll_design(
    polls: Polls, geography: Geography, election: date, new_nominee: date | None = None
) -> PollDesign:
    """Build the design.

    Args:
        polls: With the Democrat's shares, then the Republican's.
        new_nominee: The date on which one of them replaced an earlier nominee.
    """
    dem_share, rep_share = polls.shares
    two_party_total = (dem_share + rep_share).to_numpy()
    keys = map_unique_values(polls.fields["pollster"], get_pollster_key)
    codes = geography.contests.codes
    precedes_nominee = MID_FIELD_DATE.lt(new_nominee or date.min)
    columns = polls.fields.with_columns(key=keys).select(
        available_date=AVAILABLE_DATE,
        mid_field_day=MID_FIELD_DATE.cast(pl.Int64),
        days_left=(election - MID_FIELD_DATE).dt.total_days() + 1.0 + NEW_NOMINEE_DAYS * precedes_nominee,
        sample_size=SAMPLE_SIZE,
        pollster_index=pl.col("key").rank("dense").cast(pl.Int64).fill_null(0) - 1,
        geography_index=pl.col("state").cast(pl.Enum(codes)).to_physical().cast(pl.Int64),
        sponsor=pl.col("partisan").replace_strict({"dem": 1.0, "rep": -1.0}, default=0.0),
        population_index=pl.col("population").replace_strict({"rv": 1, "v": 1, "a": 2}, default=0),
    )
    available_date = columns["available_date"].to_numpy()
    pollster_index = columns["pollster_index"].to_numpy()
    geography_index = columns["geography_index"].to_numpy()
    sponsor = columns["sponsor"].to_numpy()
    population_index = columns["population_index"].to_numpy()
    lean = (geography.contests.aggregation_matrix @ geography.lean)[geography_index]

    # Effects age only from MAX_EFFECT_DAYS before the election, so that none restarts in the final weeks.
    known_days = np.maximum(available_date.astype(np.int64), to_day_number(election) - MAX_EFFECT_DAYS)
    pollster_segments = assign_effect_segments(pollster_index, known_days)
    pair_keys = pollster_index * len(codes) + geography_index
    pair_segments = assign_effect_segments(pair_keys, known_days, MAX_ACTIVE_PAIRS)
    # For each of EFFECT_KINDS, a poll's index among the effects of that kind, and its weight.
    terms = [
        (pollster_segments.index, np.ones(len(polls))),
        (pollster_segments.index, lean / 10),  # some pollsters find every state too close to the nation
        (pair_segments.index, geography_index != codes.index(NATION)),
        (population_index, population_index > 0),  # relative to likely voters
        (np.zeros(len(polls), np.int64), sponsor),
    ]
    effect_counts = [int(index.max(initial=-1)) + 1 for index, _ in terms]
    return PollDesign(
        available_date=available_date,
        mid_field_day=columns["mid_field_day"].to_numpy(),
        days_left=columns["days_left"].to_numpy(),
        geography_index=geography_index,
        share=100 * dem_share.to_numpy() / two_party_total,
        unit_variance=50**2 - lean**2,
        sample_size=columns["sample_size"].to_numpy() * two_party_total / 100,
        nonoverlap_fraction=compute_nonoverlap_fraction(polls.fields),
        sponsor=sponsor,
        pollster_index=pollster_index,
        pollster_keys=tuple(keys.drop_nulls().unique().sort()),
        active_pollster_indices=pollster_segments.active_keys,
        eviction_count=pollster_segments.eviction_count + pair_segments.eviction_count,
        effect_index=np.column_stack([index for index, _ in terms]) + np.cumsum([0, *effect_counts[:-1]]),
        effect_weight=np.column_stack([weight for _, weight in terms]).astype(float),
        effect_kind=np.repeat(np.arange(len(terms)), effect_counts),
    )
