from django.dispatch import Signal

answers_erased = Signal()
"""Sent with `study` and `participant` inside the transaction that erases someone's answers."""
