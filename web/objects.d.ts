// The API's objects. `npm run types` writes this file from /api/openapi.json, which describes them.
type GameList = {
    games: GameSummary[];
};
type GameSummary = {
    title: string;
    name: string;
    summary: string;
    shipped: boolean;
    founding: number | null;
    players: number | null;
    luck: "none" | "dice" | "hidden" | null;
    minutes: number | null;
    result: "duel" | "points" | "scores" | "puzzle" | null;
    variants: string[];
};
type ApiError = {
    error: string;
};
type GameDetails = {
    title: string;
    name: string;
    summary: string;
    shipped: boolean;
    founding: number | null;
    players: number | null;
    luck: "none" | "dice" | "hidden" | null;
    minutes: number | null;
    result: "duel" | "points" | "scores" | "puzzle" | null;
    variants: string[];
    id: string;
    texts: Texts;
    description_html: string;
    author: string | null;
    licence: string | null;
    dialect: "epilog" | "kif";
    roles: string[];
    chance: string | null;
    hidden: boolean;
    relations: string[];
    opening: Position | null;
    fault: string | null;
    versions: Version[];
};
type Texts = {
    description: string;
    rulesheet: string;
    stylesheet: string | null;
    board: string | null;
};
type Position = {
    step: number;
    state: string[];
    over: boolean;
    goals: Record<string, number> | null;
    legal: Record<string, string[]>;
    viewpoint: Viewpoint | null;
};
type Viewpoint = {
    role: string | null;
    percepts: string[];
    exact: boolean;
};
type Version = {
    id: number;
    number: number;
    created: number;
};
type Sample = {
    roles: string[];
    initial: string[];
    facts: string[];
    moves: string[];
    percepts: string[];
    changes: SampleStep[];
};
type SampleStep = {
    step: number;
    moves: string[];
    added: string[];
    removed: string[];
};
type Drawing = {
    picture: Picture;
    automatic: boolean;
    fault: string | null;
};
type Picture = {
    surface: Colour | null;
    spaces: Space[];
    lines: Line[];
    signs: Sign[];
    counters: Counter[];
    messages: string[];
    facts: string[];
    flipped_for: string[];
    moves: DrawnMove[];
    last: number[];
};
type Colour = "white" | "black" | "grey" | "red" | "orange" | "yellow" | "green" | "teal" | "blue" | "purple" | "pink" | "brown" | "wood";
type Space = {
    id: string;
    label: string;
    grid: string | null;
    shape: Shape;
    x: number;
    y: number;
    width: number;
    height: number;
    tint: Colour | null;
    pieces: Piece[];
};
type Shape = "square" | "light" | "dark" | "hexagon" | "hole" | "point" | "slot" | "pit" | "spike" | "hand";
type Piece = {
    look: Look;
    colour: Colour;
    text: string | null;
    suit: Suit | null;
    count: number;
};
type Look = "disc" | "crown" | "stone" | "peg" | "seed" | "king" | "queen" | "rook" | "bishop" | "knight" | "pawn" | "tiger" | "goat" | "flame" | "star" | "dot" | "cross" | "ring" | "block" | "text" | "die" | "card" | "back" | "unknown" | "image";
type Suit = "spades" | "hearts" | "diamonds" | "clubs";
type Line = {
    kind: LineKind;
    from: number[];
    to: number[];
    colour: Colour | null;
};
type LineKind = "link" | "block" | "edge";
type Sign = {
    kind: SignKind;
    text: string;
    x: number;
    y: number;
};
type SignKind = "column" | "row" | "coordinate" | "text";
type Counter = {
    role: string | null;
    label: string;
    value: string;
};
type DrawnMove = {
    move: string;
    name: string;
    routes: number[][];
    icon: Piece | null;
};
type GuessedBoard = {
    text: string;
};
type Answers = {
    answers: string[];
};
type TrainingView = {
    model: ModelSummary | null;
    checkpoints: TrainingTest[];
    seconds_left: number | null;
    failure: string | null;
};
type ModelSummary = {
    name: string;
    shipped: boolean;
    method: string;
};
type TrainingTest = {
    seconds: number;
    positions: number;
    matches: number;
    share: number;
    margin: number;
    rating: number;
    kept: boolean;
};
type Draft = {
    name: string;
    texts: Texts;
};
type ImportedDraft = {
    draft: Draft;
    warning: string | null;
};
type UnpackedFiles = {
    files: EncodedFile[];
};
type EncodedFile = {
    path: string;
    content: string;
};
type ImportReport = {
    games: ImportedGame[];
    images: number;
    skipped: Skipped[];
};
type ImportedGame = {
    name: string;
    path: string;
    has_stylesheet: boolean;
    renamed: string | null;
};
type Skipped = {
    path: string;
    reason: string;
};
type KeptImages = {
    count: number;
};
type LoadedDraft = {
    game: GameDetails;
    checked: CheckReport;
};
type CheckReport = {
    diagnostics: DiagnosticNote[];
    explored: Extent | null;
    speed: string | null;
};
type DiagnosticNote = {
    severity: "error" | "warning";
    code: string;
    file: "rulesheet" | "stylesheet" | "board" | "description";
    line: number;
    column: number;
    message: string;
    help: string | null;
    basis: Basis;
    moves: string[] | null;
};
type Basis = "proved" | "sampled";
type Extent = {
    positions: number;
    complete: boolean;
};
type PlaytestReport = {
    results: Playtest;
    summary: string;
    report: string;
};
type Playtest = {
    engine: string;
    random: Series;
    strong: Series;
    seconds_a_move: number;
    skill: Contest[];
    luck: Luck | null;
    coverage: Coverage;
    remarks: string[];
};
type Series = {
    matches: number;
    seats: SeatResult[];
    draws: Estimate;
    length: Estimate;
    lengths: Record<string, number>;
    branching: number;
    branching_by_step: number[];
    faults: number;
};
type SeatResult = {
    role: string;
    goal: Estimate;
    wins: Estimate;
};
type Estimate = {
    mean: number;
    low: number;
    high: number;
};
type Contest = {
    opponent: string;
    matches: number;
    match_points: Estimate;
    goal: Estimate;
};
type Luck = {
    share: number;
    low: number;
    high: number;
    matches: number;
    with_search: LuckShare | null;
};
type LuckShare = {
    share: number;
    low: number;
    high: number;
    matches: number;
};
type Coverage = {
    unused_moves: string[];
    unused_rules: UnusedRule[];
    matches_replayed: number;
};
type UnusedRule = {
    line: number;
    head: string;
};
type Reason = {
    text: string;
    holds: boolean;
    line: number | null;
    because: Reason[];
};
type MatchPage = {
    matches: MatchSummary[];
    next: number | null;
};
type MatchSummary = {
    id: number;
    game: string;
    version: number;
    seats: Record<string, Occupant>;
    created: number;
    verdict: Verdict | null;
    outcomes: Record<string, Outcome>;
    seed: number | null;
    clock: Clock | null;
    rematch: number | null;
    series: number;
    tournament: number | null;
};
type Occupant = {
    kind: "person";
} | {
    kind: "friend";
} | {
    level: string | null;
    seconds: number | null;
    kind: "computer";
} | {
    kind: "chance";
} | {
    name: string;
    kind: "recorded";
};
type Verdict = {
    ending: Ending;
    goals: Record<string, number>;
    conceded_by: string | null;
    reason: string | null;
};
type Ending = "rules" | "fault" | "resignation" | "timeout" | "forfeit" | "abort" | "failure";
type Outcome = "win" | "draw" | "loss";
type Clock = {
    seconds: number;
    increment: number;
};
type CreatedMatch = {
    match: MatchView;
    keys: Record<string, string>;
    creator_key: string;
    warnings: string[];
};
type MatchView = {
    id: number;
    game: string;
    version: number;
    seats: Record<string, Occupant>;
    created: number;
    verdict: Verdict | null;
    outcomes: Record<string, Outcome>;
    seed: number | null;
    clock: Clock | null;
    rematch: number | null;
    series: number;
    tournament: number | null;
    step: number;
    state: string[];
    over: boolean;
    goals: Record<string, number> | null;
    legal: Record<string, string[]>;
    viewpoint: Viewpoint | null;
    revision: number;
    waiting: string[];
    history_start: number;
    history: Record<string, string>[];
    notation: Record<string, string>[];
    take_back: Record<string, number>;
    times: Record<string, number>;
    running: string[];
    errors: ErrorNote[];
    engine_note: string | null;
    hidden: boolean;
    chance: string | null;
    perceived: string[][];
};
type ErrorNote = {
    step: number | null;
    role: string;
    kind: FaultKind;
    detail: string;
    reply: string | null;
    seconds: number;
};
type FaultKind = "late" | "illegal" | "unparsable" | "crashed" | "unreachable";
type DueSeats = {
    roles: string[];
};
type AnalysisReport = {
    goals: Record<string, number>;
    proved: boolean;
    moves: MoveReport[];
    line: string[];
    notation: string[];
};
type MoveReport = {
    role: string;
    move: string;
    name: string;
    value: number | null;
    share: number;
    proved: boolean;
};
type StoredMatches = {
    ids: number[];
};
type Players = {
    players: Record<string, string>;
};
type TournamentList = {
    tournaments: TournamentRow[];
};
type TournamentRow = {
    id: number;
    name: string;
    created: number;
    scheduled: number;
    conclusion: string | null;
};
type TournamentDetails = {
    format: Format;
    id: number;
    name: string;
    created: number;
    scheduled: number;
    conclusion: string | null;
    standings: Standing[];
    by_game: Record<string, Standing[]>;
    matches: number;
    failed: number;
    distinct_matches: number;
    independent_matches: number;
    rounds: number;
    games: string[];
    play_clock: number;
    seed: number | null;
    running: boolean;
    failure: string | null;
    warnings: string[];
};
type Standing = {
    name: string;
    matches: number;
    rating: number;
    margin: number;
    wins: number;
    draws: number;
    losses: number;
    mean_goal: number;
    errors: Record<string, number>;
    start_errors: Record<string, number>;
    substituted_matches: number;
    against: Record<string, number>;
};
type Format = "round-robin" | "swiss" | "knockout";
type Standings = {
    standings: Standing[];
    by_game: Record<string, Standing[]>;
    matches: number;
    failed: number;
    distinct_matches: number;
    independent_matches: number;
};
