"""Fitting the model of the Senate, House and governors from the archive."""
