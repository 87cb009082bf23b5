"""The runs whose figures are pinned. Each returns a JSON document and needs no archive."""

import numpy as np
import polars as pl

import hustings
from tests.factories import make_polls, make_presidential_polls

MAX_ROW_COUNT = 60
PROSE_KEYS = ("notes", "history_notes", "caveats", "source", "format")


def summarize_document(value):
    """Drop the prose from a document, and thin each list to at most MAX_ROW_COUNT evenly spaced rows."""
    if isinstance(value, pl.DataFrame):
        thinned = value.gather_every(len(value) // MAX_ROW_COUNT + 1)
        return summarize_document(thinned.with_columns(pl.col(pl.Date).cast(pl.String)).to_dicts())
    if isinstance(value, dict):
        return {key: summarize_document(item) for key, item in value.items() if key not in PROSE_KEYS}
    if isinstance(value, list):
        return [summarize_document(item) for item in value[:: len(value) // MAX_ROW_COUNT + 1]]
    return value


def include_tables(result, *table_names):
    return result.to_dict() | {name: getattr(result, name) for name in table_names}


def make_two_way_polls():
    true_shares = {"Ames": np.linspace(44, 49, 200), "Boyd": np.linspace(46, 43, 200)}
    house_effects = (-2, -1, 0, 0, 1, 2)
    return make_polls(
        true_shares, house_effects=house_effects, max_publication_lag=5, population=("lv", "rv")
    )


def make_multiparty_polls():
    paths = {"Reds": (30, 25), "Blues": (24, 29), "Greens": (17, 14), "Golds": (9, 12), "Pinks": (6, 5)}
    return make_polls({name: np.linspace(*ends, 300) for name, ends in paths.items()}, 200, max_field_days=5)


SCENARIOS = {
    "forecast_2020": lambda: include_tables(
        hustings.forecast(2020), "history", "trend", "ingredients", "house_effects"
    ),
    "forecast_2016_given": lambda: hustings.forecast(2016, as_of="2016-10-01", given={"FL": "R"}).to_dict(),
    "forecast_2020_berman": lambda: hustings.forecast(2020, as_of="2020-09-15", model="berman").to_dict(),
    "forecast_2028": lambda: include_tables(
        hustings.forecast(2028, polls=make_presidential_polls(), dem="Blue", rep="Red", as_of="2028-10-15"),
        "house_effects",
    ),
    "explain_2020": lambda: hustings.explain(2020, since="2020-10-27", state="PA").to_dict(),
    "average_two_way": lambda: include_tables(
        hustings.average(make_two_way_polls(), election_day="2030-08-15"), "trend", "as_it_stood"
    ),
    "average_multiparty": lambda: include_tables(
        hustings.average(make_multiparty_polls(), election_day="2030-11-15"), "trend"
    ),
    "average_dewitt": lambda: include_tables(
        hustings.average(make_two_way_polls(), election_day="2030-08-15", model="dewitt"),
        "trend",
        "as_it_stood",
    ),
    "backtest": lambda: {"scores": hustings.backtest([2016, 2020], days_out=[0, 60]).scores},
}


def run_scenario(name):
    return summarize_document(SCENARIOS[name]())
