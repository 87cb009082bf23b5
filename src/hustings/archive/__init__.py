"""Public data on past elections: pinned downloads, and loaders that correct each source's faults.

Geographies are the codes of `hustings.elections.geography`, and shares are in percent.
docs/data-corrections.md lists the corrections.
"""

from hustings.archive.ballots import BIDEN_WITHDREW, elections, electors, home_states
from hustings.archive.campaigns import BUNDLED_CYCLES, CYCLES, cycle_polls
from hustings.archive.congress.candidates import load_candidates, load_national_house_votes
from hustings.archive.congress.polls import load_generic_ballot_averages, load_race_questions
from hustings.archive.congress.races import get_race_notes, load_races
from hustings.archive.congress.results import load_race_results
from hustings.archive.congress.schema import RACE_SCHEMA, RACE_YEARS, SEAT_SCHEMA, get_races_as_of
from hustings.archive.congress.seats import get_vice_president_party, load_senate_seats
from hustings.archive.fetch import download
from hustings.archive.files import FILE_GROUPS, Archive, cache_in_archive, get_archive
from hustings.archive.historical_polls import final_polls, weekly_averages
from hustings.archive.indicators import RELEASE_LAG_DAYS, economy, load_level_ratios
from hustings.archive.job_approval import approval
from hustings.archive.state_data import RATINGS, ratings, state_features
from hustings.archive.votes import bundled_results, results

__all__ = [
    "BIDEN_WITHDREW",
    "BUNDLED_CYCLES",
    "CYCLES",
    "FILE_GROUPS",
    "RACE_SCHEMA",
    "RACE_YEARS",
    "RATINGS",
    "RELEASE_LAG_DAYS",
    "SEAT_SCHEMA",
    "Archive",
    "approval",
    "bundled_results",
    "cache_in_archive",
    "cycle_polls",
    "download",
    "economy",
    "elections",
    "electors",
    "final_polls",
    "get_archive",
    "get_race_notes",
    "get_races_as_of",
    "get_vice_president_party",
    "home_states",
    "load_candidates",
    "load_generic_ballot_averages",
    "load_level_ratios",
    "load_national_house_votes",
    "load_race_questions",
    "load_race_results",
    "load_races",
    "load_senate_seats",
    "ratings",
    "results",
    "state_features",
    "weekly_averages",
]
