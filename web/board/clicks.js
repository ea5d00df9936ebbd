// The spaces that have been clicked so far for a move, and what they leave open.

export class Clicks {
  /** @type {number[]} By their places in the picture. */
  made = [];
  #moves;

  /** @param {DrawnMove[]} moves those that the person may make */
  constructor(moves) {
    this.#moves = moves;
  }

  /**
   * @param {number[]} [made]
   * @returns {Map<number, Set<DrawnMove>>} the spaces that may come next, with the moves to which each leads
   */
  targets(made = this.made) {
    const targets = new Map();
    for (const { move, route } of this.#along(made)) {
      const next = route[made.length];
      if (next !== undefined) targets.set(next, (targets.get(next) ?? new Set()).add(move));
    }
    return targets;
  }

  /** The moves that need no more clicks. Before the first, those are the ones without a route. */
  complete(made = this.made) {
    if (made.length === 0) return this.#moves.filter(({ routes }) => routes.length === 0);
    return [...new Set(this.#along(made).filter(({ route }) => route.length === made.length).map(({ move }) => move))];
  }

  /** The move that the clicks make, if they leave no doubt. */
  decided(made = this.made) {
    const [move] = made.length > 0 ? this.complete(made) : [];
    return move && this.#along(made).every((open) => open.move === move) ? move : null;
  }

  /** The spaces at which a route of several clicks begins. */
  starts() {
    return new Set(this.#along([]).filter(({ route }) => route.length > 1).map(({ route }) => route[0]));
  }

  /**
   * A click that leads nowhere begins another move, or else cancels. It never makes a move by surprise.
   * @param {number} place
   */
  add(place) {
    if (this.targets().has(place)) this.made = [...this.made, place];
    else this.made = !this.made.includes(place) && this.targets([]).has(place) && !this.decided([place]) ? [place] : [];
  }

  /** @param {number[]} made */
  #along(made) {
    return this.#moves.flatMap((move) => move.routes.filter((route) => made.every((place, at) => route[at] === place)).map((route) => ({ move, route })));
  }
}
