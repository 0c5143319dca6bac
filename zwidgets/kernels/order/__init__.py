"""Errors and degrees of freedom at every order."""
