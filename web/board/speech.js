// Puts a space into words, for screen readers.

/** @param {Piece} piece */
function pieceInWords({ look, colour, text, suit, count }) {
  /** @type {(one: string, several?: string) => string} */
  const counted = (one, several = `${one}s`) => (count === 1 ? one : `${count} ${several}`);
  switch (look) {
    case 'unknown': return 'unknown';
    case 'back': return `${counted('card')} face down`;
    case 'card': return `${counted('card')} ${text}${suit ? ` of ${suit}` : ''}`;
    case 'die': return `${counted(`${colour} die`, `${colour} dice`)} ${text === null ? 'not seen' : `showing ${text}`}`;
    case 'text': return counted(`${colour} ${text}`, `times ${colour} ${text}`);
    case 'image': return counted((text ?? '').replace(/^.*\/|\.\w+$/g, '').replaceAll('_', ' '));
    case 'crown': return counted(`${colour} crowned disc`);
    case 'cross': return counted(`${colour} cross`, `${colour} crosses`);
    default: return counted(`${colour} ${look}`) + (text === null ? '' : ` ${text}`);
  }
}

/**
 * Such as "e4, white pawn, playable".
 * @param {Space} space
 * @param {Record<string, boolean>} remarks those that hold are added
 */
export function spaceInWords({ label, grid, tint, pieces }, remarks) {
  return [
    grid === null || label.startsWith(`${grid} `) ? label : `${grid} ${label}`,
    ...(pieces.length > 0 ? pieces.map(pieceInWords) : ['empty']),
    ...(tint ? [`shaded ${tint}`] : []),
    ...Object.keys(remarks).filter((remark) => remarks[remark]),
  ].join(', ');
}
