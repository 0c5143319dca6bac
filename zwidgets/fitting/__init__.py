"""Moments by penalised regression, from noisy, blurred or incomplete pictures."""
