// The upload page: collects what is dropped or chosen, and shows how the sending goes.

import { sendFiles } from "./transfer.js";

const zone = document.querySelector("#drop-zone");
const sending = zone.querySelector("#sending");
const [bar, note] = [sending.querySelector("progress"), sending.querySelector("p")];
const failure = document.querySelector("#upload-error");
let running = null;
let lastFiles = [];

const isHidden = (path) => path.split("/").some((part) => part.startsWith("."));
const megabytes = (bytes) => (bytes >= 1e9 ? `${(bytes / 1e9).toFixed(2)} GB` : `${(bytes / 1e6).toFixed(1)} MB`);

async function filesIn(entry) {
  if (entry.name.startsWith(".")) return [];
  const unreadable = (reject) => () => reject(new Error(`${entry.fullPath.slice(1)} cannot be read. Zip the folder and drop the zip.`));
  if (entry.isFile) {
    const file = await new Promise((resolve, reject) => entry.file(resolve, unreadable(reject)));
    return [{ path: entry.fullPath.slice(1), file }];
  }
  const reader = entry.createReader();
  const found = [];
  for (;;) {
    // Each call lists at most a hundred.
    const batch = await new Promise((resolve, reject) => reader.readEntries(resolve, unreadable(reject)));
    if (!batch.length) return found.flat(2);
    found.push(await Promise.all(batch.map(filesIn)));
  }
}

function showProgress(sent, total) {
  bar.value = sent / total;
  note.textContent = `${megabytes(sent)} of ${megabytes(total)}. Keep this page open until the upload is complete.`;
}

function showSending(controller) {
  running = controller;
  sending.hidden = !controller;
  zone.querySelector("#choosing").hidden = !!controller;
}

async function upload(collecting) {
  if (running) return;
  const controller = new AbortController();
  showSending(controller);
  failure.hidden = true;
  bar.removeAttribute("value");
  note.textContent = "Listing the files…";
  lastFiles = [];
  try {
    // In a fixed order, so that the server recognises the same files when they are dropped again.
    lastFiles = (await collecting).filter(({ path }) => !isHidden(path)).sort((a, b) => (a.path < b.path ? -1 : 1));
    if (!lastFiles.length) throw new Error("There are no files in what you chose.");
    const { page } = await sendFiles(lastFiles, {
      url: zone.dataset.uploads,
      token: zone.dataset.token,
      signal: controller.signal,
      onProgress: showProgress,
      onRetry: () => (note.textContent = "The connection was lost. Trying again…"),
    });
    running = null;
    location.assign(page);
  } catch (error) {
    if (running !== controller) return;
    controller.abort();
    showFailure(error.message);
  }
}

function showFailure(message) {
  showSending(null);
  failure.querySelector("span").textContent = message;
  failure.querySelector("button").hidden = !lastFiles.length;
  failure.hidden = false;
}

for (const input of zone.querySelectorAll("input")) {
  input.addEventListener("change", () => {
    upload([...input.files].map((file) => ({ path: file.webkitRelativePath || file.name, file })));
    input.value = "";
  });
}

// The whole page takes a drop: a near miss would make the browser open the file instead.
addEventListener("dragover", (event) => {
  event.preventDefault();
  zone.classList.add("dragging");
});
addEventListener("dragleave", () => zone.classList.remove("dragging"));
addEventListener("drop", (event) => {
  event.preventDefault();
  zone.classList.remove("dragging");
  const dropped = [...event.dataTransfer.items].filter((item) => item.kind === "file").map((item) => {
    const [entry, file] = [item.webkitGetAsEntry(), item.getAsFile()];
    return entry ? filesIn(entry) : [{ path: file.name, file }];
  });
  if (dropped.length) upload(Promise.all(dropped).then((lists) => lists.flat()));
});

sending.querySelector("button").addEventListener("click", () => {
  running?.abort();
  showFailure("The upload was stopped. What has arrived is kept for a week, so trying again sends only the rest.");
});
failure.querySelector("button").addEventListener("click", () => upload(lastFiles));
addEventListener("beforeunload", (event) => running && event.preventDefault());
addEventListener("pageshow", (event) => event.persisted && showSending(null));
