// The corpus page: ticking recordings, and playing them. Searching replaces the table, so events are delegated.

const player = document.querySelector("#player");
const audio = player?.querySelector("audio");
const boxes = () => [...document.querySelectorAll('#found [name="ids"]')];
let lastTicked = null;

function showTicked() {
  const form = document.querySelector("#found");
  const pageBox = form?.querySelector("#tick-page");
  if (!pageBox) return;
  const ticked = boxes().filter((box) => box.checked).length;
  pageBox.checked = ticked === boxes().length;
  pageBox.indeterminate = ticked > 0 && !pageBox.checked;
  const allFound = form.querySelector('[name="all_found"]');
  if (allFound) {
    allFound.parentElement.hidden = !pageBox.checked;
    allFound.checked &&= pageBox.checked;
  }
  const count = allFound?.checked ? Number(form.dataset.found) : ticked;
  form.querySelector("#ticked-count").textContent = count
    ? `${count.toLocaleString("en")} ticked`
    : "Tick recordings to change several at once.";
  for (const button of form.querySelectorAll("[formaction]")) button.disabled = !count;
}

function tick(box, extendsRange) {
  const all = boxes();
  const ends = [all.indexOf(lastTicked), all.indexOf(box)].sort((a, b) => a - b);
  const followers = box.id === "tick-page" ? all : extendsRange && ends[0] >= 0 ? all.slice(ends[0], ends[1] + 1) : [];
  for (const follower of followers) follower.checked = box.checked;
  lastTicked = box;
  showTicked();
}

function showPlaying() {
  for (const button of document.querySelectorAll(".play")) {
    button.setAttribute("aria-pressed", !audio.paused && button.dataset.audio === audio.getAttribute("src"));
  }
}

function toggle(button) {
  if (button.dataset.audio !== audio.getAttribute("src")) audio.src = button.dataset.audio;
  else if (!audio.paused) return audio.pause();
  player.hidden = false;
  player.querySelector("bdi").textContent = button.closest("tr").querySelector("bdi").textContent;
  audio.play().catch(() => {}); // Refused when another row is started first; a real failure fires "error".
}

document.addEventListener("click", ({ target, shiftKey }) => {
  if (target.matches('#found [type="checkbox"]')) tick(target, shiftKey);
  if (target.matches(".play")) toggle(target);
});
for (const name of ["play", "pause", "emptied"]) audio?.addEventListener(name, showPlaying);
audio?.addEventListener("error", () => (player.querySelector("bdi").textContent = "This audio could not be played."));
addEventListener("pageshow", showTicked); // Going back restores the ticks.
