// A game's name, which may end in a variant: `go:7x7`.

/**
 * @param {string} name
 * @returns {[game: string, variant: string]} the variant is empty for the game itself
 */
export function splitVariant(name) {
  const colon = name.lastIndexOf(':');
  return colon < 0 ? [name, ''] : [name.slice(0, colon), name.slice(colon + 1)];
}

/**
 * @param {string} game
 * @param {string} variant
 */
export const withVariant = (game, variant) => (variant ? `${game}:${variant}` : game);

/**
 * The address of the game's page, with the variant chosen.
 * @param {string} name
 */
export function gameAddress(name) {
  const [game, variant] = splitVariant(name);
  return `/games/${encodeURIComponent(game)}${variant && `?${new URLSearchParams({ variant })}`}`;
}
