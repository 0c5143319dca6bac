"""Penalised least squares on the fast transform, and noise estimates."""
