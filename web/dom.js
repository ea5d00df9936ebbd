// Builds elements. Strings become text nodes, so nothing that users wrote is ever parsed as markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {...(Node | string)} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function element(tag, attributes = {}, ...children) {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * @param {string} href
 * @param {...(Node | string)} children
 */
export function link(href, ...children) {
  return element('a', { href }, ...children);
}

/**
 * A button for which every click counts, however fast they come.
 * @param {string} label
 * @param {() => unknown} onClick
 * @param {Record<string, string>} [attributes]
 */
export function rapidButton(label, onClick, attributes = {}) {
  const made = element('button', { type: 'button', ...attributes }, label);
  made.addEventListener('click', () => onClick());
  return made;
}

/**
 * It ignores the second click of a double click, even if the first was on whatever stood here before.
 * @param {string} label
 * @param {() => unknown} onClick
 * @param {Record<string, string>} [attributes]
 */
export function button(label, onClick, attributes = {}) {
  return rapidButton(label, () => anygameClicks.isRepeat() || onClick(), attributes);
}

/**
 * @param {string} className
 * @param {() => unknown} onSubmit
 * @param {...(Node | string)} children
 */
export function form(className, onSubmit, ...children) {
  const made = element('form', { class: className }, ...children);
  made.addEventListener('submit', (event) => {
    event.preventDefault();
    if (!anygameClicks.isRepeat()) onSubmit();
  });
  return made;
}

/**
 * @param {string} label
 * @param {Node} control
 */
export function field(label, control) {
  return element('label', { class: 'field' }, element('span', {}, label), control);
}

/** @param {string[]} labels */
export function menu(labels) {
  return element('select', {}, ...labels.map((label) => element('option', { value: label }, label)));
}

/**
 * @param {string} heading
 * @param {...(Node | string)} children
 */
export function card(heading, ...children) {
  return element('section', { class: 'card' }, heading && element('h2', {}, heading), ...children);
}

/**
 * @param {string[]} headings
 * @param {(Node | string)[][]} rows
 */
export function table(headings, rows) {
  return element('div', { class: 'scroll', tabindex: '0' }, element('table', {},
    element('thead', {}, element('tr', {}, ...headings.map((heading) => element('th', { scope: 'col' }, heading)))),
    element('tbody', {}, ...rows.map((cells) => element('tr', {}, ...cells.map((cell) => element('td', {}, cell)))))));
}

/**
 * @param {[value: string, label: string][]} choices
 * @returns {HTMLOptionElement[]}
 */
export function options(choices) {
  return choices.map(([value, label]) => element('option', { value }, label));
}

/** @param {...(Node | string)} children */
export function note(...children) {
  return element('p', { class: 'faint' }, ...children);
}

/**
 * @param {number} value
 * @param {Record<string, string>} [attributes]
 */
export function numberInput(value, attributes = {}) {
  return element('input', { type: 'number', value: String(value), step: 'any', min: '0', required: '', ...attributes });
}
