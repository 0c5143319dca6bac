"""Kernels of the penalised fit."""
