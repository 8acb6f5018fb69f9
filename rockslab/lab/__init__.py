"""Joins the stages: sweeps, studies and their notebooks."""
