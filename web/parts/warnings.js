// What the server said when it created a match, carried to the match's page in the same tab.
import { element } from '../dom.js';

/**
 * @param {number} id the match's
 * @param {string[]} warnings
 */
export function keepWarnings(id, warnings) {
  if (warnings.length > 0) sessionStorage.setItem(`warnings:${id}`, JSON.stringify(warnings));
}

/** @param {number} id the match's */
export function warningsOf(id) {
  /** @type {string[]} */
  const warnings = JSON.parse(sessionStorage.getItem(`warnings:${id}`) ?? '[]');
  const list = element('ul', { class: 'notes warnings', 'aria-label': 'Warnings' }, ...warnings.map((warning) => element('li', { class: 'remark' }, warning)));
  list.hidden = warnings.length === 0;
  return list;
}
