"""Fitting models to the judgements that people made."""
