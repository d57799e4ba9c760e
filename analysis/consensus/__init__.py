"""A study's stored consensus and agreement: the dashboard, importing votes, exports and the report."""
