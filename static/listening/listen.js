// The participant's pages. No library and one file, so that a phone on a poor line is ready at once.

const MARKS = ["none", "maybe", "sure"];
const NEXT_MARK = [2, 0, 1];
const PRELOADED_TRIALS = 4;
const RETRY_MS = [500, 1000, 2000, 4000];
const ANSWER_TIMEOUT_MS = 10_000;
const AUDIO_TIMEOUT_MS = 120_000;

const byId = (id) => document.getElementById(id);
const page = JSON.parse(byId("page-data").textContent);
const say = (key, values = {}) => page.texts[key].replace(/\{(\w+)\}/g, (all, name) => values[name] ?? all);

function element(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

// Screen readers repeat a live region that is rewritten, even with the same words.
function setText(target, text) {
  if (target.textContent !== text) target.textContent = text;
}

// Waits longer after each failure, but not past the moment the connection returns.
function backOff(failures) {
  return new Promise((resolve) => {
    const wake = () => (removeEventListener("online", wake), resolve());
    addEventListener("online", wake);
    setTimeout(wake, RETRY_MS[Math.min(failures, RETRY_MS.length - 1)] * (0.75 + Math.random() / 2));
  });
}

// Resolves to {status, body}. Status 0 is a dropped connection, or a login page of some Wi-Fi in our place.
async function request(url, { send, read = "json", timeoutMs = ANSWER_TIMEOUT_MS } = {}) {
  const abort = new AbortController();
  const timer = setTimeout(() => abort.abort(), timeoutMs);
  const headers = { "Content-Type": "application/json", "X-CSRFToken": page.csrf };
  const post = send && { method: "POST", headers, body: JSON.stringify(send) };
  try {
    const response = await fetch(url, { ...post, signal: abort.signal, redirect: "error" });
    const body = response[read]();
    return { status: response.status, body: await (response.ok ? body : body.catch(() => ({}))) };
  } catch {
    return { status: 0 };
  } finally {
    clearTimeout(timer);
  }
}

const isPassing = (status) => status === 0 || status === 408 || status === 429 || status >= 500;

// This participant's part of localStorage. Where the browser forbids it, only surviving a reload is lost.
const store = {
  prefix: `juncture:${page.storage}:`,
  attempt(action) {
    try {
      return page.storage ? action() : undefined;
    } catch {}
  },
  get: (name) => store.attempt(() => JSON.parse(localStorage.getItem(store.prefix + name))),
  set: (name, value) => store.attempt(() => localStorage.setItem(store.prefix + name, JSON.stringify(value))),
  remove: (name) => store.attempt(() => localStorage.removeItem(store.prefix + name)),
  names: () =>
    (store.attempt(() => Object.keys(localStorage)) ?? [])
      .filter((key) => key.startsWith(store.prefix))
      .map((key) => key.slice(store.prefix.length)),
};

// Answers wait here, in order, until the server says that it has them.
class Outbox {
  waiting = new Map();
  answered = page.answered;
  sending = false;

  constructor(onChange) {
    this.onChange = onChange;
    this.restore();
    addEventListener("beforeunload", (event) => {
      const unsafe = [...this.waiting.keys()].some((position) => !store.get(`answer:${position}`));
      if (unsafe && !this.leaving) event.preventDefault();
    });
  }

  restore() {
    for (const name of store.names().filter((name) => name.startsWith("answer:"))) {
      const answer = store.get(name);
      if (answer) this.waiting.set(answer.position, answer);
    }
    this.acknowledge(this.answered);
  }

  get nextPosition() {
    let position = this.answered;
    while (this.waiting.has(position)) position++;
    return position;
  }

  add(answer) {
    this.restore();
    if (answer.position === this.nextPosition) {
      this.waiting.set(answer.position, answer);
      store.set(`answer:${answer.position}`, answer);
    } else {
      this.notice = say("answered_elsewhere");
    }
    this.send();
  }

  drop(position) {
    this.waiting.delete(position);
    store.remove(`answer:${position}`);
  }

  acknowledge(answered) {
    this.answered = answered;
    for (const position of this.waiting.keys()) if (position < answered) this.drop(position);
  }

  catchUp(answered) {
    if (answered > this.answered) this.answered = answered;
    this.restore();
    this.send();
  }

  async send() {
    if (this.sending) return this.report();
    this.sending = true;
    this.failures = 0;
    this.stuck = false;
    while (this.waiting.has(this.answered) && !this.stuck) {
      this.report();
      await this.deliver(this.waiting.get(this.answered));
    }
    this.sending = false;
    this.report();
    if (this.answered >= page.trialCount) this.leave();
  }

  async deliver(answer) {
    const { status, body } = page.urls.answers
      ? await request(page.urls.answers, { send: answer })
      : { status: 201, body: { answered: answer.position + 1 } };
    if (Number.isInteger(body?.answered)) {
      this.failures = 0;
      // Only a 409 moves back: the server lacks an earlier answer, as after a restore from a backup.
      this.acknowledge(status === 409 ? body.answered : Math.max(body.answered, this.answered));
      if (body.conflict) this.notice = say("answered_elsewhere");
    } else if (status === 400) {
      // It can never be stored, so the trial is asked again.
      this.drop(answer.position);
      this.notice = say("save_failed");
    } else if (isPassing(status) || status === 404) {
      // A proxy can say 404 while the server behind it restarts.
      this.failures++;
      this.report();
      await backOff(this.failures - 1);
    } else {
      this.stuck = true;
      if (status === 410 && byId("trial")) this.leave();
    }
  }

  report() {
    const count = this.waiting.size;
    let text = count ? say("saving") : this.answered && page.urls.answers ? say("saved") : "";
    if (this.failures) text = say("offline", { count });
    if (this.stuck) text = say("save_failed");
    setText(byId("save-status"), text);
    byId("save-status").classList.toggle("warning", Boolean(this.failures || this.stuck));
    this.onChange?.();
  }

  leave() {
    this.leaving = true;
    if (page.urls.done) location.assign(page.urls.done);
    else location.reload();
  }
}

// An <audio> element, which the iPhone's mute switch leaves alone, behind a button that cannot seek.
class Player {
  plays = 0;
  maxPlays = null;

  constructor(root) {
    this.audio = root.querySelector("audio");
    this.button = root.querySelector("button");
    this.bar = root.querySelector("progress");
    this.problem = root.querySelector(".problem");
    this.button.addEventListener("click", () => this.toggle());
    this.audio.addEventListener("ended", () => {
      this.plays++;
      this.onEnded?.();
      this.draw();
    });
    this.audio.addEventListener("error", () => setText(this.problem, say("audio_failed")));
    this.audio.addEventListener("loadeddata", () => setText(this.problem, ""));
    for (const name of ["play", "pause", "timeupdate", "error"]) {
      this.audio.addEventListener(name, () => this.draw());
    }
  }

  get exhausted() {
    return this.maxPlays !== null && this.plays >= this.maxPlays;
  }

  get playing() {
    return !this.audio.paused && !this.audio.error;
  }

  load(source, preload) {
    Object.assign(this.audio, { preload, src: source });
    this.draw();
  }

  toggle() {
    if (this.playing) return this.audio.pause();
    if (this.exhausted) return;
    for (const other of document.querySelectorAll("audio")) other.pause();
    if (this.audio.error) this.audio.load();
    this.audio.play().catch(() => this.draw());
  }

  draw() {
    const { currentTime, duration, ended } = this.audio;
    const midway = currentTime > 0 && !ended;
    setText(this.button, say(this.playing ? "pause" : this.plays && !midway ? "play_again" : "play"));
    this.button.classList.toggle("playing", this.playing);
    this.button.setAttribute("aria-disabled", this.exhausted);
    this.bar.value = currentTime / duration || 0;
  }
}

// A manifest's language is free text. "rus" gives "ru", which picks a screen reader's voice; "Russian" gives nothing.
function languageAttribute(language) {
  try {
    const { language: lang } = new Intl.Locale(language.replace("_", "-"));
    return lang?.length === 2 ? { lang } : {};
  } catch {
    return {};
  }
}

// Draws words and marks. With `onMark` each slot is a button that goes through sure, maybe and none.
function drawSentence(root, { words, direction, language }, layer, marks, onMark) {
  const slots = [];
  const drawSlot = (index, slot, target) => {
    const show = () => {
      const mark = MARKS[marks[index]];
      const values = { word: words[index], mark: say(`mark_${mark}`) };
      slot.dataset.mark = mark;
      slot.setAttribute("aria-label", say(layer === "boundary" ? "gap_label" : "word_label", values));
    };
    show();
    slots.push(slot);
    if (!onMark) return slot.setAttribute("role", "img");
    slot.type = "button";
    target.addEventListener("click", () => {
      marks[index] = NEXT_MARK[marks[index]];
      show();
      slot.focus();
      setText(byId("announcer"), slot.getAttribute("aria-label"));
      onMark();
    });
  };
  const units = words.map((text, index) => {
    const word = element("bdi", { className: "word", ...languageAttribute(language) }, text);
    const unit = element("span", { className: "unit" }, word);
    if (index >= marks.length) return unit;
    const slot = element(onMark ? "button" : "span", { className: layer === "boundary" ? "gap" : "stress" });
    if (layer === "prominence") slot.append(word);
    unit.append(slot);
    drawSlot(index, slot, unit);
    return unit;
  });
  root.dir = direction;
  root.replaceChildren(...units);
  root.onkeydown = (event) => {
    const here = slots.indexOf(event.target);
    const forward = direction === "rtl" ? -1 : 1;
    const moves = { ArrowRight: here + forward, ArrowLeft: here - forward, Home: 0, End: slots.length - 1 };
    if (!(event.key in moves) || event.altKey || event.metaKey) return;
    event.preventDefault();
    slots[moves[event.key]]?.focus();
  };
}

// Trials arrive in batches, and their audio a few ahead, so that a short drop in the line goes unnoticed.
class Supply {
  trials = new Map(page.trials.map((trial) => [trial.position, trial]));
  position = 0;

  constructor(onArrival) {
    this.onArrival = onArrival;
  }

  async fetchTrials(from) {
    const { status, body } = await request(`${page.urls.trials}?from=${from}`);
    for (const trial of body?.trials ?? []) {
      if (!this.trials.has(trial.position)) this.trials.set(trial.position, trial);
    }
    return { status, answered: body?.answered };
  }

  async fetchAudio(trial) {
    const { status, body } = await request(trial.audio, { read: "blob", timeoutMs: AUDIO_TIMEOUT_MS });
    if (status === 200 && body.type.startsWith("audio/")) trial.preloaded = URL.createObjectURL(body);
    return { status: status === 200 && !trial.preloaded ? 0 : status };
  }

  get firstMissing() {
    const end = Math.min(this.position + PRELOADED_TRIALS + 1, page.trialCount);
    for (let position = this.position; position < end; position++) {
      if (!this.trials.get(position)?.preloaded) return position;
    }
    return null;
  }

  async moveTo(position) {
    this.position = position;
    for (const trial of this.trials.values()) {
      if (trial.position >= position) continue;
      if (trial.preloaded) URL.revokeObjectURL(trial.preloaded);
      this.trials.delete(trial.position);
    }
    if (this.fetching) return;
    this.fetching = true;
    for (let failures = 0, missing; (missing = this.firstMissing) !== null; ) {
      const trial = this.trials.get(missing);
      this.onArrival(missing, await (trial ? this.fetchAudio(trial) : this.fetchTrials(missing)));
      if (missing !== this.firstMissing || this.trials.get(missing) !== trial) failures = 0;
      else await backOff(failures++);
    }
    this.fetching = false;
  }
}

class Test {
  player = new Player(byId("trial-player"));
  supply = new Supply((position, reply) => this.receive(position, reply));
  outbox = new Outbox(() => this.follow());

  constructor() {
    this.player.maxPlays = page.maxPlays;
    this.player.onEnded = () => {
      this.draft.plays[this.layer] = this.player.plays;
      this.keep();
      this.drawGate();
    };
    byId("next").addEventListener("click", () => this.advance());
    byId("trial").addEventListener("keydown", (event) => {
      const plain = !(event.ctrlKey || event.metaKey || event.altKey || event.repeat);
      if (plain && (event.key === "p" || event.code === "KeyP")) this.player.toggle();
    });
    document.addEventListener("visibilitychange", () => (document.hidden ? this.keep() : this.catchUp()));
    this.outbox.send();
  }

  get layer() {
    return this.trial.passes[this.draft.pass].layer;
  }

  // Another tab or device may have gone on while this one was out of sight.
  async catchUp() {
    this.shownAt = performance.now();
    const { answered } = await this.supply.fetchTrials(this.outbox.nextPosition);
    this.outbox.catchUp(answered);
  }

  // Shows the first trial that has no answer, here or on the server.
  follow() {
    const position = this.outbox.nextPosition;
    if (this.outbox.notice) setText(byId("notice"), this.outbox.notice);
    this.outbox.notice = "";
    if (position === this.trial?.position) return;
    this.player.audio.pause();
    this.trial = this.supply.trials.get(position);
    this.supply.moveTo(position);
    byId("trial").hidden = !this.trial;
    byId("waiting").hidden = Boolean(this.trial);
    setText(byId("waiting-title"), say(position < page.trialCount ? "loading" : "saving"));
    if (!this.trial) return;
    const kept = store.get("draft");
    this.draft = kept?.position === position ? kept : { position, pass: 0, marks: {}, plays: {}, timeMs: 0 };
    this.shownAt = performance.now();
    this.drawPass();
  }

  receive(position, { status, answered }) {
    if (answered > this.outbox.nextPosition) return this.outbox.catchUp(answered);
    if (position !== this.outbox.nextPosition) return;
    if (status === 410 && !this.outbox.sending) return this.outbox.leave();
    if (!this.trial) return this.follow();
    const { audio, playing, problem } = this.player;
    if (status !== 200) setText(problem, say(isPassing(status) ? "audio_failed" : "save_failed"));
    else if (this.trial.preloaded && (audio.error || !(playing || audio.currentTime))) {
      this.player.load(this.trial.preloaded, "auto");
    }
  }

  drawPass() {
    const { trial, draft, layer, player } = this;
    const { prompt, slots } = trial.passes[draft.pass];
    setText(byId("trial-title"), trial.title);
    setText(byId("trial-note"), trial.note);
    setText(byId("prompt"), prompt);
    byId("prompt").classList.toggle("attention", trial.instructed);
    byId("trial").dataset.layer = layer;
    byId("trial-progress").value = trial.position / page.trialCount;
    draft.marks[layer] ??= Array(slots).fill(0);
    drawSentence(byId("sentence"), trial, layer, draft.marks[layer], () => this.keep());
    player.plays = draft.plays[layer] ?? 0;
    player.load(trial.preloaded ?? trial.audio, trial.preloaded ? "auto" : "none");
    this.drawGate();
    player.button.focus({ preventScroll: true });
    scrollTo(0, 0);
  }

  drawGate() {
    const { plays } = this.player;
    const needed = page.minPlays - plays;
    const hints = [];
    if (needed > 0) hints.push(page.minPlays > 1 ? say("plays_needed", { count: needed }) : say("listen_first"));
    if (page.maxPlays) hints.push(say("plays_left", { count: page.maxPlays - plays }));
    setText(byId("gate"), hints.join("\n"));
    byId("next").disabled = needed > 0;
  }

  // Counts the time on screen, and keeps the unfinished trial for a reload.
  keep() {
    if (!this.trial) return;
    const now = performance.now();
    this.draft.timeMs += now - (this.shownAt ?? now);
    this.shownAt = document.hidden ? null : now;
    store.set("draft", this.draft);
  }

  advance() {
    if (!this.trial || this.player.plays < page.minPlays) return;
    const isLastPass = this.draft.pass === this.trial.passes.length - 1;
    if (!isLastPass) this.draft.pass++;
    this.keep();
    setText(byId("notice"), "");
    byId("reminder")?.remove();
    if (!isLastPass) return this.drawPass();
    const { position, marks, plays, timeMs } = this.draft;
    const digits = Object.fromEntries(Object.entries(marks).map(([layer, list]) => [layer, list.join("")]));
    this.outbox.add({ participant: page.code, position, marks: digits, plays, time_ms: Math.round(timeMs) });
    store.remove("draft");
  }
}

// The private key sits after the "#", which browsers send to no server and put in no Referer.
async function followPrivateLink(key) {
  document.querySelector("main").hidden = true;
  for (let failures = 0; ; await backOff(failures++)) {
    const { status } = await request(page.urls.resume, { send: { key } });
    if (status === 200) return location.reload();
    if (!isPassing(status)) return (byId("link-unknown").hidden = false);
  }
}

function startPlayers() {
  for (const root of document.querySelectorAll(".player:not(#trial-player)")) {
    const { audio } = new Player(root);
    const form = root.closest("form");
    if (!form?.elements.played) continue;
    audio.addEventListener("playing", () => {
      form.elements.played.value = "yes";
      form.querySelector("[type=submit]").disabled = false;
    });
  }
}

function startExamples() {
  for (const root of document.querySelectorAll("[data-example]")) {
    const example = page.examples[root.dataset.example];
    const marks = [...example.marks].map(Number);
    const field = byId(root.dataset.field);
    drawSentence(root, example, example.layer, marks, field && (() => (field.value = marks.join(""))));
  }
}

function start() {
  if (page.urls?.resume) {
    addEventListener("hashchange", () => location.reload());
    const key = location.hash.slice(1);
    if (key && key !== page.key) return followPrivateLink(key);
    // In the address bar, the key makes a bookmark a private link. A shared computer's history must not have it.
    if (page.key) history.replaceState(null, "", page.isShared ? location.pathname : `#${page.key}`);
    else byId("link-unknown").hidden = false;
  }
  startPlayers();
  startExamples();
  byId("copy-link")?.addEventListener("click", async (event) => {
    byId("private-link").select();
    await navigator.clipboard?.writeText(byId("private-link").value);
    if (navigator.clipboard) setText(event.target, say("copied"));
  });
  if (byId("trial")) new Test();
  else if (page.answered < page.trialCount) new Outbox().send();
  else if (page.isOver) store.names().forEach(store.remove);
}

start();
