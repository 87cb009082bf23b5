"""Attributing the forecast of a race, or of the national House vote, to polls and pollsters."""

from datetime import date

import numpy as np
import polars as pl

from hustings.dates import DateLike
from hustings.elections.contests import Office
from hustings.elections.geography import NATION
from hustings.errors import InputError, format_parameter
from hustings.forecasts.congress.inputs import CongressInputs
from hustings.forecasts.explanation import (
    DECIMALS,
    Explanation,
    build_contributions_table,
    sort_by_magnitude,
    validate_since,
)
from hustings.inference.distributions import summarize_student_t
from hustings.models.congress.attribution import (
    attribute_change,
    compute_mean_path,
)
from hustings.models.congress.predictor import CongressPredictor

_DEFAULT_NAMES = {"dem": "Democrat", "rep": "Republican"}


def explain_race_change(
    inputs: CongressInputs, office: Office, race: str, since: DateLike, notes: tuple[str, ...]
) -> Explanation:
    """Split the change in the default model's mean for `race`, from `since` to the as-of date."""
    first_day, earlier_predictor, predictor = _build_predictors(inputs, since)
    key = predictor.keys[-1] if race == NATION else (office, race)
    if key not in earlier_predictor.keys:
        raise InputError(
            f"{format_parameter('since')}: {race} was not contested on {first_day}. Choose a later date."
        )
    key_index = predictor.keys.index(key)

    before, after = (
        summarize_student_t(*source.predict_marginals([day]), source.degrees_of_freedom)[
            0, source.keys.index(key)
        ]
        for source, day in ((earlier_predictor, first_day), (predictor, inputs.as_of))
    )
    attribution = attribute_change(predictor, key_index, first_day, inputs.as_of)
    fundamentals, pulls = inputs.get_pollster_contributions(key_index)

    names = predictor.races.select("office", "race", dem_name="dem", rep_name="rep")
    new_polls = (
        predictor.polls.slice(attribution.first_poll_index, len(attribution.poll_changes))
        .join(names, on=["office", "race"], how="left", maintain_order="left")
        .with_columns(
            *(pl.col(f"{side}_name").fill_null(name) for side, name in _DEFAULT_NAMES.items()),
            state="race",
            contest=pl.when(race=NATION)
            .then(pl.lit("generic ballot"))
            .otherwise(pl.format("{} {}", "race", "office")),
        )
    )
    matchup_change = ("Changed matchups and incumbents", attribution.before - before[0])
    dem, rep = (None, None) if race == NATION else names.row(key_index)[2:]
    return Explanation(
        year=inputs.trained.year,
        office=office,
        state=race,
        dem=dem or _DEFAULT_NAMES["dem"],
        rep=rep or _DEFAULT_NAMES["rep"],
        since=first_day,
        as_of=inputs.as_of,
        before=round(float(before[0]), DECIMALS),
        after=round(attribution.after, DECIMALS),
        p_dem_before=round(float(before[-1]), DECIMALS),
        p_dem_after=round(float(after[-1]), DECIMALS),
        contributions=build_contributions_table(
            new_polls,
            np.asarray(attribution.poll_changes),
            fundamentals_change=attribution.fundamentals_change,
            time_change=attribution.time_change,
            nominee_change=None if earlier_predictor is predictor else matchup_change,
        ),
        fundamentals=round(fundamentals, DECIMALS),
        pulls=sort_by_magnitude(pulls, "pull"),
        polls=inputs.selection,
        assumptions=inputs.assumptions,
        notes=notes,
    )


def summarize_race_changes(inputs: CongressInputs, office: Office, since: DateLike) -> pl.DataFrame:
    """Build `CongressForecast.explain_states`: the contributions of `explain_race_change`, summed by kind."""
    first_day, earlier_predictor, predictor = _build_predictors(inputs, since)
    earlier_means = earlier_predictor.predict_marginals([first_day])[0][0]
    earlier_mean_by_key = dict(zip(earlier_predictor.keys, earlier_means.tolist(), strict=True))
    keys = predictor.keys
    indices = [
        index
        for index, key in enumerate(keys)
        if key in earlier_mean_by_key and (key[0] == office or key[1] == NATION)
    ]
    path = compute_mean_path(predictor, first_day, inputs.as_of)[:, indices]
    steps = np.diff(path, axis=0)
    poll_changes = steps[:-2]
    new_polls = predictor.polls.slice(int(predictor.count_polls([first_day])[0]), len(poll_changes))
    index_by_key = {key: index for index, key in enumerate(keys)}
    poll_indices = np.array([index_by_key[key] for key in new_polls.select("office", "race").rows()])
    local_change = (poll_changes * (poll_indices[:, None] == indices)).sum(axis=0)
    changes = {
        "local_polls": local_change,
        "other_polls": poll_changes.sum(axis=0) - local_change,
        "fundamentals": steps[-2],
        "time": steps[-1],
        "nominee": path[0] - [earlier_mean_by_key[keys[index]] for index in indices],
    }
    rounded = {kind: change.round(DECIMALS) + 0.0 for kind, change in changes.items()}
    return pl.DataFrame({"race": [keys[index][1] for index in indices], **rounded})


def _build_predictors(
    inputs: CongressInputs, since: DateLike
) -> tuple[date, CongressPredictor, CongressPredictor]:
    """Return `since` parsed, and the default model's predictors on it and on the as-of date.

    They are one object if no matchup has changed.
    """
    first_day = inputs.cycle.parse_day(since, "since")
    validate_since(first_day, inputs.as_of)
    predictor = inputs.get_default_predictor(inputs.as_of)
    if inputs.has_same_matchups(first_day):
        return first_day, predictor, predictor
    return first_day, inputs.get_default_predictor(first_day), predictor
