/** A passage repeats another when this share of its characters is in lines that the other holds too. */
const DUPLICATE_SHARE = 0.9;

/** The lines already in an answer, to recognise copies whatever their indentation. */
export class ShownLines {
  readonly #lines = new Set<string>();
  /** A text is usually added straight after it is checked. */
  #last = { text: '', lines: [''] };

  add(text: string): void {
    for (const line of this.#linesOf(text)) this.#lines.add(line);
  }

  repeatedBy(text: string): boolean {
    let total = 0;
    let repeated = 0;
    for (const line of this.#linesOf(text)) {
      total += line.length;
      if (this.#lines.has(line)) repeated += line.length;
    }
    return repeated >= total * DUPLICATE_SHARE;
  }

  #linesOf(text: string): string[] {
    if (text !== this.#last.text) this.#last = { text, lines: text.split('\n').map((line) => line.trim()) };
    return this.#last.lines;
  }
}
