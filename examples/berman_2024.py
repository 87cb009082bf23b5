"""Reproduce Julien Berman's elastic-net ensemble for 2024 as published, then run the corrected model.

    hustings archive download
    python examples/berman_2024.py [--out DIRECTORY]

The script builds the post's three design matrices from the author's own files, faults included. It prints the
coefficients, the stack and the forecast, and draws the heat maps and the map. docs/berman.md lists
what `--model berman` corrects. It needs matplotlib.
"""

import argparse
import json
import re
import sys
from dataclasses import dataclass
from datetime import date
from importlib.resources import files
from pathlib import Path

import numpy as np
import polars as pl
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

import hustings
from hustings import archive
from hustings.inference.elastic_net import ElasticNet

YEAR = 2024
AS_OF = date(2024, 9, 17)  # seven weeks before the election: the post's newest polls
POLL_WEEKS = range(7, 37)
ECONOMIC_SERIES = ("jobs", "pce", "rdpi", "cpi", "ics", "sp500", "unemp")
RATINGS = ("Solid D", "Likely D", "Lean D", "Toss Up", "Lean R", "Likely R", "Solid R")

PUBLISHED_POLLS_PENALTY = {"alphas": [0.2], "lambdas": [3.05]}
"""The converged search selects lambda 3.10. The post has 3.05, from glmnet's default tolerance."""


@dataclass(frozen=True, kw_only=True)
class Model:
    terms: list[str]
    search: ElasticNet  # over the whole grid
    fit: ElasticNet  # at the published penalty
    training_response: np.ndarray
    fitted_values: np.ndarray
    prediction: np.ndarray  # for each row of YEAR


def read_source(name: str) -> pl.DataFrame:
    """Read one of the author's files with none of the corrections that `hustings.archive` applies."""
    content = archive.get_archive().get_verified_path(name).read_bytes()
    return pl.read_csv(content, null_values="NA", infer_schema_length=None)


def load_national_polls() -> pl.DataFrame:
    """Return `year` and `poll_margin_nat_W`. Rows of one week disagree, and the post takes the first."""
    weekly = read_source("weekly_averages_1972_2024.csv").unique(["year", "weeks_left"], keep="first")
    table = weekly.pivot("weeks_left", index="year", values="poll_margin_nat")
    return table.select("year", *(pl.col(str(week)).alias(f"poll_margin_nat_{week}") for week in POLL_WEEKS))


def build_state_design(panel: pl.DataFrame, national_polls: pl.DataFrame) -> pl.DataFrame:
    ratings = read_source("cook_ratings.csv").select("year", "Rating", state="State")
    rows = (
        panel.drop("^poll_margin_nat_.*$")
        .join(national_polls, on="year", how="left", maintain_order="left")
        .join(ratings, on=["year", "state"], how="left", maintain_order="left")
    )
    return rows.select(
        "year",
        (pl.col("margin") - pl.col("margin_nat")).alias("y"),
        pl.col("pl_lag1", "pl_lag2", "hsa_adjustment", "rsa_adjustment", "elasticity"),
        *(
            (pl.col("Rating") == rating).alias(f"cpr_{rating.lower().replace(' ', '_')}")
            for rating in RATINGS
        ),
        *(
            (pl.col(f"poll_margin_{week}") - pl.col(f"poll_margin_nat_{week}")).alias(f"poll_lean_{week}")
            for week in POLL_WEEKS
        ),
    )


def build_fundamentals_design(elections: pl.DataFrame) -> pl.DataFrame:
    """Standardize each series' growth, from 30 to 8 months out, over all years: 2024's is included."""
    economy = read_source("economy_1940_2024.csv")
    series = pl.col(ECONOMIC_SERIES)
    month = pl.col("month_index")
    growth = economy.group_by(year="election_year", maintain_order=True).agg(
        series.filter(month == -8).first() / series.filter(month == -30).first() - 1
    )
    z_scores = growth.with_columns((series - series.mean()) / series.std())
    return elections.join(z_scores, on="year", how="left", maintain_order="left").select(
        "year", "y", (series * pl.col("incumb_party")).name.map(lambda name: f"incumb_party:{name}_agg")
    )


def build_polls_design(elections: pl.DataFrame, national_polls: pl.DataFrame) -> pl.DataFrame:
    approval = pl.col("incumb_party") * pl.col("weighted_avg_approval")  # not centred
    return elections.join(national_polls, on="year", how="left", maintain_order="left").select(
        "year", "y", "^poll_margin_nat_.*$", approval.alias("incumb_party:weighted_avg_approval")
    )


def build_designs(panel: pl.DataFrame) -> dict[str, pl.DataFrame]:
    """Return each model's `year`, response `y` and predictors, with 0 for a missing predictor."""
    national_polls = load_national_polls()
    elections = panel.unique("year", keep="first", maintain_order=True).select(
        "year", "incumb_party", "weighted_avg_approval", y="margin_nat"
    )
    designs = {
        "state": build_state_design(panel, national_polls),
        "fundamentals": build_fundamentals_design(elections),
        "polls": build_polls_design(elections, national_polls),
    }
    predictors = pl.exclude("year", "y").cast(pl.Float64).fill_null(0)
    return {name: design.with_columns(predictors) for name, design in designs.items()}


def fit_model(design: pl.DataFrame, penalty: dict[str, list[float]] | None = None) -> Model:
    predictors = design.drop("year", "y")
    X = predictors.to_numpy()
    is_training = (design["year"] < YEAR).to_numpy()
    response = design["y"].to_numpy()[is_training]
    training_data = (X[is_training], response, design["year"].to_numpy()[is_training])
    search = hustings.tune_elastic_net(*training_data)
    fit = hustings.tune_elastic_net(*training_data, **penalty) if penalty else search
    return Model(
        terms=predictors.columns,
        search=search,
        fit=fit,
        training_response=response,
        fitted_values=fit.predict(X[is_training]),
        prediction=fit.predict(X[~is_training]),
    )


def fit_stack(fundamentals: Model, polls: Model) -> tuple[np.ndarray, float]:
    """Regress the result on the in-sample fitted values. Return the coefficients and the national margin."""
    features = np.column_stack(
        [np.ones_like(polls.fitted_values), fundamentals.fitted_values, polls.fitted_values]
    )
    coefficients = np.linalg.lstsq(features, polls.training_response)[0]
    return coefficients, float(coefficients @ [1, fundamentals.prediction.item(), polls.prediction.item()])


def print_coefficients(name: str, model: Model) -> None:
    print(f"\n{name.title()} model: alpha {model.fit.alpha:g}, lambda {model.fit.lambda_:g}")
    if model.fit is not model.search:
        selected = f"alpha {model.search.alpha:g}, lambda {model.search.lambda_:g}"
        print(f"This is the post's penalty, from glmnet's default tolerance. Converged, it is {selected}.")
    for term, value in zip(
        ["(Intercept)", *model.terms], [model.fit.intercept, *model.fit.coef], strict=True
    ):
        print(f"  {term:<36}{f'{value:.4f}' if value else '.':>9}")


def draw_heat_maps(models: dict[str, Model]) -> Figure:
    figure = Figure(figsize=(14, 4), layout="constrained")
    for axes, (name, model) in zip(figure.subplots(1, len(models)), models.items(), strict=True):
        errors = model.search.cv_mse
        # Near lambda 0 the polls model's error is orders of magnitude larger, and would use the whole scale.
        norm = LogNorm(errors.min(), np.quantile(errors, 0.95))
        mesh = axes.pcolormesh(model.search.lambdas, model.search.alphas, errors, norm=norm)
        axes.plot(model.fit.lambda_, model.fit.alpha, "rx", markersize=11, markeredgewidth=3)
        axes.set(title=f"{name.title()} model", xlabel="lambda", ylabel="alpha")
        colorbar = figure.colorbar(mesh, label="Held-out mean squared error", extend="max", format="%.1f")
        colorbar.ax.yaxis.set_minor_formatter("{x:.1f}")
    return figure


def parse_polygons(svg_path: str) -> list[np.ndarray]:
    """Convert subpaths of the form `M x y l dx dy ... z` to (vertex, 2) arrays."""
    subpaths = [re.findall(r"-?[\d.]+", subpath) for subpath in svg_path.split("M")[1:]]
    return [np.array(numbers, float).reshape(-1, 2).cumsum(axis=0) for numbers in subpaths]


def draw_map(contests: pl.DataFrame, title: str) -> Figure:
    shapes = json.loads(files("hustings.report").joinpath("assets/shapes.json").read_bytes())
    margins = dict(contests.select("state", "published_margin").rows())
    figure = Figure(figsize=(9, 6.2), layout="constrained")
    axes = figure.subplots()
    for state, (label_x, label_y, svg_path) in shapes.items():
        color = "#7aa7d9" if margins[state] > 0 else "#e5908a"
        for polygon in parse_polygons(svg_path):
            axes.fill(*polygon.T, facecolor=color, edgecolor="white", linewidth=0.6)
        if state != "DC":  # its label would overlap Maryland's
            axes.text(label_x, label_y, state, fontsize=7, ha="center", va="center")
    districts = (f"{code} {margin:+.1f}" for code, margin in margins.items() if "-" in code)
    figure.supxlabel(f"Harris's margin in the districts: {', '.join(districts)}", fontsize=9)
    axes.set(title=title, aspect="equal")
    axes.invert_yaxis()
    axes.set_axis_off()
    return figure


def count_harris_electors(contests: pl.DataFrame, margin_column: str) -> int:
    return contests.filter(pl.col(margin_column) > 0)["electors"].sum()


def print_comparison(contests: pl.DataFrame, national_margin: float) -> None:
    """Print the corrected model for the same date beside the published one."""
    forecast = hustings.forecast(YEAR, as_of=AS_OF, model="berman")
    corrected = forecast.states.select("state", corrected_margin=2 * pl.col("mean") - 100)
    actual = archive.results().filter(year=YEAR).select("state", actual_margin=2 * pl.col("share") - 100)
    contests = contests.join(corrected, on="state").join(actual, on="state").sort("state")
    national_margins = {
        "published_margin": national_margin,
        "corrected_margin": 2 * forecast.national.mean - 100,
        "actual_margin": actual.filter(state="US")["actual_margin"].item(),
    }
    print(f"\nWith the corrections: hustings forecast {YEAR} --model berman --as-of {AS_OF}")
    print(f"  {forecast.describe_headline()} to win. The post gives no probabilities.")
    print("\nHarris's margin     As published   Corrected      Actual")
    print_row("Nation", [f"{margin:+.2f}" for margin in national_margins.values()])
    changes_winner = (pl.col("published_margin") > 0) != (pl.col("corrected_margin") > 0)
    is_close = pl.col("corrected_margin").abs() < 3
    for state, *margins in (
        contests.filter(changes_winner | is_close).select("state", *national_margins).rows()
    ):
        print_row(state, [f"{margin:+.2f}" for margin in margins])
    print_row("Electors she leads", [str(count_harris_electors(contests, name)) for name in national_margins])
    print("The post's margins are of all votes; the others are of the two-party vote.")


def print_row(label: str, cells: list[str]) -> None:
    print(f"{label:<20}" + "".join(f"{cell:>12}" for cell in cells))


def reproduce_post(output_directory: Path) -> None:
    panel = read_source("berman_panel_1952_2024.csv")
    models = {
        name: fit_model(design, PUBLISHED_POLLS_PENALTY if name == "polls" else None)
        for name, design in build_designs(panel).items()
    }
    for name, model in models.items():
        print_coefficients(name, model)
    stack, national_margin = fit_stack(models["fundamentals"], models["polls"])
    contests = panel.filter(year=YEAR).select(
        "electors",
        state=pl.col("abbr").str.replace("_d", "-"),
        published_margin=models["state"].prediction + national_margin,
    )
    harris_electors = count_harris_electors(contests, "published_margin")
    headline = f"Harris {harris_electors}, Trump {contests['electors'].sum() - harris_electors}"
    print("\nStack: intercept {:.2f}, fundamentals {:.2f}, polls {:.2f}".format(*stack))
    print(f"National margin: {national_margin:+.2f}")
    print(f"Electors: {headline}")
    print_comparison(contests, national_margin)

    output_directory.mkdir(parents=True, exist_ok=True)
    draw_heat_maps(models).savefig(output_directory / "heat_maps.png", dpi=150)
    draw_map(contests, f"Berman's forecast as published: {headline}").savefig(
        output_directory / "map.png", dpi=150
    )
    print(f"\nWrote heat_maps.png and map.png in {output_directory}.")


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--out", type=Path, default=Path("berman_2024"), metavar="DIRECTORY")
    try:
        reproduce_post(parser.parse_args(arguments).out)
    except hustings.InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)


if __name__ == "__main__":
    main()
