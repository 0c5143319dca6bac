"""Penalised least squares on the fast transform."""
