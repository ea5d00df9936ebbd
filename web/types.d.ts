// The pages' own types. Those of the API are in objects.d.ts.
type ByRole<T> = Record<string, T>;

/** What a board is told to draw. */
interface Scene extends Position {
  /** The role that the person at the screen may move now. */
  mover: string | null;
  /** The last step's moves. */
  last: string[];
  /** A move to point out. */
  hint?: string;
  /** An analysis of the position, best first. `share` is how much of the search went to the move, from 0 to 1. */
  advice?: { move: string; value: number | null; share: number }[];
  /** The role whose side of the board is at the bottom. */
  side?: string | null;
  interactive: boolean;
}

/** Why a stylesheet could not draw. */
interface StylesheetFailure {
  message: string;
  /** From 1, if it is known. */
  line?: number;
}
