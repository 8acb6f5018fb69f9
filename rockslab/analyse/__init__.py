"""Pure functions of stored trials: metrics, intervals, validity checks and verdicts."""
