"""Rhythm as predictability (Kochanski et al., Long-Range Prosody Prediction and Rhythm), and the classical
rhythm metrics. Start at `analysis.rhythm.pipeline.analyse_rhythm`."""
