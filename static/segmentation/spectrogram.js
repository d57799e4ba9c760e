// A spectrogram with Praat's conventions: Gaussian window, pre-emphasis of 6 dB an octave, and black
// for the strongest point in view. Columns are computed in tiles, so that scrolling reuses them.

const TILE_COLUMNS = 64;
const MOST_COLUMNS = 1800;
const TILES_KEPT = 400;
const FRAME_BUDGET_MS = 8;
const FINEST_BIN_HZ = 50;

class Fourier {
  constructor(size) {
    this.size = size;
    this.real = new Float32Array(size);
    this.imaginary = new Float32Array(size);
    this.cosines = Float32Array.from({ length: size / 2 }, (_, i) => Math.cos((2 * Math.PI * i) / size));
    this.sines = Float32Array.from({ length: size / 2 }, (_, i) => -Math.sin((2 * Math.PI * i) / size));
    this.reversed = new Uint32Array(size);
    for (let i = 1; i < size; i++) this.reversed[i] = (this.reversed[i >> 1] >> 1) | (i & 1 ? size >> 1 : 0);
  }

  /** Radix-2 transform of the windowed samples at `offset`, into `real` and `imaginary`. */
  transform(samples, offset, window) {
    const { size, real, imaginary, cosines, sines, reversed } = this;
    real.fill(0);
    imaginary.fill(0);
    for (let i = 0; i < window.length; i++) real[reversed[i]] = samples[offset + i] * window[i];
    for (let half = 1; half < size; half *= 2) {
      const stride = size / (2 * half);
      for (let block = 0; block < size; block += 2 * half) {
        for (let k = 0, a = block, b = block + half; k < half; k++, a++, b++) {
          const re = real[b] * cosines[k * stride] - imaginary[b] * sines[k * stride];
          const im = real[b] * sines[k * stride] + imaginary[b] * cosines[k * stride];
          real[b] = real[a] - re;
          imaginary[b] = imaginary[a] - im;
          real[a] += re;
          imaginary[a] += im;
        }
      }
    }
  }
}

export class Spectrogram {
  #tiles = new Map();
  #canvas = document.createElement("canvas");

  constructor(samples, { topHz, windowS, rangeDb }) {
    this.samples = samples;
    this.rangeDb = rangeDb;
    this.topHz = Math.min(topHz, samples.rate / 2);
    // As in Praat, a Gaussian window is twice as long as its nominal length.
    const length = 2 * Math.round(windowS * samples.rate);
    this.window = Float32Array.from({ length }, (_, i) => Math.exp(-48 * ((i + 0.5) / length - 0.5) ** 2));
    this.fourier = new Fourier(2 ** Math.ceil(Math.log2(Math.max(length, samples.rate / FINEST_BIN_HZ))));
    this.binHz = samples.rate / this.fourier.size;
    this.bins = Math.round(this.topHz / this.binHz) + 1;
    this.emphasis = Float32Array.from({ length: this.bins }, (_, bin) => ((bin + 0.1) * this.binHz) ** 2);
  }

  #computeTile(hop, index) {
    const first = index * TILE_COLUMNS * hop - this.window.length / 2;
    const samples = this.samples.read(first, first + TILE_COLUMNS * hop + this.window.length);
    if (!samples) return null;
    const { real, imaginary } = this.fourier;
    const levels = new Float32Array(this.bins * TILE_COLUMNS);
    const peaks = new Float32Array(TILE_COLUMNS);
    for (let column = 0; column < TILE_COLUMNS; column++) {
      this.fourier.transform(samples, column * hop, this.window);
      for (let bin = 0; bin < this.bins; bin++) {
        const level = 10 * Math.log10((real[bin] ** 2 + imaginary[bin] ** 2) * this.emphasis[bin] + 1);
        levels[(this.bins - 1 - bin) * TILE_COLUMNS + column] = level;
        if (level > peaks[column]) peaks[column] = level;
      }
    }
    if (this.#tiles.size >= TILES_KEPT) this.#tiles.delete(this.#tiles.keys().next().value);
    const tile = { levels, peaks };
    this.#tiles.set(`${hop}:${index}`, tile);
    return tile;
  }

  /** Draw the view into `box`. Returns false if there was no time for all of it in this frame. */
  draw(context, [start, end], box) {
    const { rate } = this.samples;
    const finestHop = this.window.length / 32;
    const columns = Math.min(box.width * devicePixelRatio, MOST_COLUMNS);
    const hop = 2 ** Math.round(Math.log2(Math.max(((end - start) * rate) / columns, finestHop, 1)));
    const [from, to] = [start, end].map((time) => (time * rate) / hop);
    const firstTile = Math.floor(from / TILE_COLUMNS);
    const deadline = performance.now() + FRAME_BUDGET_MS;
    const tiles = [];
    let isComplete = true;
    for (let index = firstTile; index * TILE_COLUMNS <= to + 1; index++) {
      const cached = this.#tiles.get(`${hop}:${index}`);
      const hasTime = performance.now() < deadline;
      isComplete &&= hasTime || cached !== undefined;
      tiles.push(cached ?? (hasTime ? this.#computeTile(hop, index) : null));
    }
    const [left, right] = [from, to].map((column) => column - firstTile * TILE_COLUMNS);
    this.#shade(tiles, left, right);
    // A pixel's centre stands for its column's time and its bin's frequency.
    const rows = this.topHz / this.binHz;
    context.drawImage(this.#canvas, left + 0.5, this.bins - 0.5 - rows, right - left, rows, box.x, box.y, box.width, box.height);
    return isComplete;
  }

  #shade(tiles, left, right) {
    let peak = this.rangeDb;
    for (let column = Math.floor(left); column <= right; column++) {
      peak = Math.max(peak, tiles[Math.floor(column / TILE_COLUMNS)]?.peaks[column % TILE_COLUMNS] ?? 0);
    }
    const width = tiles.length * TILE_COLUMNS;
    const image = new ImageData(width, this.bins);
    const pixels = new Uint32Array(image.data.buffer);
    const greyPerDb = 255 / this.rangeDb;
    tiles.forEach((tile, index) => {
      if (!tile) return;
      for (let row = 0; row < this.bins; row++) {
        for (let column = 0; column < TILE_COLUMNS; column++) {
          const grey = Math.min(Math.max((peak - tile.levels[row * TILE_COLUMNS + column]) * greyPerDb, 0), 255) | 0;
          pixels[row * width + index * TILE_COLUMNS + column] = 0xff000000 | (grey * 0x010101);
        }
      }
    });
    Object.assign(this.#canvas, { width, height: this.bins });
    this.#canvas.getContext("2d").putImageData(image, 0, 0);
  }
}
