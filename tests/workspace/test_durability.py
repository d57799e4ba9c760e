from contextlib import suppress

import pytest
from django.db import connection

from workspace.durability import without_waiting_for_disk


def read_setting():
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous" if connection.vendor == "sqlite" else "SHOW synchronous_commit")
        return cursor.fetchone()[0]


@pytest.mark.django_db(transaction=True)
def test_commits_wait_for_the_disk_again_afterwards_even_after_an_error():
    usual = read_setting()
    for _ in range(2):  # The second time, the statements come from the connection's cache.
        with suppress(KeyError), without_waiting_for_disk():
            assert read_setting() == (1 if connection.vendor == "sqlite" else usual)
            raise KeyError
        assert read_setting() == usual
