// Mouse, pen and touch on the canvas.

import { clamp, indexAfter, intervalAt } from "./timeline.js";

const GRAB_PX = 5;
const DRAG_PX = 3;

export function listenToPointer(painter, player, editor, showReading) {
  const { canvas, timeline } = painter;
  let gesture = null;

  function locate(event) {
    const box = canvas.getBoundingClientRect();
    const [x, y] = [event.clientX - box.left, event.clientY - box.top];
    const lane = painter.lanes.find((candidate) => y < candidate.y + candidate.height) ?? painter.lanes.at(-1);
    return { x, y, lane, time: clamp(painter.toTime(x), ...timeline.view) };
  }

  /** The index of the segment whose start is under the pointer, if that can be dragged. */
  function findBoundary({ x, lane, time }) {
    if (!editor || lane.tier !== timeline.tiers[0]) return null;
    const { segments } = timeline;
    const index = indexAfter(segments, time);
    if (index === segments.length) return null;
    const [left, right] = segments[index].slice(0, 2).map((edge) => painter.toX(edge));
    // The middle of a narrow segment stays free for selecting it, and a crowd of boundaries is left alone.
    const reach = Math.min(GRAB_PX, (right - left) / 3);
    if (reach < 1) return null;
    if (x - left <= reach && index > 0) return index;
    return right - x <= reach && index + 1 < segments.length ? index + 1 : null;
  }

  function scroll({ x }) {
    timeline.show(((x - painter.left) / painter.width) * timeline.duration - timeline.span / 2, timeline.span);
  }

  function click(point, event) {
    const { lane, time } = point;
    const interval = lane.tier && intervalAt(lane.tier.intervals, time);
    if (lane.kind === "parts") {
      player.play(...painter.parts.find(([, end]) => time <= end));
    } else if (event.shiftKey) {
      const [start, end] = interval ?? [time, time];
      const [from, to] = timeline.selection;
      const isLeft = time < (from + to) / 2;
      timeline.select(isLeft ? start : from, isLeft ? to : end);
    } else if (interval) {
      timeline.tier = lane.tier;
      timeline.select(interval[0], interval[1]);
      player.play(interval[0], interval[1]);
    } else {
      timeline.select(time);
    }
  }

  function beginGesture(point) {
    const boundary = findBoundary(point);
    if (point.lane.kind === "whole") return { drag: scroll, click: scroll };
    if (boundary === null) return { drag: ({ time }) => timeline.select(point.time, time), click };
    const origin = timeline.segments[boundary][0];
    return {
      drag({ time }) {
        painter.draggedBoundary = editor.moveBoundary(painter.draggedBoundary ?? origin, origin + time - point.time);
      },
      click: () => timeline.select(origin),
    };
  }

  function endGesture() {
    gesture = painter.draggedBoundary = null;
    timeline.changed();
  }

  function cancelGesture() {
    editor?.cancelMove();
    endGesture();
  }

  canvas.addEventListener("pointerdown", (event) => {
    const point = locate(event);
    if (event.button !== 0 || point.x < painter.left) return;
    canvas.setPointerCapture(event.pointerId);
    gesture = { ...beginGesture(point), origin: point, isDragging: false };
  });

  canvas.addEventListener("pointermove", (event) => {
    const point = locate(event);
    showReading(point);
    if (gesture) {
      gesture.isDragging ||= Math.abs(point.x - gesture.origin.x) >= DRAG_PX;
      if (gesture.isDragging) gesture.drag(point);
    } else {
      const isButton = point.lane.tier || ["parts", "whole"].includes(point.lane.kind);
      canvas.style.cursor = findBoundary(point) !== null ? "col-resize" : isButton ? "pointer" : "crosshair";
    }
  });

  canvas.addEventListener("pointerup", (event) => {
    if (gesture?.isDragging) editor?.finishMove();
    else gesture?.click(gesture.origin, event);
    endGesture();
  });

  canvas.addEventListener("pointercancel", cancelGesture);
  canvas.addEventListener("keydown", (event) => event.key === "Escape" && cancelGesture());

  canvas.addEventListener("dblclick", (event) => {
    if (!locate(event).lane.tier || !timeline.hasSelection) return;
    const [start, end] = timeline.selection;
    timeline.zoomTo(start - (end - start), end + (end - start));
  });

  // A plain wheel is left to scroll the page. A touchpad's pinch arrives as Ctrl and wheel.
  canvas.addEventListener("wheel", (event) => {
    const pixels = event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30;
    const isSideways = event.shiftKey || Math.abs(event.deltaX) > Math.abs(event.deltaY);
    if (event.ctrlKey || event.metaKey) timeline.scale(Math.exp(clamp(event.deltaY * pixels, -40, 40) / 100), locate(event).time);
    else if (isSideways) timeline.pan((((event.deltaX || event.deltaY) * pixels) / painter.width) * timeline.span);
    else return;
    event.preventDefault();
  }, { passive: false });
}
