"""A simulated participant, who takes a study with the same requests that the page makes.

    listener = SimulatedListener("http://127.0.0.1:8000/listen/SLUG/")  # A running server.
    listener = SimulatedListener("/listen/SLUG/")                       # Django's test client.
    listener.start().finish()

To handle faults yourself: `for trial in listener.trials(): listener.send(listener.make_answer(trial))`.
Sending an answer again is safe: 201 says that it was stored, 200 that it was there already.
"""

import json
import random
import re
from urllib.parse import urlencode, urljoin

import requests

STEP_ANSWERS = {
    "consent": {"consent": "yes"},
    "questionnaire": {"native_language": "Czech", "phonetic_education": "no"},
    "volume": {"played": "yes"},
    "headphones": {f"choice_{trial}": "1" for trial in range(6)},
    "tutorial": {},
}
_HIDDEN_FIELD = re.compile(r'<input type="hidden" name="(\w+)" value="([^"]*)"')
_PAGE_DATA = re.compile(r'<script id="page-data"[^>]*>(.*?)</script>', re.DOTALL)


class SimulatedListener:
    def __init__(self, link, seed=0, **client_options):
        self.link = link
        self.random = random.Random(seed)
        self.is_remote = link.startswith("http")
        if self.is_remote:
            self.session = requests.Session()
            self.session.trust_env = False
        else:
            from django.test import Client

            self.session = Client(enforce_csrf_checks=True, **client_options)

    def get(self, path, **headers):
        options = {"timeout": 60} if self.is_remote else {"follow": True}
        return self.session.get(urljoin(self.link, path), headers=headers, **options)

    def post(self, path, body, content_type="application/json"):
        url, headers = urljoin(self.link, path), {"X-CSRFToken": self.page["csrf"]}
        if self.is_remote:
            return self.session.post(url, body, headers={**headers, "Content-Type": content_type}, timeout=60)
        return self.session.post(url, body, content_type, headers=headers, follow=True)

    def _read_page(self, response):
        self.response, self.html = response, response.content.decode()
        self.hidden = dict(_HIDDEN_FIELD.findall(self.html))
        if found := _PAGE_DATA.search(self.html):
            self.page = json.loads(found[1])
        return self

    def visit(self, path=""):
        """Load a page, by default the study's link."""
        return self._read_page(self.get(path or self.link))

    def submit(self, path="", **fields):
        """Send the form of the page that was loaded last."""
        path = path or ("test/" if "urls" in self.page else self.link)
        body = urlencode(self.hidden | fields)
        return self._read_page(self.post(path, body, "application/x-www-form-urlencoded"))

    @property
    def step(self):
        return "trials" if "trials" in self.page else self.hidden.get("step")

    def start(self, until="trials"):
        """Follow the link and go through the steps, as far as the study allows."""
        self.visit()
        while self.step not in (until, None) and self.response.status_code == 200:
            self.submit(**STEP_ANSWERS[self.step])
        return self

    def resume(self, key):
        """Follow a private link."""
        self.visit("test/").post("resume/", json.dumps({"key": key}))
        return self.visit("test/")

    def trials(self):
        """The trials that have no answer yet, fetched in batches."""
        batch = self.page["trials"]
        while batch:
            yield from batch
            following = batch[-1]["position"] + 1
            batch = (
                following < self.page["trialCount"] and self.get(f"trials/?from={following}").json()["trials"]
            )

    def hear(self, trial):
        response = self.get(trial["audio"])
        assert response.status_code == 200
        return response.content if self.is_remote else b"".join(response.streaming_content)

    def make_answer(self, trial, **changes):
        marks = {
            one["layer"]: "".join(self.random.choices("00012", k=one["slots"])) for one in trial["passes"]
        }
        plays = dict.fromkeys(marks, self.page["minPlays"])
        return {"position": trial["position"], "marks": marks, "plays": plays, "time_ms": 9000, **changes}

    def send(self, answer):
        return self.post("answers/", json.dumps(answer))

    def answer(self, count=None, *, hear=True):
        """Answer `count` more trials, or all, and return the answers sent."""
        sent = []
        for trial in self.visit("test/").trials():
            if len(sent) == count:
                break
            if hear:
                self.hear(trial)
            sent.append(self.make_answer(trial))
            assert self.send(sent[-1]).status_code == 201
        return sent

    def finish(self, *, hear=True):
        """Answer all that is left and go to the last page. Returns the answers sent."""
        sent = self.answer(hear=hear)
        self.visit("test/")
        return sent
