// A page's filters, kept in its address so that they survive a reload and can be shared.

/** @param {string} name */
export function parameter(name) {
  return new URLSearchParams(location.search).get(name) ?? '';
}

/** @param {Record<string, string>} values an empty one is left out */
export function setParameters(values) {
  const address = new URL(location.href);
  for (const [name, value] of Object.entries(values)) {
    if (value) address.searchParams.set(name, value);
    else address.searchParams.delete(name);
  }
  history.replaceState(null, '', address);
}
