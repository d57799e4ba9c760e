// What is in view and what is selected. All times are seconds; an interval is [start, end, label].

const NARROWEST_VIEW_S = 0.005;

export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const formatTime = (seconds) => seconds.toFixed(3);

/** The index of the first interval that ends after `time`, or the number of intervals if none does. */
export function indexAfter(intervals, time) {
  let low = 0;
  let high = intervals.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (intervals[middle][1] > time) high = middle;
    else low = middle + 1;
  }
  return low;
}

export function intervalAt(intervals, time) {
  const interval = intervals[indexAfter(intervals, time)];
  return interval && interval[0] <= time ? interval : null;
}

export class Timeline extends EventTarget {
  #earlierViews = [];

  /** `tiers` is a list of {name, intervals}; the first is the segments, which alone can be edited. */
  constructor(duration, tiers) {
    super();
    this.duration = duration;
    this.tiers = tiers;
    this.tier = tiers[0];
    this.corrected = [];
    this.view = [0, duration];
    this.selection = [0, 0];
  }

  get segments() {
    return this.tiers[0].intervals;
  }

  get span() {
    return this.view[1] - this.view[0];
  }

  get hasSelection() {
    return this.selection[1] > this.selection[0];
  }

  /** The index of the active tier's interval that is exactly selected, or -1. */
  get selectedIndex() {
    const index = indexAfter(this.tier.intervals, this.selection[0]);
    const interval = this.tier.intervals[index];
    return interval?.[0] === this.selection[0] && interval[1] === this.selection[1] ? index : -1;
  }

  changed() {
    this.dispatchEvent(new Event("change"));
  }

  show(start, span) {
    span = clamp(span, Math.min(NARROWEST_VIEW_S, this.duration), this.duration);
    start = clamp(start, 0, this.duration - span);
    this.view = [start, start + span];
    this.changed();
  }

  pan(seconds) {
    this.show(this.view[0] + seconds, this.span);
  }

  /** Scale the view, keeping `anchor` where it is on the screen. */
  scale(factor, anchor) {
    const span = clamp(this.span * factor, NARROWEST_VIEW_S, this.duration);
    this.show(anchor - ((anchor - this.view[0]) * span) / this.span, span);
  }

  zoomTo(start, end) {
    this.#earlierViews.push(this.view);
    this.show(start, end - start);
  }

  /** Zoom around the selection if it is in view, so that it stays there. */
  zoom(factor) {
    const selected = (this.selection[0] + this.selection[1]) / 2;
    const isInView = selected > this.view[0] && selected < this.view[1];
    const centre = isInView ? selected : this.view[0] + this.span / 2;
    const half = (this.span * factor) / 2;
    this.zoomTo(centre - half, centre + half);
  }

  zoomToSelection() {
    if (this.hasSelection) this.zoomTo(...this.selection);
  }

  zoomBack() {
    const view = this.#earlierViews.pop();
    if (view) this.show(view[0], view[1] - view[0]);
  }

  select(one, other = one) {
    this.selection = [Math.min(one, other), Math.max(one, other)].map((time) => clamp(time, 0, this.duration));
    this.changed();
  }

  revealSelection() {
    const [start, end] = this.selection;
    if (start < this.view[0] || end > this.view[1]) this.show(start - this.span / 4, this.span);
  }

  /** Select the next (1) or previous (-1) interval of the active tier. */
  step(direction) {
    const { intervals } = this.tier;
    const isInView = this.selection[1] >= this.view[0] && this.selection[0] <= this.view[1];
    const from = indexAfter(intervals, isInView ? this.selection[0] : this.view[0]);
    const move = isInView && this.selectedIndex >= 0 ? direction : 0;
    const interval = intervals[clamp(from + move, 0, intervals.length - 1)];
    if (!interval) return;
    this.select(interval[0], interval[1]);
    this.revealSelection();
  }

  /** Make the tier below (1) or above (-1) active, and select its interval at the selection. */
  stepTier(direction) {
    this.tier = this.tiers[clamp(this.tiers.indexOf(this.tier) + direction, 0, this.tiers.length - 1)];
    this.select((this.selection[0] + this.selection[1]) / 2);
    this.step(0);
  }
}
