// The recording's samples, fetched in chunks as they are needed, and exact playback of any stretch.

const CHUNKS_KEPT = 64;
const FULL_SCALE = 32768;
const SCHEDULING_MARGIN_S = 0.03;
const BUFFER_AHEAD_S = 4;

export async function fetchBytes(url) {
  const response = await fetch(url);
  // A redirect leads to the sign-in page, which is no sound.
  if (!response.ok || response.redirected) throw new Error("The sound could not be loaded. Reload the page.");
  return response.arrayBuffer();
}

export class Samples {
  #requests = new Map();
  #chunks = new Map();

  constructor({ url, rate, chunkLength, duration, onLoad, onError }) {
    Object.assign(this, { url, rate, chunkLength, onLoad, onError });
    this.length = Math.round(duration * rate);
  }

  load(index) {
    const request = this.#requests.get(index) ?? this.#fetch(index);
    // A Map keeps its order, so setting a key anew makes the first one the least recently used.
    this.#requests.delete(index);
    this.#requests.set(index, request);
    if (this.#requests.size > CHUNKS_KEPT) {
      const [oldest] = this.#requests.keys();
      this.#requests.delete(oldest);
      this.#chunks.delete(oldest);
    }
    return request;
  }

  async #fetch(index) {
    try {
      const chunk = new Int16Array(await fetchBytes(`${this.url}&chunk=${index}`));
      if (this.#requests.has(index)) this.#chunks.set(index, chunk);
      this.onLoad();
      return chunk;
    } catch (error) {
      this.onError(error);
      setTimeout(() => this.#requests.delete(index), 3000);
      return null;
    }
  }

  #indices(first, last) {
    const from = Math.floor(Math.max(first, 0) / this.chunkLength);
    const to = Math.ceil(Math.min(last, this.length) / this.chunkLength);
    return Array.from({ length: Math.max(to - from, 0) }, (_, offset) => from + offset);
  }

  request(start, end) {
    for (const index of this.#indices(start * this.rate, end * this.rate)) this.load(index);
  }

  /** Samples `first` to `last`, with zeros outside the recording; null until they have all arrived. */
  read(first, last) {
    const indices = this.#indices(first, last);
    if (!indices.every((index) => this.#chunks.has(index))) return null;
    const samples = new Int16Array(last - first);
    for (const index of indices) {
      const offset = index * this.chunkLength;
      const part = this.#chunks.get(index).subarray(Math.max(first - offset, 0), last - offset);
      samples.set(part, Math.max(offset - first, 0));
    }
    return samples;
  }
}

/** An audio element cannot stop within a 40 ms segment, so stretches are scheduled sample by sample. */
export class Player extends EventTarget {
  #context;
  #playing = null;

  constructor(samples) {
    super();
    this.samples = samples;
  }

  get isPlaying() {
    return this.#playing !== null;
  }

  /** The time being heard, or null. */
  get position() {
    const piece = this.#playing?.pieces.findLast(({ startsAt }) => startsAt <= this.#context.currentTime);
    return piece ? Math.min(piece.start + this.#context.currentTime - piece.startsAt, piece.end) : null;
  }

  async play(start, end) {
    this.stop();
    const { rate, chunkLength } = this.samples;
    // At the recording's own rate, chunks join without a seam.
    this.#context ??= new AudioContext({ sampleRate: Math.max(rate, 8000) });
    const playing = { pieces: [] };
    this.#playing = playing;
    this.dispatchEvent(new Event("change"));
    await this.#context.resume();

    const last = Math.min(Math.round(end * rate), this.samples.length);
    let endsAt = 0;
    for (let first = Math.round(start * rate); first < last; ) {
      const chunk = await this.samples.load(Math.floor(first / chunkLength));
      if (this.#playing !== playing) return;
      const offset = first % chunkLength;
      const part = chunk?.subarray(offset, offset + last - first);
      if (!part?.length) break;
      const earliest = Math.ceil((this.#context.currentTime + SCHEDULING_MARGIN_S) * rate) / rate;
      const startsAt = Math.max(endsAt, earliest);
      const source = this.#schedule(part, startsAt);
      const piece = { source, startsAt, start: first / rate, end: (first + part.length) / rate };
      playing.pieces = [...playing.pieces.slice(-2), piece];
      first += part.length;
      endsAt = startsAt + part.length / rate;
      await this.#waitUntil(endsAt - BUFFER_AHEAD_S);
    }
    await this.#waitUntil(endsAt + SCHEDULING_MARGIN_S);
    if (this.#playing === playing) this.#finish();
  }

  stop() {
    if (!this.#playing) return;
    for (const { source } of this.#playing.pieces) source.stop();
    this.#finish();
  }

  #finish() {
    this.#playing = null;
    this.dispatchEvent(new Event("change"));
  }

  #schedule(part, startsAt) {
    const buffer = this.#context.createBuffer(1, part.length, this.samples.rate);
    const channel = buffer.getChannelData(0);
    for (let i = 0; i < part.length; i++) channel[i] = part[i] / FULL_SCALE;
    const source = new AudioBufferSourceNode(this.#context, { buffer });
    source.connect(this.#context.destination);
    source.start(startsAt);
    return source;
  }

  #waitUntil(time) {
    return new Promise((resolve) => setTimeout(resolve, (time - this.#context.currentTime) * 1000));
  }
}
