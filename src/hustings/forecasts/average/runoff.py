"""Projecting a run-off from the second-round polls of one pair."""

from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date

from hustings.assumptions import Assumptions
from hustings.errors import InputError
from hustings.forecasts.average.projection import DEFAULT_SEED, match_poll_bias, simulate_race
from hustings.forecasts.average.request import AverageRequest, prepare_request
from hustings.forecasts.average.trend import fit_trend, summarize_race
from hustings.inference.state_space import Floats
from hustings.models.multiparty.error_parameters import PollErrorParameters
from hustings.polls import Polls, choose_polls

FIRST_ROUND_JUMP_SD = 3.0
"""The scale, in points, of the change in a pair's shares once the first round is over. It is not fitted.

Until then a run-off is hypothetical, and the eliminated candidates have endorsed no one.
"""


@dataclass(frozen=True)
class RunoffProjector:
    """Runs the default average on each pair's second-round polls. `first_round` holds the questions."""

    first_round: AverageRequest
    parameters: PollErrorParameters
    assumptions: Assumptions
    used_polls: list[Polls] = field(default_factory=list)  # those of each pair projected so far

    def project_runoff(self, first: str, second: str, day: date) -> tuple[Floats, int] | None:
        """Return draws of `first`'s percent of the pair's vote on `day`, and the poll count; None if 0."""
        request = self._prepare_request(first, second, day)
        if request is None:
            return None
        self.used_polls.append(request.polls)
        biases = match_poll_bias(self.assumptions, self.first_round.polls.names)
        assumptions = replace(
            self.assumptions,
            poll_bias={name: bias for name, bias in biases.items() if name in (first, second)},
            # A different seed keeps the second round's error independent of the first round's draws.
            seed=(self.assumptions.seed or DEFAULT_SEED) ^ 1,
        )
        race = summarize_race(request, fit_trend(request, assumptions))
        race = replace(race, jump_variance=FIRST_ROUND_JUMP_SD**2)
        simulations = simulate_race(race, self.parameters, assumptions).simulations
        first_shares = simulations[first].to_numpy()
        return 100 * first_shares / (first_shares + simulations[second].to_numpy()), len(request.polls)

    def _prepare_request(self, first: str, second: str, day: date) -> AverageRequest | None:
        questions = self.first_round.questions
        if questions is None or not (questions.fields["round"] == 2).any():
            return None
        try:
            polls = choose_polls(
                questions,
                names=[first, second],
                state=self.first_round.polls.fields["state"][0],
                round=2,
                election_day=day,
                as_of=self.first_round.as_of,
            )
        except InputError:  # no second-round question offers this pair
            return None
        polls = polls.keep(polls.fields["round"].eq_missing(2), "not of the second round")
        for pollster in self.first_round.excluded_pollsters:
            with suppress(InputError):  # this pollster did not poll the pair
                polls = polls.without(pollster)
        return prepare_request(polls, as_of=self.first_round.as_of, election_date=day) if len(polls) else None
