"""Retrain the bundled models of the Senate, House and governors. Needs the archive."""

from hustings.models.congress.trained import BUNDLED_MODEL_DIRECTORY, CONGRESS_YEARS
from hustings.training.congress.api import train_congress

for year in CONGRESS_YEARS:
    print(train_congress(year).save(BUNDLED_MODEL_DIRECTORY / f"{year}.json"))
