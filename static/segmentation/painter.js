// Draws the timeline on one canvas, lane under lane, in the order of Praat's editor.

import { drawPlayBar, drawRuler, drawScrollBar, drawTier } from "./label-lanes.js";
import { LONGEST_ANALYSIS_S, drawCurves, drawSpectrogram, drawWaveform } from "./sound-lanes.js";
import { indexAfter } from "./timeline.js";

const GUTTER = 76;
const COLOURS = ["ink", "muted", "paper", "panel", "rule", "cursor", "selection", "boundary", "loudness", "aperiodicity", "doubt", "C", "N", "V", "S"];

export class Painter {
  /** `overview` holds a value for every 10 ms in `low`, `high`, `loudness` and `aperiodicity`. */
  constructor(canvas, timeline, samples, overview) {
    Object.assign(this, { canvas, timeline, samples, overview });
    this.context = canvas.getContext("2d");
    this.spectrogram = null;
    this.draggedBoundary = null;
  }

  /** Fit the canvas to its box and take up the page's colours. */
  layOut() {
    const tierHeight = 36;
    const room = Math.min(Math.max(window.innerHeight - 450 - tierHeight * this.timeline.tiers.length, 240), 560);
    const lanes = [
      { kind: "ruler", draw: drawRuler, height: 22 },
      { kind: "waveform", draw: drawWaveform, height: Math.round(room * 0.28) },
      { kind: "spectrogram", draw: drawSpectrogram, height: Math.round(room * 0.52) },
      { kind: "curves", draw: drawCurves, height: Math.round(room * 0.2) },
      ...this.timeline.tiers.map((tier) => ({ kind: "tier", draw: drawTier, height: tierHeight, tier })),
      { kind: "parts", draw: drawPlayBar, height: 24 },
      { kind: "whole", draw: drawScrollBar, height: 24 },
    ];
    this.left = GUTTER;
    this.right = this.canvas.clientWidth;
    this.width = this.right - this.left;
    this.height = 0;
    this.lanes = lanes.map((lane) => ({ ...lane, x: GUTTER, y: (this.height += lane.height) - lane.height, width: this.width }));
    this.canvas.style.height = `${this.height}px`;
    this.canvas.width = Math.round(this.canvas.clientWidth * devicePixelRatio);
    this.canvas.height = Math.round(this.height * devicePixelRatio);
    const style = getComputedStyle(this.canvas);
    this.fontFamily = style.fontFamily;
    this.colours = Object.fromEntries(COLOURS.map((name) => {
      // A canvas understands neither var() nor light-dark(), so let the browser resolve them.
      this.canvas.style.color = `var(--viewer-${name})`;
      return [name, style.color];
    }));
  }

  toX(time) {
    return GUTTER + ((time - this.timeline.view[0]) / this.timeline.span) * this.width;
  }

  toTime(x) {
    return this.timeline.view[0] + ((x - GUTTER) / this.width) * this.timeline.span;
  }

  /** The stretches that the bar under the tiers plays: before, within and after the selection. */
  get parts() {
    const { view, selection } = this.timeline;
    const edges = [view[0], ...new Set(selection.filter((time) => time > view[0] && time < view[1])), view[1]];
    return edges.slice(1).map((end, index) => [edges[index], end]);
  }

  /** Returns false if another frame is needed to finish. */
  draw() {
    const { context, timeline } = this;
    this.isComplete = true;
    context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
    context.textBaseline = "middle";
    this.fill("panel", 0, 0, this.right, this.height);
    if (timeline.span <= LONGEST_ANALYSIS_S) {
      this.samples.request(timeline.view[0] - timeline.span / 2, timeline.view[1] + timeline.span / 2);
    }
    for (const lane of this.lanes) {
      context.save();
      context.beginPath();
      context.rect(lane.x, lane.y, lane.width, lane.height);
      context.clip();
      lane.draw(this, lane);
      context.restore();
      this.fill("rule", 0, lane.y + lane.height - 1, this.right, 1);
      this.nameLane(lane);
    }
    this.fill("rule", GUTTER - 1, 0, 1, this.height);
    return this.isComplete;
  }

  fill(colour, x, y, width, height, opacity = 1) {
    this.context.fillStyle = this.colours[colour];
    this.context.globalAlpha = opacity;
    this.context.fillRect(x, y, width, height);
    this.context.globalAlpha = 1;
  }

  /** Text wider than its room is left out or, if it `shortens`, squeezed a little and then cut. */
  write(text, x, y, { colour = "muted", align = "center", size = 11, weight = 400, room = Infinity, shortens = false } = {}) {
    if (room < 7) return;
    const { context } = this;
    context.font = `${weight} ${size}px ${this.fontFamily}`;
    const overflow = room < Infinity ? context.measureText(text).width / room : 0;
    if (overflow > (shortens ? 1.35 : 1)) {
      if (!shortens) return;
      const letters = [...text];
      text = `${letters.slice(0, Math.max(0, Math.floor(letters.length / overflow) - 1)).join("")}…`;
    }
    context.fillStyle = this.colours[colour];
    context.textAlign = align;
    context.fillText(text, x, y, shortens ? room : undefined);
  }

  nameLane({ kind, tier, y, height }) {
    const name = (text, share, options) => this.write(text, GUTTER - 7, y + height * share, { align: "right", ...options });
    if (kind === "ruler") name("seconds", 0.5);
    if (kind === "waveform") name("waveform", 0.5);
    if (kind === "parts") name("play", 0.5);
    if (kind === "whole") name("whole", 0.5);
    if (kind === "tier") name(tier.name, 0.5, tier === this.timeline.tier ? { colour: "ink", weight: 700 } : {});
    if (kind === "curves") {
      name("loudness", 0.33, { colour: "loudness" });
      name("aperiodicity", 0.66, { colour: "aperiodicity" });
    }
    if (kind === "spectrogram") {
      const { topHz } = this.spectrogram;
      const stepHz = topHz > 8000 ? 4000 : topHz > 5000 ? 2000 : 1000;
      for (let hz = 0; hz <= topHz; hz += stepHz) name(`${hz} Hz`, Math.min(Math.max(1 - hz / topHz, 7 / height), 1 - 8 / height));
    }
  }

  /** The selection and the cursor, over a lane that shows the sound. */
  markSelection({ y, height }) {
    const [left, right] = this.timeline.selection.map((time) => this.toX(time));
    const from = Math.max(left, 0);
    this.fill("cursor", from, y, Math.max(Math.min(right, this.right) - from, 0), height, 0.12);
    for (const x of [left, right]) this.fill("cursor", Math.round(x), y, 1, height);
    if (this.draggedBoundary !== null) this.fill("boundary", Math.round(this.toX(this.draggedBoundary)), y, 1, height);
  }

  visible(intervals) {
    const { view } = this.timeline;
    return intervals.slice(indexAfter(intervals, view[0]), indexAfter(intervals, view[1]) + 1);
  }

  clip(start, end) {
    return [start, end].map((time) => Math.min(Math.max(this.toX(time), GUTTER - 2), this.right + 2));
  }
}
