// The lanes that show times and labels.

import { formatTime, intervalAt } from "./timeline.js";

export function drawRuler(painter, { y, height }) {
  const { view, span, selection, hasSelection } = painter.timeline;
  const [left, right] = selection.map((time) => painter.toX(time));
  const least = (span * 80) / painter.width;
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * [1, 2, 5, 10].find((factor) => decade * factor >= least);
  const decimals = Math.max(0, -Math.floor(Math.log10(step)));
  for (let tick = Math.ceil(view[0] / step); tick * step <= view[1]; tick++) {
    const x = painter.toX(tick * step);
    painter.fill("muted", Math.round(x), y + height - 5, 1, 4);
    const isClear = [left, right].every((edge) => Math.abs(x - edge) > 75);
    if (isClear && x > painter.left + 14 && x < painter.right - 14) painter.write((tick * step).toFixed(decimals), x, y + 10);
  }
  const style = { colour: "cursor", weight: 600 };
  const isInView = (time) => time >= view[0] && time <= view[1];
  if (hasSelection && isInView(selection[0])) painter.write(formatTime(selection[0]), left - 4, y + 10, { ...style, align: "right" });
  if (isInView(selection[1])) painter.write(formatTime(selection[1]), right + 4, y + 10, { ...style, align: "left" });
}

/** Too many intervals to draw one by one: colour each pixel by the one under it. */
function drawStrip(painter, { x, y, width, height }, intervals, colourOf) {
  for (let column = x; column < x + width; column++) {
    const interval = intervalAt(intervals, painter.toTime(column + 0.5));
    if (interval) painter.fill(colourOf(interval), column, y, 1, height);
  }
}

export function drawTier(painter, lane) {
  const { timeline } = painter;
  const { tier, x, y, width, height } = lane;
  const isSegments = tier === timeline.tiers[0];
  const visible = painter.visible(tier.intervals);
  const selected = tier === timeline.tier && tier.intervals[timeline.selectedIndex];
  painter.fill("paper", x, y, width, height);
  if (visible.length > width / 3) {
    drawStrip(painter, lane, tier.intervals, (interval) => (isSegments ? interval[2] : "rule"));
  } else {
    for (const interval of visible) {
      const [start, end, label, isDoubtful] = interval;
      const [left, right] = painter.clip(start, end);
      const background = interval === selected ? "selection" : isSegments ? label : isDoubtful ? "doubt" : "panel";
      painter.fill(background, left, y, right - left, height);
      for (const edge of [left, right]) painter.fill(isSegments ? "boundary" : "muted", Math.round(edge), y, 1, height);
      const style = { colour: "ink", size: 14, weight: interval === selected ? 700 : 400, room: right - left - 2, shortens: !isSegments };
      const text = isDoubtful ? `${label} ?` : label;
      painter.write(text, (left + right) / 2, y + height / 2, right - left < text.length * 11 ? { ...style, size: 11 } : style);
    }
  }
  if (isSegments) {
    for (const [start, end] of painter.visible(timeline.corrected)) {
      const [left, right] = painter.clip(start, end);
      painter.fill("boundary", left, y + height - 5, Math.max(right - left, 1), 4);
    }
  }
  if (!selected) painter.markSelection(lane);
}

export function drawPlayBar(painter, { y, height }) {
  for (const [start, end] of painter.parts) {
    const [left, right] = painter.clip(start, end);
    const isSelection = start === painter.timeline.selection[0] && end === painter.timeline.selection[1];
    if (isSelection) painter.fill("cursor", left, y, right - left, height, 0.12);
    painter.fill("rule", Math.round(right), y, 1, height);
    const colour = isSelection ? "cursor" : "muted";
    painter.write(`▸ ${formatTime(end - start)}`, (left + right) / 2, y + height / 2, { colour, room: right - left });
  }
}

export function drawScrollBar(painter, { x, y, width, height }) {
  const { duration, view } = painter.timeline;
  const [left, right] = view.map((time) => x + (time / duration) * width);
  const thumb = Math.max(right - left, 8);
  painter.fill("muted", Math.min(left, x + width - thumb), y + 3, thumb, height - 7, 0.3);
  const text = `${formatTime(view[0])} to ${formatTime(view[1])} of ${formatTime(duration)} seconds`;
  painter.write(text, x + width / 2, y + height / 2, { colour: "ink", room: width });
}
