// Sends files as one stream in parts. The server says which parts it lacks, so an upload goes on where it stopped.

const PARALLEL_PARTS = 2;
const RETRY_DELAYS_S = [1, 2, 4, 8, 15, 30];

class Refusal extends Error {}

function request(method, url, body, { token, signal, onProgress }) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const xhr = new XMLHttpRequest(); // Unlike fetch, it reports how much has been sent.
    const abort = () => xhr.abort();
    xhr.open(method, url);
    xhr.responseType = "json";
    xhr.setRequestHeader("X-CSRFToken", token);
    xhr.setRequestHeader("Content-Type", typeof body === "string" ? "application/json" : "application/octet-stream");
    xhr.upload.onprogress = (event) => onProgress?.(event.loaded);
    xhr.onloadend = () => {
      signal.removeEventListener("abort", abort);
      if (signal.aborted) reject(signal.reason);
      else if (xhr.status >= 200 && xhr.status < 300) resolve(xhr.response);
      else reject(explain(xhr));
    };
    signal.addEventListener("abort", abort);
    xhr.send(body);
  });
}

function explain({ status, response }) {
  if (status === 401) return new Refusal("You have been signed out. Sign in and drop the same files again.");
  if (status === 413) return new Refusal("A proxy in front of the server refuses parts of 8 MB. Ask its administrator to allow 20 MB.");
  if (status === 507 || (status >= 400 && status < 500 && status !== 408 && status !== 429)) {
    return new Refusal(response?.detail ?? "The server refused the upload. Reload this page and try again.");
  }
  return new Error("The server could not be reached. What has arrived is kept, so trying again sends only the rest.");
}

async function patiently(attempt, onRetry) {
  for (const delayS of RETRY_DELAYS_S) {
    try {
      return await attempt();
    } catch (error) {
      if (error instanceof Refusal || error.name === "AbortError") throw error;
      onRetry();
      await new Promise((resolve) => setTimeout(resolve, delayS * 1000));
    }
  }
  return attempt();
}

function piecesByPart(files, partSize) {
  const parts = [];
  let position = 0;
  for (const { file } of files) {
    for (let offset = 0; offset < file.size; ) {
      const length = Math.min(file.size - offset, partSize - (position % partSize));
      (parts[Math.floor(position / partSize)] ??= []).push([file, offset, offset + length]);
      offset += length;
      position += length;
    }
  }
  return parts;
}

async function readPart(pieces) {
  try {
    return await new Blob(pieces.map(([file, start, end]) => file.slice(start, end))).arrayBuffer();
  } catch {
    throw new Refusal(`A file near ${pieces[0][0].name} was moved or changed, or cannot be read. Drop the files again.`);
  }
}

// `files` are {path, file}. Resolves to the upload, whose import has started.
export async function sendFiles(files, { url, token, signal, onProgress, onRetry }) {
  const call = (method, path, body, onSent) =>
    patiently(() => request(method, url + path, body, { token, signal, onProgress: onSent }), onRetry);
  const announced = files.map(({ path, file }) => ({ path, size: file.size, modified: file.lastModified || 1 }));
  const upload = await call("POST", "", JSON.stringify({ files: announced }));
  const parts = piecesByPart(files, upload.part_size);
  const sent = parts.map((_, number) => Math.min(upload.part_size, upload.size - number * upload.part_size));
  const waiting = upload.missing_parts;
  for (const number of waiting) sent[number] = 0;

  async function sendParts() {
    while (waiting.length) {
      const number = waiting.shift();
      await call("PUT", `${upload.id}/parts/${number}/`, await readPart(parts[number]), (bytes) => {
        sent[number] = bytes;
        onProgress(sent.reduce((sum, each) => sum + each), upload.size);
      });
    }
  }
  await Promise.all(Array.from({ length: PARALLEL_PARTS }, sendParts));
  return call("POST", `${upload.id}/import/`, "{}");
}
