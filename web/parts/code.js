// Highlighted text, to read or to edit.
import { element } from '../dom.js';
import { UndoHistory } from './undo.js';

/** Longer texts are shown plain, so that typing stays quick. */
const MAX_HIGHLIGHTED = 150_000;
const LINE_HEIGHT = 20;

/** Each group's name is a class. */
const SYNTAX = {
  epilog: /(?<comment>%.*)|(?<string>"[^"]*")|(?<keyword>\b(?:role|init|base|action|legal|goal|terminal|control)\b)|(?<variable>\b[A-Z_]\w*)|(?<number>\b\d+\b)|(?<operator>:-|::|:=|==>|[&|~])/g,
  board: /(?<comment>%.*)|(?<string>"[^"]*")|(?<keyword>^(?:grid|omit|blocks|edge|space|track|link|surface|tint|label|sign|flip|pieces?|counter|message|facts|click|choice|notation|suffix|last)\b)|(?<variable>\b[A-Z_]\w*)|(?<number>\b\d+\b)|(?<operator>:-|[&|~])/g,
  kif: /(?<comment>;.*)|(?<variable>\?[^\s()]+)|(?<keyword>(?<=[\s(])(?:role|init|base|input|legal|goal|terminal|next|true|does)(?=[\s)]))|(?<number>\b\d+\b)|(?<operator><=|(?<=\()(?:not|or|distinct)\b)/g,
  script: /(?<comment>\/\/.*|\/\*.*)|(?<string>"[^"]*"|'[^']*'|`[^`]*`)|(?<keyword>\b(?:function|return|var|let|const|if|else|for|while|of|in|new|true|false|null)\b)|(?<number>\b\d+\b)/g,
  python: /(?<comment>#.*)|(?<string>"[^"]*"|'[^']*')|(?<keyword>\b(?:def|class|return|import|from|if|elif|else|for|while|in|not|and|or|True|False|None)\b)|(?<number>\b\d+\b)/g,
  text: /(?!)/g,
  markdown: /(?<keyword>^#.*|^[a-z]+(?=:))|(?<comment>^---$)|(?<string>`[^`]*`)|(?<operator>\*\*[^*]*\*\*)/g,
};

/** @typedef {'rules' | 'board' | 'script' | 'python' | 'markdown' | 'text'} Language */

/**
 * @param {string} text
 * @param {Language} language
 * @returns {HTMLElement[]} its lines
 */
function highlight(text, language) {
  const syntax = SYNTAX[language === 'rules' ? (/^\s*[(;]/.test(text) ? 'kif' : 'epilog') : language];
  return text.split('\n').map((line) => {
    const [made, matches] = [element('div'), text.length < MAX_HIGHLIGHTED ? line.matchAll(syntax) : []];
    let done = 0;
    for (const { 0: token, index, groups = {} } of matches) {
      made.append(line.slice(done, index), element('span', { class: Object.keys(groups).find((name) => groups[name]) ?? '' }, token));
      done = index + token.length;
    }
    made.append(line.slice(done));
    return made;
  });
}

/**
 * @param {string} text
 * @param {Language} language
 */
export function listing(text, language) {
  const lines = element('div', { class: 'lines' });
  highlight(text.trimEnd(), language).forEach((line) => lines.append(line));
  return element('div', { class: 'code', tabindex: '0' }, lines);
}

/** A plain text area, so that search and screen readers work, with the colours drawn behind it. */
export class CodeEditor {
  #lines = element('div', { class: 'lines', 'aria-hidden': 'true' });
  #area;
  #language;
  /** @type {UndoHistory | null} There is none before the first text. */
  #history = null;
  element;

  /**
   * @param {string} label
   * @param {Language} language
   * @param {string} placeholder
   * @param {() => void} onInput
   */
  constructor(label, language, placeholder, onInput) {
    this.#language = language;
    this.#area = element('textarea', { 'aria-label': label, placeholder, spellcheck: 'false', autocapitalize: 'off', wrap: 'off' });
    this.#area.addEventListener('input', () => {
      this.#draw();
      onInput();
    });
    this.element = element('div', { class: 'code editing' }, element('div', { class: 'sheet' }, this.#lines, this.#area));
  }

  get text() {
    return this.#area.value;
  }

  set text(text) {
    if (this.#history && text === this.text) return;
    this.#history?.note();
    this.#history ??= new UndoHistory(this.#area);
    this.#area.value = text;
    this.#draw();
  }

  #draw() {
    this.#lines.replaceChildren();
    highlight(this.text, this.#language).forEach((line) => this.#lines.append(line));
    // The frame around both does the scrolling.
    this.#area.scrollTo(0, 0);
  }

  /** @param {Pick<DiagnosticNote, 'line' | 'severity'>[]} notes */
  mark(notes) {
    this.#lines.querySelectorAll('.error, .warning').forEach((line) => line.removeAttribute('class'));
    notes.forEach(({ line, severity }) => this.#lines.children[line - 1]?.classList.add(severity));
  }

  /**
   * @param {number} line from 1
   * @param {number} column from 1
   */
  goTo(line, column) {
    const at = this.text.split('\n').slice(0, line - 1).reduce((sum, text) => sum + text.length + 1, column - 1);
    this.#area.setSelectionRange(at, at);
    this.#area.focus();
    this.element.scrollTop = (line - 8) * LINE_HEIGHT;
  }
}
