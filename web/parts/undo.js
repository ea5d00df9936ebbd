// Undo for one text area. Chromium has one history for a whole page, which would undo what was typed in a hidden tab.

const MAX_STEPS = 200;

/** @typedef {{text: string, start: number, end: number}} Snapshot */

export class UndoHistory {
  /** @type {Snapshot[]} */
  #past = [];
  /** @type {Snapshot[]} */
  #future = [];
  /** The last edit, which the next joins if it is of the same kind and at the same place. */
  #run = { kind: '', caret: -1 };
  #area;

  /** @param {HTMLTextAreaElement} area */
  constructor(area) {
    this.#area = area;
    area.addEventListener('keydown', (event) => {
      const key = (event.ctrlKey || event.metaKey) && !event.altKey && event.key.toLowerCase();
      if (key === 'z' || (key === 'y' && event.ctrlKey)) this.#travel(event, key === 'z' && !event.shiftKey);
    });
    area.addEventListener('beforeinput', (event) => {
      const { inputType, data, isComposing } = event;
      const continues = inputType === this.#run.kind && (isComposing || (area.selectionStart === this.#run.caret && area.selectionEnd === this.#run.caret));
      const isTyping = /Text$|^deleteContent/.test(inputType) && (isComposing || (data?.length ?? 0) <= 1);
      if (inputType.startsWith('history')) this.#travel(event, inputType === 'historyUndo');
      else if (!continues || !isTyping || data === ' ') this.note();
      this.#run.kind = isTyping ? inputType : '';
    });
    area.addEventListener('input', () => { this.#run.caret = area.selectionEnd; });
  }

  /** Makes the text as it is now a step to come back to. */
  note() {
    const now = this.#snapshot();
    if (now.text !== this.#past.at(-1)?.text) this.#past = [...this.#past.slice(1 - MAX_STEPS), now];
    this.#future = [];
    this.#run.kind = '';
  }

  #snapshot() {
    return { text: this.#area.value, start: this.#area.selectionStart, end: this.#area.selectionEnd };
  }

  /**
   * @param {Event} event
   * @param {boolean} isBack
   */
  #travel(event, isBack) {
    event.preventDefault();
    const [from, to] = isBack ? [this.#past, this.#future] : [this.#future, this.#past];
    const step = document.activeElement === this.#area && from.pop();
    if (!step) return;
    to.push(this.#snapshot());
    this.#area.value = step.text;
    this.#area.setSelectionRange(step.start, step.end);
    this.#area.dispatchEvent(new Event('input'));
  }
}
