"""Figures, tables and prose, drawn from analysed results."""
