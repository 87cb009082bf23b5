"""Print the ablation table of docs/accuracy.md: the default model's scores with one component disabled.

Nothing is refitted. It needs the archive.
"""

from collections.abc import Callable
from datetime import timedelta

import numpy as np
from msgspec.structs import replace

import hustings
from hustings import archive, evaluation
from hustings.elections.geography import STATES
from hustings.evaluation.model_specs import remove_ratings
from hustings.evaluation.poll_mean import get_state_weights
from hustings.forecasts.president.inputs import load_forecast_inputs
from hustings.forecasts.president.trained import Trained, load_trained_model
from hustings.training.president.training_data import load_unit_results

DAYS_OUT = (90, 60, 30, 0)

Modifier = Callable[[Trained], Trained]


def change_shared_error(**changes: object) -> Modifier:
    return lambda trained: replace(trained, shared_error=replace(trained.shared_error, **changes))


def remove_effect(kind: str) -> Modifier:
    def modify(trained: Trained) -> Trained:
        poll_model = replace(
            trained.poll_model,
            effect_sds=trained.poll_model.effect_sds | {kind: 0.0},
            sponsor_bias=0.0 if kind == "sponsor" else trained.poll_model.sponsor_bias,
        )
        return replace(trained, poll_model=poll_model)

    return modify


def remove_carryover(trained: Trained) -> Trained:
    return change_shared_error(error_carryover=dict.fromkeys(trained.country.units, 0.0))(trained)


def compute_scores(
    modify: Modifier | None = None, model: str = "dynamic", **assumptions: float
) -> np.ndarray:
    """Return the joint log score and RMSE over all horizons, then election day's RMSE and Brier score."""
    rows = []
    for year in archive.CYCLES:
        trained = modify(load_trained_model(year)) if modify else load_trained_model(year)
        inputs = load_forecast_inputs(trained, assumptions=hustings.Assumptions(**assumptions))
        matchup_model = inputs.get_matchup_model()
        days = [inputs.as_of - timedelta(days_out) for days_out in DAYS_OUT]
        distribution = matchup_model.predict_distribution(days, model)
        distribution = distribution.apply_linear_map(get_state_weights(matchup_model.contests))
        actual = load_unit_results(year, STATES)
        errors = [evaluation.rmse(mean, actual) for mean in distribution.location]
        brier = evaluation.brier(distribution.summarize()[-1, :, -1], actual > 50)
        rows.append([-distribution.compute_log_density(actual).mean(), np.mean(errors), errors[-1], brier])
    return np.mean(rows, axis=0)


def main() -> None:
    baseline = compute_scores()
    scores_by_component = {
        "Heavy tails": compute_scores(degrees_of_freedom=1000),
        "The fundamentals prior": compute_scores(model="polls"),
        "Cook's ratings in that prior": compute_scores(remove_ratings),
        "House effects": compute_scores(remove_effect("house")),
        "House by state": compute_scores(remove_effect("house_by_state")),
        "House by lean": compute_scores(remove_effect("house_by_lean")),
        "Population effects": compute_scores(remove_effect("population")),
        "Sponsor effect": compute_scores(remove_effect("sponsor")),
        "Lean attenuation": compute_scores(change_shared_error(lean_attenuation=0.0)),
        "Error carryover": compute_scores(remove_carryover),
        "Larger errors in states with large leans": compute_scores(
            change_shared_error(heteroscedasticity_exponent=0.0)
        ),
    }
    print("| Without | Joint | RMSE, all horizons | RMSE, election day | Brier, election day |")
    print("|---|---|---|---|---|")
    print("| Nothing: the whole model | {:.2f} | {:.2f} | {:.2f} | {:.4f} |".format(*baseline))
    for name, scores in sorted(scores_by_component.items(), key=lambda item: -item[1][0]):
        print("| {} | {:+.2f} | {:+.2f} | {:+.2f} | {:+.4f} |".format(name, *scores - baseline))


if __name__ == "__main__":
    main()
