// A part of the page that shows the answer to one question, and asks again when that may have changed.

import { request, Unauthorised, Unreachable } from "./api.js";
import { element, make, messageOf } from "./dom.js";

/** What all answers rest on. The poll keeps it current. */
export const basis = { connection: 0, index: "", file: "" };

export class Panel {
  #asked = "";
  #question = "";
  #shown = "";
  #asking = new AbortController();

  /** @param {string} id */
  constructor(id) {
    this.box = element(id);
  }

  /**
   * Does nothing if this question was asked on the same basis, so it may be called at any time.
   * @template T
   * @param {object} question
   * @param {(signal: AbortSignal) => Promise<T>} ask
   * @param {(answer: T, isNew: boolean) => void} draw `isNew` is false if only the answer has changed
   * @param {string} [ownBasis]
   */
  async show(question, ask, draw, ownBasis = "") {
    const text = JSON.stringify(question);
    const asked = [text, basis.connection, basis.index, ownBasis].join();
    if (asked === this.#asked) return;
    this.#asked = asked;
    this.#asking.abort();
    this.#asking = new AbortController();
    const { signal } = this.#asking;
    const isNew = text !== this.#question;
    this.box.ariaBusy = String(isNew);
    try {
      const answer = await ask(signal);
      if (signal.aborted) return;
      // Drawing the same again would drop the focus and the selection.
      const shown = JSON.stringify(answer);
      if (isNew || shown !== this.#shown) draw(answer, isNew);
      [this.#question, this.#shown] = [text, shown];
    } catch (error) {
      if (signal.aborted) return;
      if (error instanceof Unreachable || error instanceof Unauthorised) {
        this.#asked = "";
        return;
      }
      this.#question = "";
      this.box.replaceChildren(make("p", "message error", messageOf(error)));
    }
    this.box.ariaBusy = "false";
  }

  /** Makes the next `show` ask again. */
  forget() {
    this.#asked = this.#question = "";
  }
}

/**
 * Learns of edits. Without a watcher, it is this question that makes the server look.
 * @param {string} path the file that is shown
 */
export async function followEdits(path) {
  /** @type {{index: string, written: number, file: string | null}} */
  const { index, written, file } = await request("/browse/state", { path });
  Object.assign(basis, { index: `${index} ${written}`, file: file ?? "" });
}
