// Each role's expected goal through a match.
import { element } from '../dom.js';

const [WIDTH, HEIGHT, MARGIN] = [720, 150, 28];
/** Classes. A role that is named after a colour gets that one. */
const COLOURS = ['green', 'yellow', 'blue', 'purple', 'ink', 'grey', 'red'];

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {string} [text]
 */
export function shape(tag, attributes, text = '') {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(text);
  return made;
}

export class Chart {
  #svg = shape('svg', { viewBox: `0 0 ${WIDTH} ${HEIGHT}`, class: 'chart', role: 'img', 'aria-label': 'Each role’s expected goal, step by step' });
  #roles;
  #steps;
  #colours;
  element;

  /**
   * @param {string[]} roles
   * @param {number} steps
   * @param {(step: number) => void} onPick
   */
  constructor(roles, steps, onPick) {
    this.#roles = roles;
    this.#steps = Math.max(1, steps);
    const spare = COLOURS.filter((colour) => !roles.includes(colour));
    this.#colours = roles.map((role, place) => `line-${COLOURS.includes(role)  ? role : spare[place % spare.length]}`);
    const legend = roles.map((role, place) => element('span', { class: `key ${this.#colours[place]}` }, role));
    this.element = element('div', {}, this.#svg, element('p', { class: 'row' }, ...legend));
    this.#svg.addEventListener('click', ({ clientX }) => {
      const { left, width } = this.#svg.getBoundingClientRect();
      onPick(Math.round((((clientX - left) / width) * WIDTH - MARGIN) / (WIDTH - 2 * MARGIN) * this.#steps));
    });
  }

  /**
   * @param {(ByRole<number> | undefined)[]} values by step
   * @param {{step: number, role: string}[]} mistakes
   * @param {number} current
   */
  show(values, mistakes, current) {
    const all = values.flatMap((goals) => (goals ? this.#roles.flatMap((role) => goals[role] ?? []) : []));
    const [low, high] = all.length > 0 ? [Math.floor(Math.min(...all) / 10) * 10, Math.floor(Math.max(...all) / 10 + 0.999) * 10] : [0, 100];
    const x = (/** @type {number} */ step) => MARGIN + (step / this.#steps) * (WIDTH - 2 * MARGIN);
    const y = (/** @type {number} */ value) => HEIGHT - 10 - ((value - low) / (high - low || 1)) * (HEIGHT - 20);
    this.#svg.replaceChildren(
      ...[low, (low + high) / 2, high].flatMap((value) => [
        shape('line', { class: 'rule', x1: x(0), x2: x(this.#steps), y1: y(value), y2: y(value) }),
        shape('text', { x: MARGIN - 5, y: y(value) + 4, 'text-anchor': 'end' }, String(value)),
      ]),
      shape('line', { class: 'cursor', x1: x(current), x2: x(current), y1: 0, y2: HEIGHT }),
      ...this.#roles.map((role, place) => shape('polyline', {
        class: this.#colours[place],
        points: values.flatMap((goals, step) => (goals && role in goals ? `${x(step)},${y(goals[role])}` : [])).join(' '),
      })),
      ...mistakes.map(({ step, role }) => shape('circle', { class: 'mistake', r: 5, cx: x(step + 1), cy: y(values[step + 1]?.[role] ?? low) })));
  }
}
