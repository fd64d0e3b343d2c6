"""Measures crews on a suite of cases with hidden tests."""
