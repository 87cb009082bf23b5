"""The `Polls` table: reading, contests, deduplication and the receipt."""

from hustings.polls.cells.answers import Answer, classify_answer, match_name
from hustings.polls.cells.geography import parse_geography_code, parse_race_code
from hustings.polls.cells.pollsters import get_pollster_key
from hustings.polls.contest_selection import select_contest
from hustings.polls.contests import PolledContest
from hustings.polls.formats.grid import Table
from hustings.polls.formats.sources import Source, read_table
from hustings.polls.options import ReadOptions, validate_read_options
from hustings.polls.parsing.numeric_columns import parse_numbers
from hustings.polls.parsing.timing import parse_dates
from hustings.polls.pollster_aliases import match_pollsters, unify_spellings
from hustings.polls.questions import Questions
from hustings.polls.read import read_polls, read_questions
from hustings.polls.receipt import summarize_receipt
from hustings.polls.schema import AVAILABLE_DATE, CONTEST_FIELDS, FIELDS
from hustings.polls.selection import choose_polls
from hustings.polls.table import Polls
from hustings.polls.validation import validate_contest, validate_vote_intention

__all__ = [
    "AVAILABLE_DATE",
    "CONTEST_FIELDS",
    "FIELDS",
    "Answer",
    "PolledContest",
    "Polls",
    "Questions",
    "ReadOptions",
    "Source",
    "Table",
    "choose_polls",
    "classify_answer",
    "get_pollster_key",
    "match_name",
    "match_pollsters",
    "parse_dates",
    "parse_geography_code",
    "parse_numbers",
    "parse_race_code",
    "read_polls",
    "read_questions",
    "read_table",
    "select_contest",
    "summarize_receipt",
    "unify_spellings",
    "validate_contest",
    "validate_read_options",
    "validate_vote_intention",
]
