// What a stylesheet may use. docs/web.md describes each.

type Term = string | any[];

declare const library: unknown;
/** Absent in Gamemaster's own pages. */
declare const anygame:
  | { mayMove: boolean; last: Term[]; hint: Term | null; viewpoint: { role: Term | null; percepts: Term[] } | null }
  | undefined;

declare function seq(...parts: Term[]): Term[];
declare function grind(term: Term): string;
declare function compfindp(query: Term, facts: Term[], rules: unknown): boolean;
declare function compfindx(template: Term, query: Term, facts: Term[], rules: unknown): any;
declare function compfinds(template: Term, query: Term, facts: Term[], rules: unknown): any[];
declare function findcontrol(facts: Term[], rules: unknown): string | false;
declare function findterminalp(facts: Term[], rules: unknown): boolean;
declare function findlegals(facts: Term[], rules: unknown): any[];
declare function perform(move: Term): void;
