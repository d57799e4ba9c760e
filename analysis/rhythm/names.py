"""What the properties, contexts and metrics are called on pages and in tables."""

PROPERTY_NAMES = {
    "log_dur": "duration",
    "ldur": "loudness",
    "fdur": "frication",
    "lskew": "loudness skew",
    "dsdt": "spectral change",
}

CONTEXT_NAMES = {
    "S,C,V": "initial C",
    "S,V,C": "initial V",
    "V,C,V": "medial C",
    "C,V,C": "medial V",
    "V,C,S": "final C",
    "C,V,S": "final V",
    "S": "pause",
}

METRICS = {
    "percent_v": "%V",
    "delta_v": "ΔV (ms)",
    "delta_c": "ΔC (ms)",
    "varco_v": "VarcoV",
    "varco_c": "VarcoC",
    "npvi_v": "nPVI-V",
    "npvi_c": "nPVI-C",
    "npvi_cv": "nPVI-CV",
    "rpvi_v": "rPVI-V (ms)",
    "rpvi_c": "rPVI-C (ms)",
    "rpvi_cv": "rPVI-CV (ms)",
    "median_npvi_v": "Median nPVI-V",
    "median_npvi_c": "Median nPVI-C",
    "median_npvi_cv": "Median nPVI-CV",
    "median_rpvi_v": "Median rPVI-V (ms)",
    "median_rpvi_c": "Median rPVI-C (ms)",
    "median_rpvi_cv": "Median rPVI-CV (ms)",
    "speech_rate": "Speech rate (V per s)",
    "articulation_rate": "Articulation rate (V per s)",
    "pause_rate": "Pauses per minute",
    "pause_length": "Pause length (ms)",
}
METRIC_COLUMNS = [f"{name}{limit}" for name in METRICS for limit in ("", "_low", "_high")]

SONORANT_NOTES = {
    "V": "sonorant consonants count as V, as in Kochanski et al.",
    "C": "sonorant consonants count as C, as in Ramus et al. and Grabe and Low",
    "unknown": "the table does not say whether sonorant consonants count as C or V",
    "mixed": "sonorant consonants do not count as the same class in all recordings",
}


def name_cell(context: str, target: str) -> str:
    return f"{CONTEXT_NAMES[context]} {PROPERTY_NAMES[target]}"
