// What is known to be wrong with the texts in the editor. Each finding counts only for the texts that it was made of.
import { button, card, element } from '../dom.js';

/** @typedef {Omit<DiagnosticNote, 'help' | 'basis' | 'moves'> & Partial<DiagnosticNote>} Note */

const FILE_LABELS = { stylesheet: 'Stylesheet', board: 'Board', description: 'Description' };

/**
 * Of a description only the variants are checked, so the rest of it may change.
 * @param {Texts} texts
 */
function subjectOf({ rulesheet, stylesheet, board, description }) {
  const variants = [...description.split('\n').entries()].filter(([, line]) => /^\s*variant\s.*:/i.test(line));
  return JSON.stringify([rulesheet, stylesheet, board, variants]);
}

/** @type {(count: number, explored: Extent | null) => string} */
function extentOf(count, explored) {
  const found = count === 0 ? 'No faults found' : `${count} found`;
  if (!explored) return `${found} by reading. Check plays the game too.`;
  return `${found} in ${explored.complete ? `all ${explored.positions} positions, which proves it` : `a sample of ${explored.positions} positions`}.`;
}

export class Faults {
  #extent = element('p', { class: 'faint extent', 'aria-live': 'polite' });
  #list = element('ul', { class: 'notes' });
  #subject = '';
  /** @type {{subject: string, report: CheckReport} | null} */
  #checked = null;
  /** @type {{subject: string, note: Note} | null} */
  #drawing = null;
  #editor;
  element = card('Faults', this.#extent, this.#list);

  /** @param {{goTo: (note: Note) => void, mark: (notes: Note[]) => void, showLine: (moves: string[]) => unknown}} editor */
  constructor(editor) {
    this.#editor = editor;
  }

  /** @param {Texts} texts those in the editor now */
  follow(texts) {
    this.#subject = subjectOf(texts);
    this.#draw();
  }

  /**
   * @param {Texts} texts
   * @param {CheckReport} report
   * @returns {boolean} whether it is of the texts in the editor
   */
  show(texts, report) {
    const subject = subjectOf(texts);
    if (subject !== this.#subject) return false;
    // Reading the same texts again does not undo what playing them found.
    const knowsMore = this.#checked?.subject === subject && this.#checked.report.explored && !report.explored;
    if (!knowsMore) this.#checked = { subject, report };
    this.#draw();
    return true;
  }

  /**
   * Only the browser runs a stylesheet, so the server's report lacks its failures.
   * @param {Texts} texts
   * @param {StylesheetFailure} failure
   */
  showFailure(texts, { message, line }) {
    this.#drawing = { subject: subjectOf(texts), note: { severity: 'error', code: 'drawing', file: 'stylesheet', line: line ?? 0, column: 1, message } };
    this.#draw();
  }

  #draw() {
    const report = this.#checked?.subject === this.#subject ? this.#checked.report : null;
    // The old notes stay, dimmed, so that the page does not jump at each key.
    this.#list.inert = !report;
    const notes = report ? [...report.diagnostics, ...(this.#drawing?.subject === this.#subject ? [this.#drawing.note] : [])] : [];
    this.#extent.textContent = report ? `${extentOf(notes.length, report.explored)} ${report.speed ?? ''}`.trim() : 'Not checked yet.';
    if (report) this.#list.replaceChildren(...notes.map((note) => this.#item(note)));
    this.#editor.mark(notes);
  }

  /** @param {Note} note */
  #item(note) {
    const { severity, code, file, line, message, help, moves, basis } = note;
    const place = file === 'rulesheet' ? `Line ${line}` : `${FILE_LABELS[file]}${line ? `, line ${line}` : ''}`;
    return element('li', { class: severity },
      button(place, () => this.#editor.goTo(note), { class: 'plain' }),
      ` ${severity}: ${message} `, element('span', { class: 'faint' }, `[${code}${basis === 'sampled' ? ', only sampled' : ''}]`),
      element('div', { class: 'faint' }, help ?? '', ' ', moves ? button('Show it on the board', () => this.#editor.showLine(moves), { class: 'plain' }) : ''));
  }
}
