// The recording page: loads the data and connects the timeline to the canvas and the controls.

import { defineCommands, findCommand } from "./commands.js";
import { Editor } from "./editor.js";
import { Painter } from "./painter.js";
import { listenToPointer } from "./pointer.js";
import { Player, Samples, fetchBytes } from "./sound.js";
import { Spectrogram } from "./spectrogram.js";
import { Timeline, formatTime } from "./timeline.js";

const FIRST_VIEW_S = 10;
const LEAST_PIXELS_PER_S = 120; // With fewer, as on a phone, no label fits its segment.
const PREFERENCES = "juncture.viewer";
const CLASS_NAMES = { C: "obstruent", N: "sonorant consonant", V: "vowel", S: "pause" };

const root = document.querySelector("[data-viewer]");
const part = (name) => root.querySelector(`[data-part="${name}"]`);
const settings = root.dataset;

function showError(error) {
  part("error").textContent = error?.message ?? "";
  part("error").hidden = !error?.message;
}

async function loadOverview() {
  const bytes = await fetchBytes(settings.overviewUrl);
  const frames = bytes.byteLength / 4;
  const [low, high] = [0, 1].map((row) => new Int8Array(bytes, row * frames, frames));
  const [loudness, aperiodicity] = [2, 3].map((row) => new Uint8Array(bytes, row * frames, frames));
  return { low, high, loudness, aperiodicity };
}

function listTiers({ segments, words, phones }) {
  const wordIntervals = words.map((word) => [word.start_s, word.end_s, word.word, word.doubtful]);
  const tiers = [["segments", segments], ["phones", phones], ["words", wordIntervals]];
  return tiers
    .map(([name, intervals]) => ({ name, intervals: intervals.filter(([start, end]) => end > start) }))
    .filter(({ intervals }) => intervals.length);
}

function describeSelection({ selection: [start, end], tier, tiers, selectedIndex, hasSelection }) {
  if (!hasSelection) return `Cursor at ${formatTime(start)} s`;
  const label = tier.intervals[selectedIndex]?.[2];
  const name = label === undefined ? "Selection" : tier === tiers[0] ? `${label}, ${CLASS_NAMES[label]}` : `“${label}”`;
  return `${name}: ${Math.round((end - start) * 1000)} ms`;
}

function drawOnChange(painter, player) {
  const { timeline, canvas } = painter;
  const playhead = part("playhead");
  let isStale = true;
  let isScheduled = false;
  let wasInView = false;

  function frame() {
    const { position } = player;
    // Turn the page when the playhead runs off it, but not when the researcher has scrolled away.
    if (wasInView && position > timeline.view[1] + 0.001) timeline.show(position, timeline.span);
    wasInView = position !== null && position >= timeline.view[0] && position <= timeline.view[1];
    playhead.hidden = !wasInView;
    playhead.style.transform = `translateX(${painter.toX(position)}px)`;
    if (isStale) isStale = !painter.draw();
    canvas.setAttribute("aria-busy", isStale);
    isScheduled = false;
    if (isStale || player.isPlaying) schedule();
  }

  function schedule() {
    if (!isScheduled) requestAnimationFrame(frame);
    isScheduled = true;
  }

  function layOut() {
    painter.layOut();
    isStale = !painter.draw();
    schedule();
  }

  timeline.addEventListener("change", () => {
    isStale = true;
    schedule();
  });
  player.addEventListener("change", schedule);
  new ResizeObserver(() => canvas.clientWidth !== painter.right && requestAnimationFrame(layOut)).observe(canvas);
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", layOut);
  new MutationObserver(layOut).observe(document.documentElement, { attributes: true });
  layOut();
}

function connectPreferences(painter) {
  const form = part("preferences");
  const { topHz, windowS, rangeDb, tabPlays } = form.elements;
  const saved = JSON.parse(localStorage.getItem(PREFERENCES) ?? "{}");
  for (const field of [topHz, windowS, rangeDb]) field.value = saved[field.name] ?? field.value;
  tabPlays.checked = "tabPlays" in saved;

  function apply() {
    painter.spectrogram = new Spectrogram(painter.samples, { topHz: +topHz.value, windowS: +windowS.value, rangeDb: +rangeDb.value });
    painter.timeline.changed();
  }
  form.addEventListener("change", () => {
    localStorage.setItem(PREFERENCES, JSON.stringify(Object.fromEntries(new FormData(form))));
    apply();
  });
  apply();
}

function connectControls({ canvas, timeline }, player, editor) {
  const commands = defineCommands(timeline, player, editor);
  const buttons = [...root.querySelectorAll("[data-command]")];
  const edges = [part("from"), part("to")];

  for (const button of buttons) {
    button.addEventListener("click", (event) => {
      commands[button.dataset.command]();
      // After a click with the mouse, Space should play and not press the button again.
      if (event.detail) canvas.focus({ preventScroll: true });
    });
  }
  canvas.addEventListener("keydown", (event) => {
    const command = commands[findCommand(event, { tabPlays: part("preferences").elements.tabPlays.checked })];
    if (!command) return;
    event.preventDefault();
    command();
  });
  // A held arrow key is one correction, not one for each repeat.
  canvas.addEventListener("keyup", (event) => event.key.startsWith("Arrow") && editor?.finishMove());
  canvas.addEventListener("blur", () => editor?.finishMove());
  edges.forEach((field, edge) => field.addEventListener("change", () => {
    const [time, other] = [field.valueAsNumber, timeline.selection[1 - edge]];
    if (!Number.isNaN(time)) timeline.select(time, (edge ? Math.min : Math.max)(time, other));
    timeline.revealSelection();
  }));

  function refresh() {
    const isOff = { zoomToSelection: !timeline.hasSelection, undo: !editor?.canUndo, redo: !editor?.canRedo };
    for (const button of buttons) {
      const { command } = button.dataset;
      button.disabled = isOff[command] ?? (/^(label|restore)/.test(command) && !timeline.hasSelection);
    }
    edges.forEach((field, edge) => {
      if (field !== document.activeElement) field.value = formatTime(timeline.selection[edge]);
    });
    const description = describeSelection(timeline);
    if (part("selection").textContent !== description) part("selection").textContent = description;
    part("play").textContent = player.isPlaying ? "Stop" : "Play";
  }
  for (const source of [timeline, player, editor]) source?.addEventListener("change", refresh);
  refresh();
}

function connectEditor(timeline, saved) {
  const editor = new Editor(timeline, { url: settings.correctionsUrl, csrfToken: settings.csrfToken });
  editor.accept(saved);
  editor.addEventListener("change", () => {
    part("saving").textContent = editor.unsaved ? "Saving…" : editor.error ? "" : "Saved";
    showError({ message: editor.error });
  });
  window.addEventListener("beforeunload", (event) => editor.unsaved && event.preventDefault());
  return editor;
}

async function start() {
  const [json, overview] = await Promise.all([fetchBytes(settings.segmentsUrl), loadOverview()]);
  const saved = JSON.parse(new TextDecoder().decode(json));
  const timeline = new Timeline(saved.duration_s, listTiers(saved));
  timeline.corrected = saved.corrected;
  const firstViewS = Math.min(FIRST_VIEW_S, Math.round(part("canvas").clientWidth / LEAST_PIXELS_PER_S));
  timeline.show(0, saved.duration_s < 2 * firstViewS ? saved.duration_s : firstViewS);
  const samples = new Samples({
    url: settings.samplesUrl,
    rate: +settings.rateHz,
    chunkLength: +settings.chunkLength,
    duration: saved.duration_s,
    onLoad: () => timeline.changed(),
    onError: showError,
  });
  const player = new Player(samples);
  const editor = settings.correctionsUrl ? connectEditor(timeline, saved) : null;
  const painter = new Painter(part("canvas"), timeline, samples, overview);

  connectPreferences(painter);
  connectControls(painter, player, editor);
  drawOnChange(painter, player);
  listenToPointer(painter, player, editor, ({ time, y, lane }) => {
    const hz = Math.round((1 - (y - lane.y) / lane.height) * painter.spectrogram.topHz);
    part("reading").textContent = `${formatTime(time)} s${lane.kind === "spectrogram" ? `, ${hz} Hz` : ""}`;
  });
  painter.canvas.focus({ preventScroll: true });
  return painter;
}

export const ready = start().catch(showError);
