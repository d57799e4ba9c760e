// What the buttons and the keys do. Praat's own keys are used wherever a browser lets a page have them.

const NUDGE_S = 0.002;

const KEYS = {
  " ": "play", "shift+ ": "playView", escape: "stop",
  "ctrl+a": "showAll", a: "showAll", "ctrl+i": "zoomIn", i: "zoomIn", "+": "zoomIn", "shift++": "zoomIn", "=": "zoomIn",
  "ctrl+o": "zoomOut", o: "zoomOut", "-": "zoomOut", z: "zoomToSelection", "ctrl+b": "zoomBack", b: "zoomBack",
  arrowleft: "previous", "alt+arrowleft": "previous", arrowright: "next", "alt+arrowright": "next",
  arrowup: "tierAbove", "alt+arrowup": "tierAbove", arrowdown: "tierBelow", "alt+arrowdown": "tierBelow",
  pageup: "pageBack", pagedown: "pageOn", home: "toStart", end: "toEnd",
  c: "labelC", n: "labelN", v: "labelV", s: "labelS",
  "shift+c": "labelC", "shift+n": "labelN", "shift+v": "labelV", "shift+s": "labelS",
  "shift+arrowleft": "startEarlier", "shift+arrowright": "startLater",
  "ctrl+shift+arrowleft": "endEarlier", "ctrl+shift+arrowright": "endLater",
  delete: "restore", backspace: "restore", "ctrl+z": "undo", "ctrl+shift+z": "redo", "ctrl+y": "redo",
};

export function defineCommands(timeline, player, editor) {
  function play() {
    const { view, selection, hasSelection, duration } = timeline;
    const isCursorInView = selection[0] >= view[0] && selection[0] < view[1];
    if (player.isPlaying) player.stop();
    else if (hasSelection) player.play(...selection);
    else player.play(isCursorInView ? selection[0] : view[0], duration);
  }

  const viewing = {
    play,
    playView: () => player.play(...timeline.view),
    stop: () => player.stop(),
    showAll: () => timeline.zoomTo(0, timeline.duration),
    zoomIn: () => timeline.zoom(0.5),
    zoomOut: () => timeline.zoom(2),
    zoomToSelection: () => timeline.zoomToSelection(),
    zoomBack: () => timeline.zoomBack(),
    previous: () => timeline.step(-1),
    next: () => timeline.step(1),
    tierAbove: () => timeline.stepTier(-1),
    tierBelow: () => timeline.stepTier(1),
    pageBack: () => timeline.pan(-0.8 * timeline.span),
    pageOn: () => timeline.pan(0.8 * timeline.span),
    toStart: () => timeline.pan(-timeline.duration),
    toEnd: () => timeline.pan(timeline.duration),
  };
  if (!editor) return viewing;
  return {
    ...viewing,
    ...Object.fromEntries([..."CNVS"].map((label) => [`label${label}`, () => editor.label(label)])),
    startEarlier: () => editor.nudge(0, -NUDGE_S),
    startLater: () => editor.nudge(0, NUDGE_S),
    endEarlier: () => editor.nudge(1, -NUDGE_S),
    endLater: () => editor.nudge(1, NUDGE_S),
    restore: () => editor.restore(),
    undo: () => editor.undo(),
    redo: () => editor.redo(),
  };
}

export function findCommand(event, { tabPlays }) {
  // On a Greek or Russian keyboard, go by where the key is.
  const key = /^\p{L}$/u.test(event.key) && !/^[a-z]$/i.test(event.key) ? event.code.replace("Key", "") : event.key;
  const modifiers = [(event.ctrlKey || event.metaKey) && "ctrl+", event.altKey && "alt+", event.shiftKey && "shift+"];
  const combination = modifiers.filter(Boolean).join("") + key.toLowerCase();
  return combination === "tab" && tabPlays ? "play" : KEYS[combination];
}
