"""Refit the default average's bundled election-day errors. It needs the archive.

python scripts/learn_poll_errors.py                  the errors of races between candidates
python scripts/learn_poll_errors.py POLLS RESULTS    those, and from this panel the errors between parties
"""

import sys
from pathlib import Path

from hustings.inference.threads import limit_blas_threads
from hustings.models.multiparty import error_parameters
from hustings.output import encode_json
from hustings.training.panel import read_panel
from hustings.training.party_errors import build_training_election, fit_party_parameters
from hustings.training.poll_errors import fit_candidate_parameters, load_historical_contests


@limit_blas_threads()
def main(panel_paths: list[str]) -> None:
    if len(panel_paths) not in (0, 2):
        sys.exit(__doc__)
    output_directory = Path(error_parameters.__file__).parent
    contests = load_historical_contests()
    candidate_fits = fit_candidate_parameters(contests)
    (output_directory / error_parameters.CANDIDATE_PARAMETERS_FILE).write_bytes(encode_json(candidate_fits))
    if panel_paths:
        elections = list(filter(None, map(build_training_election, read_panel(*panel_paths))))
        party_fits = fit_party_parameters(elections, contests)
        (output_directory / error_parameters.PARTY_PARAMETERS_FILE).write_bytes(encode_json(party_fits))


if __name__ == "__main__":
    main(sys.argv[1:])
