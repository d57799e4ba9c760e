"""A result's charts, as Plotly figures in plain data."""
