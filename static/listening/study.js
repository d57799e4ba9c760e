// The study form: choosing recordings, and keeping the fields in step with the language and the platform.

const form = document.getElementById("study-form");
const byId = (id) => document.getElementById(id);

function startRecordings() {
  const rows = [...byId("recordings").children];
  const count = () => {
    const ticked = rows.map((row) => row.firstChild).filter((box) => box.checked);
    const seconds = Math.round(ticked.reduce((sum, box) => sum + Number(box.dataset.seconds), 0));
    const length = seconds < 120 ? `${seconds} s` : `${Math.round(seconds / 60)} min`;
    byId("recording-count").textContent = `${ticked.length.toLocaleString("en")} of ${rows.length.toLocaleString("en")} ticked, ${length} of speech.`;
  };
  byId("recording-filter").addEventListener("input", (event) => {
    const sought = event.target.value.trim().toLowerCase();
    for (const row of rows) row.hidden = !row.textContent.toLowerCase().includes(sought);
  });
  for (const helper of [byId("recording-filter"), byId("sample-size")]) {
    helper.addEventListener("keydown", (event) => event.key === "Enter" && event.preventDefault());
  }
  for (const button of form.querySelectorAll("[data-tick]")) {
    button.addEventListener("click", () => {
      const shown = rows.filter((row) => !row.hidden).map((row) => [Math.random(), row.firstChild]);
      const wanted = { all: shown.length, none: 0, sample: byId("sample-size").value }[button.dataset.tick];
      shown.sort(([one], [other]) => one - other).forEach(([, box], rank) => (box.checked = rank < wanted));
      count();
    });
  }
  byId("recordings").addEventListener("change", count);
  count();
}

// A text that the researcher has not reworded follows the language.
function startWording() {
  const builtIn = JSON.parse(byId("built-in-texts").textContent);
  let shown = form.elements.language.value;
  form.elements.language.addEventListener("change", ({ target: { value: chosen } }) => {
    for (const field of form.querySelectorAll("[data-text]")) {
      if (field.value === builtIn[shown][field.dataset.text]) field.value = builtIn[chosen][field.dataset.text];
    }
    shown = chosen;
  });
}

function showRecruitmentFields() {
  for (const part of form.querySelectorAll("[data-for-recruitment]")) {
    const applies = part.dataset.forRecruitment.split(" ").includes(form.elements.recruitment.value);
    part.hidden = !applies && !part.querySelector(".errorlist");
  }
}

if (byId("recordings")) startRecordings();
if (form.elements.language) {
  startWording();
  showRecruitmentFields();
  form.elements.recruitment.addEventListener("change", showRecruitmentFields);
}
for (const section of form.querySelectorAll("details:has(.errorlist)")) section.open = true;
