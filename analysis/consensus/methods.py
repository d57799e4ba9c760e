"""A methods paragraph for a paper, with the study's own numbers. It claims only what the server knows."""

from typing import Any

from analysis.consensus.models import Result
from analysis.votes import Layer
from analysis.votes.coefficients import RESAMPLES
from analysis.votes.paper_tables import format_interval, format_number, format_percent
from listening.models import Study
from listening.panels import select_participants

Figures = dict[str, Any]


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def write_methods(study: Study, result: Result, participants: dict[str, int], flagged: set[str]) -> list[str]:
    """Paragraphs on the test, the consensus and the agreement."""
    figures = result.figures
    paragraphs = [
        [*_describe_task(study, figures), *_describe_listeners(study, result, participants, flagged)],
        _describe_consensus(figures, result.program_version),
        _describe_agreement(figures),
    ]
    return [" ".join(sentences) for sentences in paragraphs if sentences]


def describe_pause_source(test: Figures) -> str:
    """Empty if every word time is the researcher's own."""
    if not (aligned := test.get("aligned_sentences")):
        return ""
    where = "" if aligned == test["sentences"] else f" in {aligned:,} of the {test['sentences']:,} items"
    return f"Pauses were measured from Juncture’s automatic word alignment{where}."


def _describe_task(study: Study, figures: Figures) -> list[str]:
    test = figures["test"]
    what = "prosodic phrase boundaries" if figures["layer"] == Layer.BOUNDARY else "prominent words"
    who = _count(
        figures["listeners"],
        "simulated listener" if test["simulated"] == figures["listeners"] else "listener",
    )
    speech = f", {format_number(test['speech_s'], 0)} s of speech" if test["speech_s"] else ""
    material = f"{_count(test['sentences'], 'item')} ({_count(test['words'], 'word')}{speech})"
    text = [f"We analysed the marks that {who} gave to {what} in {material}."]
    if 0 < test["simulated"] < figures["listeners"]:
        text.append(f"Of these listeners, {test['simulated']:,} were simulated.")
    if not study.is_imported:
        shown = (
            "with punctuation and capitals" if study.show_punctuation else "without punctuation or capitals"
        )
        plays = f"{study.min_plays} to {study.max_plays} times" if study.max_plays else "as often as wished"
        if study.max_plays == study.min_plays:
            plays = _count(study.min_plays, "time")
        elif not study.max_plays and study.min_plays > 1:
            plays = f"at least {study.min_plays} times"
        text.append(
            "The test ran in a web browser and presented the items in an individual random order, each to be played "
            f"{plays}. Marks could be “sure” or “maybe”, and were made on a transcript {shown}."
        )
        if len(study.layers) > 1:
            text.append("Each item was marked for boundaries first, and then for prominence.")
        if study.match_loudness:
            text.append("The recordings were matched in loudness.")
        if study.headphone_check != Study.Headphones.NONE:
            source = "Woods et al. (2017)" if study.headphone_check == "woods" else "Milne et al. (2021)"
            text.append(f"Listeners first took the headphone check of {source}.")
    if figures["votes"] < figures["listeners"] * figures["slots"]:
        per_slot = format_number(figures["votes"] / figures["slots"], 1)
        text.append(f"Not everyone judged everything: a word had {per_slot} listeners on average.")
    return text


def _account_for_starters(participants: dict[str, int]) -> str:
    others = {
        "withdrew": participants["withdrawn"],
        "failed the headphone check": participants["screened_out"],
    }
    unfinished = participants["began"] - participants["finished"] - sum(others.values())
    *first, last = [
        f"{participants['finished']:,} finished it",
        *(f"{count:,} {fate}" for fate, count in ({"did not finish": unfinished} | others).items() if count),
    ]
    fates = f"{', '.join(first)} and {last}" if first else last
    return f"Of the {participants['began']:,} who began the test, {fates}."


def _describe_listeners(
    study: Study, result: Result, participants: dict[str, int], flagged: set[str]
) -> list[str]:
    test = result.figures["test"]
    text = [] if study.is_imported else [_account_for_starters(participants)]
    # Someone who is left out for not finishing must not be subtracted again as flagged or excluded.
    eligible = select_participants(
        study, include_unfinished=result.settings["include_unfinished"], include_excluded=True
    )
    decisions = dict(eligible.values_list("code", "use_in_analysis"))
    if doubted := flagged & decisions.keys():
        kept = len(doubted & result.figures["em"]["listeners"].keys())
        text.append(
            f"Automatic screening flagged {len(doubted):,} of the {_count(len(decisions), 'eligible listener')}, "
            f"and we retained {kept:,} of those flagged."
        )
    if left_out := [*decisions.values()].count(False) - test["excluded"]:
        text.append(f"We excluded {_count(left_out, 'listener')} in all.")
    if test["unfinished"]:
        text.append(f"The analysis includes {_count(test['unfinished'], 'unfinished test')}.")
    if test["phonetic_education"] is not None:
        text.append(f"Of the listeners analysed, {test['phonetic_education']:,} reported phonetic education.")
    if test["minutes"] is not None:
        sittings = (
            "one sitting" if test["sittings"] == 1 else f"{format_number(test['sittings'], 1)} sittings"
        )
        text.append(
            f"On average, a finished test took {format_number(test['minutes'], 1)} minutes in "
            f"{sittings}, with "
            f"{format_number(test['plays_per_sentence'], 1)} plays per item."
        )
    return text


def _describe_consensus(figures: Figures, version: str) -> list[str]:
    settings, em, marked = figures["settings"], figures["em"], figures["marked"]
    noun = "boundaries" if figures["layer"] == Layer.BOUNDARY else "prominent words"
    text = [f"The votes were analysed with Juncture {version}, following Romportl."]
    if figures["layer"] == Layer.BOUNDARY:
        is_last_a_slot = figures["slots"] == figures["test"]["words"]
        text.append(
            f"The end of an item {'also counted' if is_last_a_slot else 'did not count'} as a possible boundary."
        )
    if figures["maybe_votes"]:
        text.append(
            {
                "mark": "“Sure” and “maybe” both counted as a mark.",
                "drop": "Only “sure” counted as a mark.",
                "level": "“Maybe” was a separate response level in the model, and counted as a mark elsewhere.",
            }[settings["maybe"]]
        )
    weights = {
        "equal": "",
        "em": ", each weighted by sensitivity + specificity − 1" if em["iterations"] else "",
        "own": ", with individually chosen weights",
    }[settings["weighting"]]
    text.append(
        f"A majority of more than {100 * settings['threshold']:g}% of the listeners{weights}{',' if weights else ''} "
        f"marked {marked['majority']:,} of the {figures['slots']:,} possible positions as {noun}."
    )
    if em["iterations"]:
        ending = "converged" if em["converged"] else "had not converged"
        text.append(
            "We also estimated the consensus by maximum likelihood, in a two-class Dawid–Skene model with a "
            f"sensitivity and a specificity for each listener. The best of five EM runs {ending} after "
            f"{_count(em['iterations'], 'iteration')}. It estimated the share of {noun} at "
            f"{format_percent(em['boundary_prior'], 1)}, and gave {marked['em']:,} positions a posterior above 0.5."
        )
        outcome = (
            f"differed at {_count(marked['differing'], 'position')}"
            if marked["differing"]
            else "always agreed"
        )
        text.append(f"The two methods {outcome}.")
    if (types := figures["boundary_types"].get("em")) and (timed := types["b1"] + types["b2"]):
        which = "EM boundaries with word times" if types["untimed"] else "EM boundaries"
        text.append(
            f"Of the {which}, {format_percent(types['b2'] / timed)} had a pause of at least "
            f"{1000 * settings['shortest_pause_s']:g} ms."
        )
        if source := describe_pause_source(figures["test"]):
            text.append(source)
    if lengths := figures["phrase_lengths"].get("em"):
        text.append(
            f"EM phrases were {format_number(lengths['mean'])} words long on average "
            f"(SD {format_number(lengths['sd'])})."
        )
    return text


def _describe_agreement(figures: Figures) -> list[str]:
    if figures["fleiss_kappa"] is None:
        return []
    has_intervals = figures["intervals"]["fleiss_kappa"]["low"] is not None
    kappa, alpha = (
        format_number(figures[name])
        + (f" (95% CI {format_interval(figures, name)})" if has_intervals else "")
        for name in ("fleiss_kappa", "krippendorff_alpha")
    )
    source = f"; the intervals are from {RESAMPLES:,} bootstrap resamples of items" if has_intervals else ""
    two = "Counting “maybe” as a mark, two" if figures["maybe_votes"] else "Two"
    m1, cohen = figures["agreement"]["M1"], figures["cohen_kappa"]
    text = [
        f"Fleiss’ kappa was {kappa} and Krippendorff’s alpha {alpha}{source}.",
        f"Mean pairwise Cohen’s kappa was {format_number(cohen['mean'])}.",
        f"{two} listeners agreed on average on {format_percent(m1['A1']['mean'])} of all positions (A1), and "
        f"on {format_percent(m1['A2']['mean'])} of those that either had marked (A2).",
    ]
    if reliability := figures["reliability"]:
        text.append(
            f"The split-half reliability of the words’ shares of marks was {format_number(reliability['panel'])} "
            f"(mean of {reliability['splits']} random splits, Spearman–Brown corrected)."
        )
    return text
