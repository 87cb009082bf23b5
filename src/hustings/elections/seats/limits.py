"""The largest seat allocation that is accepted. Each limit is well above any real election."""

from hustings.errors import format_parameter, validate_limit

MAX_SEATS = 10_000
MAX_DISTRICTS = 5_000
MAX_PARTIES = 5_000
MAX_CANDIDACIES = 100_000
"""Pairs of a district and a party that stands in it."""

MAX_VOTES = 2_000_000_000
"""With `MAX_SEATS`, this keeps every product of votes and a divisor below 2**52, where float64 is exact."""

MAX_SYSTEM_FILE_BYTES = 250_000
MAX_COALITIONS = 200

MAX_SIMULATED_SEATS = 20_000_000
"""Simulations times parties: the polled ones, and a baseline's others that can contend for a seat."""

MAX_SIMULATED_VOTES = 500_000_000
"""Simulations times candidacies in one forecast."""


def validate_simulated_seats(party_count: int, simulation_count: int) -> None:
    _validate_product(party_count, "contending parties", simulation_count, MAX_SIMULATED_SEATS)


def validate_simulated_votes(candidacy_count: int, simulation_count: int) -> None:
    _validate_product(candidacy_count, "candidacies", simulation_count, MAX_SIMULATED_VOTES)


def _validate_product(count: int, unit: str, simulation_count: int, limit: int) -> None:
    validate_limit(
        count * simulation_count,
        limit,
        f"({count:,} {unit} times {simulation_count:,} simulations)",
        format_parameter("baseline"),
        remedy=f"Pool the smallest parties as (others), or lower a raised {format_parameter('simulations')}.",
    )
