// What a picture lists beside its board: counters and facts.
import { element } from '../dom.js';

/**
 * Those of each role go together, and those of the game come last.
 * @param {Counter[]} counters
 */
export function drawCounters(counters) {
  const groups = [...Map.groupBy(counters, ({ role }) => role)].sort(([a], [b]) => Number(a === null) - Number(b === null));
  return groups.map(([role, own]) => element('li', {},
    ...(role === null ? [] : [element('span', { class: 'whose' }, role), ' ']),
    ...own.flatMap(({ label, value }) => [element('span', { class: 'counter' }, `${label} `, element('b', {}, value)), ' '])));
}

/** @param {string[]} facts */
export function drawFacts(facts) {
  const groups = Map.groupBy(facts.toSorted((a, b) => a.localeCompare(b, 'en', { numeric: true })), (fact) => fact.split('(')[0]);
  return [...groups].map(([name, group]) => element('div', {},
    element('dt', {}, name),
    element('dd', {}, ...group.map((fact) => element('span', {}, fact.slice(name.length + 1, -1).replaceAll(',', ', ') || '✓')))));
}
