"""Backtests of the Senate, House and governor forecasts."""
