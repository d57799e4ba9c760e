// Plays sentences, following their words, and keeps the page current while answers arrive.

const player = new Audio();
let playing = null; // The button of the sentence that sounds.

function stop() {
  player.pause();
  playing?.setAttribute("aria-pressed", "false");
  playing = null;
  document.querySelector(".word.sounding")?.classList.remove("sounding");
}

function followWords(button, words) {
  if (playing !== button) return;
  const now = player.currentTime;
  for (const word of words) word.classList.toggle("sounding", word.dataset.start <= now && now < word.dataset.end);
  requestAnimationFrame(() => followWords(button, words));
}

async function play(button, start_s) {
  stop();
  playing = button;
  button.setAttribute("aria-pressed", "true");
  player.src = button.dataset.audio;
  player.currentTime = start_s;
  followWords(button, button.closest("li").querySelectorAll(".word[data-start]"));
  try {
    await player.play();
  } catch (error) {
    if (error.name === "AbortError") return; // Another sentence was started first.
    stop();
    button.closest("li").querySelector(".about").textContent = "This recording could not be played.";
  }
}

player.addEventListener("ended", stop);
document.addEventListener("htmx:afterSwap", () => playing?.isConnected || stop());
document.addEventListener("click", ({ target }) => {
  const button = target.closest(".sentences > li")?.querySelector(".play");
  if (!button) return;
  if (target === button) playing === button ? stop() : play(button, 0);
  else if (target.matches(".word[data-start]")) play(button, Number(target.dataset.start));
});

// A section's links were written before the other sections' latest choices, so those come from the address.
const CHOICES = { sentences: ["search", "show", "size", "page"], agreement: ["pairs"], enough: ["target"] };
document.addEventListener("htmx:configRequest", ({ detail }) => {
  const own = CHOICES[detail.elt.closest("#results > section")?.id];
  if (!own) return;
  const asked = new URL(detail.path, location).searchParams;
  const others = [...new URLSearchParams(location.search)].filter(([name]) => !own.includes(name));
  detail.path = `${location.pathname}?${new URLSearchParams([...others, ...[...asked].filter(([name]) => own.includes(name))])}`;
});

const POLL_WHILE_UPDATING_MS = 700;
const POLL_MS = 5000;

// Redrawing would cut the sound off, or take away what is being typed or copied.
const isBusy = () => playing || isTyping(document.activeElement) || !getSelection().isCollapsed;
const isTyping = (element) => element?.matches("#results [type=search]") && element.value !== element.defaultValue;

async function redraw() {
  const disclosures = () => [...document.querySelectorAll("#results details[id]")];
  const wasOpen = new Map(disclosures().map((details) => [details.id, details.open]));
  const results = document.getElementById("results");
  const { scrollY } = window;
  document.body.style.minHeight = `${document.body.offsetHeight}px`; // Until the charts are drawn again.
  await htmx.ajax("GET", location.pathname + location.search, { source: results, target: results, select: "#results", swap: "outerHTML" });
  for (const details of disclosures()) details.open = wasOpen.get(details.id) ?? details.open;
  scrollTo({ top: scrollY });
  setTimeout(() => (document.body.style.minHeight = ""), 1000);
}

async function poll() {
  let isUpdating = false;
  try {
    const { version, progress } = document.getElementById("results").dataset;
    const response = document.hidden ? null : await fetch(progress, { redirect: "error" });
    if (response?.ok) {
      const now = await response.json();
      const isBehind = now.version !== version;
      isUpdating = now.is_updating;
      if (isBehind && !isBusy()) await redraw();
      else document.getElementById("updating")?.toggleAttribute("hidden", !isUpdating && !isBehind);
    }
  } catch {
    // The server is away or the session has ended. What is shown says when it was computed.
  }
  setTimeout(poll, isUpdating ? POLL_WHILE_UPDATING_MS : POLL_MS);
}
setTimeout(poll, document.querySelector("#results .job, #updating:not([hidden])") ? POLL_WHILE_UPDATING_MS : POLL_MS);
