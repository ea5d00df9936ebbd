// Builds SVG elements, and holds the paints that all boards of a page share.

/**
 * @param {string} tag
 * @param {Record<string, string | number>} [attributes]
 * @param {...(Node | string)} children
 * @returns {SVGElement}
 */
export function svg(tag, attributes = {}, ...children) {
  const made = /** @type {SVGElement} */ (document.createElementNS('http://www.w3.org/2000/svg', tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  made.append(...children);
  return made;
}

/**
 * A text with its centre at the origin, unless the attributes move it.
 * @param {string} words
 * @param {number} size
 * @param {Record<string, string | number>} attributes
 */
export function lettering(words, size, attributes) {
  return svg('text', { 'font-size': size, 'text-anchor': 'middle', dy: '.35em', ...attributes }, words);
}

/**
 * A rectangle by its centre.
 * @param {{x: number, y: number, width: number, height: number}} box
 * @param {Record<string, string | number>} [attributes]
 */
export function rectangle({ x, y, width, height }, attributes = {}) {
  return svg('rect', { x: x - width / 2, y: y - height / 2, width, height, ...attributes });
}

/** @type {(offset: number, colour: string, opacity: number) => SVGElement} */
const stop = (offset, colour, opacity) => svg('stop', { offset, 'stop-color': colour, 'stop-opacity': opacity });

const paints = svg('svg', { class: 'paints', 'aria-hidden': 'true' },
  svg('radialGradient', { id: 'paint-gloss', cx: 0.36, cy: 0.3, r: 0.75 }, stop(0, '#fff', 0.42), stop(0.45, '#fff', 0), stop(0.46, '#000', 0), stop(1, '#000', 0.24)),
  svg('radialGradient', { id: 'paint-hollow', cx: 0.5, cy: 0.58, r: 0.6 }, stop(0.62, '#000', 0), stop(1, '#000', 0.3)),
  svg('linearGradient', { id: 'paint-sheen', x2: 0.6, y2: 1 }, stop(0, '#fff', 0.1), stop(0.5, '#fff', 0), stop(0.51, '#000', 0), stop(1, '#000', 0.07)),
  svg('pattern', { id: 'paint-hatching', width: 14, height: 14, patternUnits: 'userSpaceOnUse', patternTransform: 'rotate(45)' },
    svg('rect', { width: 4, height: 14, fill: '#3b4148', opacity: 0.2 })),
  svg('pattern', { id: 'paint-lattice', width: 9, height: 9, patternUnits: 'userSpaceOnUse', patternTransform: 'rotate(45)' },
    svg('path', { d: 'M0 4.5h9M4.5 0v9', stroke: '#fff', 'stroke-width': 1.2, opacity: 0.5 })));

/**
 * A fill that shades whatever lies under it.
 * @param {'gloss' | 'hollow' | 'sheen' | 'hatching' | 'lattice'} name
 */
export function paint(name) {
  if (!paints.isConnected) document.body.append(paints);
  return `url(#paint-${name})`;
}
