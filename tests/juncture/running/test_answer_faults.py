"""No acknowledged answer is lost, whatever stops."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
import requests
from playwright.sync_api import expect

from benchmarks._rig.services import wait_until
from benchmarks._rig.study import count_answers, open_study
from tests.juncture.running.conftest import start_with_corpus, upload
from tests.listening.listeners import SimulatedListener

pytestmark = pytest.mark.processes


def stored_answers(project, study):
    rows = project.get(f"{study}answers/", page_size=10_000)["results"]
    return sorted((row["listener"], row["position"], row["boundary_marks"]) for row in rows)


def answer_through(fault, project, study, link):
    """Thirty listeners answer at once, sending again until acknowledged; `fault` strikes a third of the way."""
    listeners = [SimulatedListener(link, seed).start() for seed in range(30)]
    answers = [[listener.make_answer(trial) for trial in listener.trials()] for listener in listeners]
    total, acknowledged, setbacks = sum(map(len, answers)), [], []

    def is_acknowledged(listener, answer):
        with suppress(requests.RequestException):
            if (status := listener.send(answer).status_code) < 500:
                assert status in (200, 201)
                return True
        setbacks.append(answer)
        return False

    def send_all(number):
        for answer in answers[number]:
            wait_until(lambda answer=answer: is_acknowledged(listeners[number], answer), "an acknowledgement")
            acknowledged.append((f"L{number + 1:03}", answer["position"], answer["marks"]["boundary"]))
            time.sleep(0.2)

    with ThreadPoolExecutor(len(listeners)) as pool:
        sending = pool.map(send_all, range(len(listeners)))
        wait_until(lambda: len(acknowledged) > total / 3, "the first answers")
        fault()
        list(sending)
    assert len(acknowledged) == total
    assert stored_answers(project, study) == sorted(acknowledged)
    return len(setbacks)


def test_killing_the_web_process_under_load_keeps_each_answer_exactly_once(site, sentences):
    project = start_with_corpus(site, sentences)

    def kill_and_restart():
        site.kill(site.server)
        site.serve()

    assert answer_through(kill_and_restart, project, *open_study(project)) > 0


def test_a_crash_of_postgresql_under_load_keeps_each_answer_exactly_once(lab, postgresql, sentences):
    project = start_with_corpus(lab, sentences)

    def crash_and_restart():
        postgresql.stop()
        assert requests.get(f"{lab.url}/health/").status_code == 503
        time.sleep(1)
        postgresql.start()

    study, link = open_study(project)
    assert answer_through(crash_and_restart, project, study, link) > 0
    wait_until(lambda: project.request("GET", f"{study}results/").status_code == 200, "the worker to go on")
    assert link.split("/")[-2] not in lab.log


def test_the_page_retries_while_postgresql_is_down(lab, postgresql, sentences, new_page):
    project = start_with_corpus(lab, sentences)
    study, link = open_study(project, practice_trials=0)
    page = new_page()
    cookies = SimulatedListener(link).start().session.cookies
    page.context.add_cookies([{"name": c.name, "value": c.value, "url": link} for c in cookies])
    page.goto(link)
    page.locator("#sentence button").first.click()
    page.get_by_role("button", name="Play", exact=True).click()
    expect(page.get_by_role("button", name="Next", exact=True)).to_be_enabled()

    postgresql.stop()
    try:
        page.get_by_role("button", name="Next", exact=True).click()
        expect(page.locator("#save-status")).to_contain_text("waiting to be sent")
    finally:
        postgresql.start()
    wait_until(lambda: page.wait_for_timeout(200) or count_answers(project, study), "the answer")
    ((_, position, marks),) = stored_answers(project, study)
    assert (position, marks.rstrip("0")) == (0, "2")


def test_listeners_notice_nothing_of_redis_and_jobs_resume(lab, redis, sentences, long_recording):
    project = start_with_corpus(lab, sentences)
    study, link = open_study(project)
    project.wait_for_jobs()
    assert answer_through(redis.stop, project, study, link) == 0
    assert requests.get(f"{lab.url}/health/").json()["redis"] == "down"
    assert project.request("GET", f"{study}results/").status_code == 202
    redis.start()
    project.wait_for_jobs()
    assert project.get(f"{study}results/")["listeners"] == 30

    lab.kill(lab.worker)
    upload(project, long_recording).raise_for_status()
    wait_until(redis.holds_jobs, "the message")
    redis.empty()
    lab.start_worker()
    project.wait_for_jobs()
    assert project.get("recordings/")["count"] == 9
