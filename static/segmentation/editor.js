// Corrections: each is shown at once and sent in order. The server decides what the segments become.

import { clamp, indexAfter } from "./timeline.js";

const SHORTEST_SEGMENT_S = 0.005;
const RESTORE = "";

export class Editor extends EventTarget {
  #queue = Promise.resolve();
  #undone = [];
  #move = null;
  unsaved = 0;
  error = "";

  constructor(timeline, { url, csrfToken }) {
    super();
    Object.assign(this, { timeline, url, csrfToken });
  }

  get canUndo() {
    return this.saved.last_correction !== null;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  /** Show what the server holds. */
  accept(saved) {
    this.saved = saved;
    if (this.unsaved || this.#move) return;
    this.timeline.tiers[0].intervals = saved.segments.map((segment) => [...segment]);
    this.timeline.corrected = saved.corrected;
    this.timeline.changed();
  }

  /** Move the boundary at `from` as far towards `time` as its neighbours allow. Returns where it is. */
  moveBoundary(from, time) {
    if (this.#move && this.#move.after[0] !== from) this.finishMove();
    const { segments, selection } = this.timeline;
    const index = indexAfter(segments, from);
    const [before, after] = [segments[index - 1], segments[index]];
    // An answer from the server may just have joined the two segments.
    if (!before || after?.[0] !== from) return from;
    this.#move ??= { before, after, origin: from };
    if (after[1] - before[0] > 2 * SHORTEST_SEGMENT_S) {
      before[1] = after[0] = clamp(Number(time.toFixed(4)), before[0] + SHORTEST_SEGMENT_S, after[1] - SHORTEST_SEGMENT_S);
    }
    this.timeline.select(...selection.map((edge) => (edge === from ? after[0] : edge)));
    return after[0];
  }

  /** Move the start (0) or the end (1) of the selected segment. */
  nudge(edge, seconds) {
    const { timeline } = this;
    if (timeline.tier !== timeline.tiers[0] || timeline.selectedIndex < 0) return;
    this.moveBoundary(timeline.selection[edge], timeline.selection[edge] + seconds);
  }

  finishMove() {
    const move = this.#move;
    this.#move = null;
    if (!move) return;
    if (move.after[0] === move.origin) this.accept(this.saved);
    else this.#correct([[...move.before], [...move.after]]);
  }

  cancelMove() {
    if (!this.#move) return;
    const { after, origin } = this.#move;
    this.moveBoundary(after[0], origin);
    this.#move = null;
    this.accept(this.saved);
  }

  /** Give the selection a class. It joins any neighbour of that class. */
  label(label) {
    const { timeline } = this;
    if (!timeline.hasSelection) return;
    this.finishMove();
    if (timeline.tier === timeline.tiers[0] && timeline.selectedIndex >= 0 && label !== RESTORE) {
      timeline.segments[timeline.selectedIndex][2] = label;
    }
    this.#correct([[...timeline.selection, label]]);
  }

  restore() {
    this.label(RESTORE);
  }

  undo() {
    this.#send(async () => {
      const last = this.saved.last_correction;
      if (!last) return this.saved;
      const saved = await this.#request("DELETE", `${this.url}${last.id}/`);
      this.#undone.push(last.stretches);
      this.timeline.select(last.stretches[0][0], last.stretches.at(-1)[1]);
      this.timeline.revealSelection();
      return saved;
    });
  }

  redo() {
    this.#send(async () => (this.canRedo ? this.#request("POST", this.url, { stretches: this.#undone.pop() }) : this.saved));
  }

  #correct(stretches) {
    this.#undone = [];
    this.#send(() => this.#request("POST", this.url, { stretches }));
  }

  #send(action) {
    this.unsaved += 1;
    this.error = "";
    this.dispatchEvent(new Event("change"));
    this.timeline.changed();
    this.#queue = this.#queue.then(async () => {
      const saved = await action().catch((error) => {
        this.error = `Not saved. ${error instanceof TypeError ? "The server cannot be reached." : error.message}`;
        return this.saved;
      });
      this.unsaved -= 1;
      this.accept(saved);
      this.dispatchEvent(new Event("change"));
    });
  }

  async #request(method, url, body) {
    const headers = { "Content-Type": "application/json", "X-CSRFToken": this.csrfToken };
    const response = await fetch(url, { method, headers, body: JSON.stringify(body) });
    const answer = await response.json().catch(() => ({}));
    if (!response.ok) throw new Error(answer.detail ?? "Reload the page and try again.");
    return answer;
  }
}
