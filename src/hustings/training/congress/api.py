"""`train_congress`: the model of one election's races, fitted on the elections before it."""

from dataclasses import replace

import polars as pl

from hustings import archive
from hustings.elections.calendar import get_election_day
from hustings.inference.threads import limit_blas_threads
from hustings.model_files import add_checksum, round_floats
from hustings.models.congress.trained import FORMAT, CongressModel, encode_table
from hustings.training.congress.correlation import fit_presidential_correlation
from hustings.training.congress.national_prior import fit_national_prior
from hustings.training.congress.poll_model import fit_poll_parameters
from hustings.training.congress.polling_history import compute_poll_errors
from hustings.training.congress.race_prior import build_past_cycles, fit_prior_errors, fit_race_prior
from hustings.training.congress.training_data import CongressTrainingData, load_training_data
from hustings.training.fundamentals.prior import NO_INPUTS
from hustings.training.user_inputs.approval import merge_approval
from hustings.training.user_inputs.inputs import UserInputs, is_provided

STORED_DECIMALS = 3


def train_congress(year: int, inputs: UserInputs = NO_INPUTS) -> CongressModel:
    """Fit the model of the Senate, House and governors from the archive, with no result from `year` on."""
    data = load_training_data(year)
    if is_provided(inputs.approval):
        approval = merge_approval(archive.approval(), inputs.approval, year + year % 4, inputs.read_options)
        data = replace(data, approval=approval.filter(pl.col("known") <= get_election_day(year)))
    return fit_congress_model(data)


@limit_blas_threads()
def fit_congress_model(training_data: CongressTrainingData) -> CongressModel:
    cycles = build_past_cycles(training_data)
    race_prior, prior_errors = fit_race_prior(training_data, cycles)
    poll_errors = compute_poll_errors(training_data)
    # The records hold all that the model uses of an incumbent's last result, so the file does not copy it.
    races = training_data.races.with_columns(previous_share=pl.lit(None), previous_lean=pl.lit(None))
    model = CongressModel(
        format=FORMAT,
        year=training_data.year,
        national_prior=fit_national_prior(training_data),
        race_prior=race_prior,
        prior_errors=fit_prior_errors(training_data, race_prior, cycles, prior_errors),
        poll_parameters=fit_poll_parameters(training_data, cycles, poll_errors),
        presidential_correlation=fit_presidential_correlation(cycles, prior_errors, poll_errors),
        states=training_data.states,
        race_columns=encode_table(races),
        seat_columns=encode_table(training_data.senate_seats),
    )
    return add_checksum(round_floats(model, STORED_DECIMALS))
