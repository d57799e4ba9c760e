// The lanes that show the sound itself.

export const LONGEST_ANALYSIS_S = 30;
const FRAME_S = 0.01;

/** Call `visit(x, first, last)` with the stretch of a series, at `rate` values a second, under each pixel. */
function eachPixel(painter, rate, visit) {
  for (let x = painter.left; x < painter.right; x++) {
    const first = Math.floor(painter.toTime(x) * rate);
    visit(x, first, Math.max(Math.floor(painter.toTime(x + 1) * rate), first + 1));
  }
}

/** Dotted boundaries over the sound, when they are far enough apart to be told from each other. */
function markBoundaries(painter, { y, height }) {
  const { context } = painter;
  const visible = painter.visible(painter.timeline.segments);
  if (visible.length > painter.width / 10) return;
  context.beginPath();
  for (const [start] of visible) {
    context.moveTo(Math.round(painter.toX(start)) + 0.5, y);
    context.lineTo(Math.round(painter.toX(start)) + 0.5, y + height);
  }
  context.setLineDash([2, 3]);
  Object.assign(context, { strokeStyle: painter.colours.boundary, lineWidth: 1, globalAlpha: 0.7 });
  context.stroke();
  context.globalAlpha = 1;
}

export function drawWaveform(painter, lane) {
  const { view, span } = painter.timeline;
  const { rate } = painter.samples;
  const offset = Math.floor(view[0] * rate);
  const isDetailed = span <= LONGEST_ANALYSIS_S && span / painter.width < FRAME_S;
  const samples = isDetailed && painter.samples.read(offset, Math.ceil(view[1] * rate) + 2);
  const columns = [];
  let peak = 1;
  const collect = (lows, highs, shift) => (x, first, last) => {
    let [low, high] = [Infinity, -Infinity];
    // One value of overlap joins each column to the next.
    for (let i = Math.max(first - shift, 0); i <= last - shift && i < lows.length; i++) {
      if (lows[i] < low) low = lows[i];
      if (highs[i] > high) high = highs[i];
    }
    if (low > high) return;
    columns.push([x, low, high]);
    peak = Math.max(peak, -low, high);
  };
  if (samples) eachPixel(painter, rate, collect(samples, samples, offset));
  else eachPixel(painter, 1 / FRAME_S, collect(painter.overview.low, painter.overview.high, 0));

  const { context } = painter;
  const toY = (value) => lane.y + lane.height / 2 - (value / peak) * (lane.height / 2 - 4);
  painter.fill("paper", lane.x, lane.y, lane.width, lane.height);
  painter.fill("rule", lane.x, Math.round(toY(0)), lane.width, 1);
  context.beginPath();
  Object.assign(context, { fillStyle: painter.colours.ink, strokeStyle: painter.colours.ink, lineJoin: "round" });
  if (samples && samples.length < painter.width * 3) {
    samples.forEach((value, i) => context.lineTo(painter.toX((offset + i + 0.5) / rate), toY(value)));
    context.stroke();
  } else {
    for (const [x, low, high] of columns) context.fillRect(x, toY(high), 1, Math.max(toY(low) - toY(high), 1));
  }
  markBoundaries(painter, lane);
  painter.markSelection(lane);
}

export function drawSpectrogram(painter, lane) {
  painter.fill("paper", lane.x, lane.y, lane.width, lane.height);
  if (painter.timeline.span > LONGEST_ANALYSIS_S) {
    const advice = `Zoom in to ${LONGEST_ANALYSIS_S} seconds or less to see the spectrogram.`;
    painter.write(advice, lane.x + lane.width / 2, lane.y + lane.height / 2, { size: painter.width < 400 ? 10 : 13 });
  } else {
    painter.isComplete = painter.spectrogram.draw(painter.context, painter.timeline.view, lane);
  }
  markBoundaries(painter, lane);
  painter.markSelection(lane);
}

export function drawCurves(painter, lane) {
  const { context } = painter;
  painter.fill("paper", lane.x, lane.y, lane.width, lane.height);
  for (const name of ["aperiodicity", "loudness"]) {
    const values = painter.overview[name];
    const toY = (value) => lane.y + lane.height - 3 - (value / 255) * (lane.height - 6);
    context.beginPath();
    if (painter.timeline.span / FRAME_S < painter.width) {
      const [first, last] = painter.timeline.view.map((time) => Math.floor(time / FRAME_S));
      values.subarray(first, last + 2).forEach((value, i) => context.lineTo(painter.toX((first + i) * FRAME_S), toY(value)));
    } else {
      eachPixel(painter, 1 / FRAME_S, (x, first, last) => {
        let sum = 0;
        last = Math.min(last, values.length);
        for (let i = first; i < last; i++) sum += values[i];
        if (last > first) context.lineTo(x, toY(sum / (last - first)));
      });
    }
    // Wider lines of many points are far slower to draw.
    const lineWidth = painter.timeline.span < 8 ? 1.5 : 1;
    Object.assign(context, { strokeStyle: painter.colours[name], lineWidth, lineJoin: "round" });
    context.stroke();
  }
  markBoundaries(painter, lane);
  painter.markSelection(lane);
}
