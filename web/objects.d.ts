// The API's objects, as far as the pages use them. /api/openapi.json describes them in full.
type ByRole<T> = Record<string, T>;

interface GameSummary { name: string; title: string; summary: string; shipped: boolean }
interface Texts { rulesheet: string; stylesheet: string | null; description: string }
interface Position { step: number; state: string[]; over: boolean; goals: ByRole<number> | null; legal: ByRole<string[]> }
interface Game extends GameSummary {
  id: string; texts: Texts; description_html: string; author: string | null; licence: string | null;
  dialect: 'epilog' | 'kif'; roles: string[]; relations: string[]; opening: Position | null; fault: string | null;
  versions: { id: number; number: number; created: number }[];
}
interface Sample {
  roles: string[]; initial: string[]; facts: string[]; moves: string[];
  changes: { step: number; moves: string[]; added: string[]; removed: string[] }[];
}

interface Occupant { kind: 'person' | 'friend' | 'computer' | 'chance' | 'recorded'; level?: string; seconds?: number; name?: string }
interface Clock { seconds: number; increment: number }
interface Heading {
  id: number; game: string; version: number; seats: ByRole<Occupant>; created: number; clock: Clock | null;
  verdict: { goals: ByRole<number>; conceded_by: string | null; reason: string | null } | null;
  rematch: number | null; tournament: number | null;
}
interface MatchView extends Heading, Position {
  revision: number; waiting: string[]; history_start: number; history: ByRole<string>[];
  times: ByRole<number>; running: string[]; engine_note: string | null;
  errors: { step: number | null; role: string; kind: string; detail: string; reply: string | null; seconds: number }[];
}
interface Appraisal {
  goals: ByRole<number>; proved: boolean; line: string[];
  moves: { role: string; move: string; value: number | null; share: number; proved: boolean }[];
}

interface Note {
  severity: 'error' | 'warning'; code: string; file: 'rulesheet' | 'stylesheet'; line: number; column: number;
  message: string; help: string | null; basis: 'proved' | 'sampled'; moves: string[] | null;
}
interface Checked { diagnostics: Note[]; explored: { positions: number; complete: boolean } | null }
interface Reason { text: string; holds: boolean; line: number | null; because: Reason[] }

interface Standing {
  name: string; matches: number; rating: number; margin: number; wins: number; draws: number; losses: number;
  mean_goal: number; errors: Record<string, number>; against: Record<string, number>;
}
interface Standings { standings: Standing[]; by_game: Record<string, Standing[]>; matches: number; failed: number }
interface TournamentRow { id: number; name: string; created: number; scheduled: number; conclusion: string | null }
interface Tournament extends TournamentRow, Standings {
  format: string; rounds: number; games: string[]; play_clock: number; seed: number; running: boolean; failure: string | null;
}

/** What a board is told to draw. */
interface Scene extends Position {
  /** The role that the person at the screen may move now. */
  mover: string | null;
  /** The last step's moves. */
  last: string[];
  /** A move to point out. */
  hint?: string;
  interactive: boolean;
}
