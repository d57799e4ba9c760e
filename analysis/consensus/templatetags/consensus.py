"""Draws a word with its votes. In Python, because a report has thousands and a template is ten times slower."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString, mark_safe

from analysis.consensus.sentences import Word
from analysis.votes.paper_tables import format_number, format_percent

register = template.Library()

_QUIET_SHARE = 0.1  # Below this, an unmarked word's figures are shown only on request.
_MAJORITY = mark_safe('<b class="chip majority">M</b>')
_NEGLIGIBLE = mark_safe(' class="negligible"')
_EM = mark_safe('<b class="chip em">EM</b>')


@register.simple_tag
def voted_word(word: Word) -> SafeString:
    times = format_html(' data-start="{}" data-end="{}"', *word.times_s) if word.times_s else ""
    text = format_html('<bdi class="word"{}>{}</bdi>', times, word.text)
    if not (figures := word.figures):
        return format_html('<span class="slot">{}</span>', text)

    sure, maybe = format_percent(figures["sure"]), format_percent(figures["maybe"])
    posterior = "" if figures["posterior"] is None else format_number(figures["posterior"])
    methods = " and ".join(name for name, key in [("the majority", "majority"), ("EM", "em")] if figures[key])
    summary = (
        f"{sure} sure and {maybe} maybe, of {figures['votes']:,}. "
        + (f"Posterior {posterior}. " if posterior else "")
        + (f"Marked by {methods}." if methods else "Not marked.")
    )
    states = {
        "marked": methods,
        "disputed": word.is_disputed,
        "quiet": not methods and (figures["sure"] or 0) + (figures["maybe"] or 0) < _QUIET_SHARE,
    }
    return format_html(
        '<span class="slot {states}" title="{summary}">{text}'
        '<span class="meter" role="img" aria-label="{summary}" style="--sure:{sure};--maybe:{maybe}"></span>'
        '<span class="chips" aria-hidden="true">{majority}{em}</span>'
        '<span class="figures" aria-hidden="true"><span>{shares}</span><i{negligible}>{posterior}</i></span></span>',
        states=" ".join(name for name, holds in states.items() if holds),
        summary=summary,
        text=text,
        sure=sure,
        maybe=maybe,
        majority=_MAJORITY if figures["majority"] else "",
        em=_EM if figures["em"] else "",
        shares=f"{sure[:-1]}+{maybe}" if figures["maybe"] else sure,
        posterior=posterior,
        negligible=_NEGLIGIBLE if posterior == "0.00" else "",
    )
