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
type Ownership = {
    owner: string | null;
    versions: Owned[];
    matches: Owned[];
    players: OwnedPlayer[];
};
type Owned = {
    number: number;
    created: number;
    owner: string | null;
};
type OwnedPlayer = {
    name: string;
    owner: string | null;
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
} | {
    submission: number;
    seconds: number | null;
    kind: "program";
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
type FaultKind = "late" | "illegal" | "unparsable" | "crashed" | "unreachable" | "no-move";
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
type MatchOutput = {
    output: OutputNote[];
};
type OutputNote = {
    step: number | null;
    role: string;
    text: string;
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
    play_clocks: number[];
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
type Format = ("round-robin" | "swiss" | "knockout") | "gauntlet";
type Bracket = {
    stages: Tie[][];
    boards: LiveBoard[];
};
type Tie = {
    players: Contender[];
    matches: number[];
};
type Contender = {
    name: string;
    seed: number;
    points: number;
    won: boolean;
};
type LiveBoard = {
    slot: number;
    version: number;
    players: Record<string, string>;
    position: Position;
    last: string[];
};
type Standings = {
    standings: Standing[];
    by_game: Record<string, Standing[]>;
    matches: number;
    failed: number;
    distinct_matches: number;
    independent_matches: number;
};
type SessionView = {
    account: Account | null;
};
type Account = {
    id: number;
    login: string;
    name: string;
    teacher: boolean;
    active: boolean;
    joined: boolean;
};
type CommandToken = {
    token: string;
};
type AccountPage = {
    accounts: Account[];
    total: number;
};
type Invitations = {
    invitations: Invitation[];
    csv: string;
};
type Invitation = {
    account: Account;
    link: string;
    expires: number;
};
type ImportedClass = {
    invitations: Invitation[];
    csv: string;
    known: number;
    skipped: SkippedLine[];
};
type SkippedLine = {
    line: number;
    reason: string;
};
type SandboxStatus = {
    javascript: string | null;
    python: string | null;
};
type Submission = {
    id: number;
    account: number;
    author: string;
    number: number;
    hash: string;
    main_file: string;
    created: number;
    trial: Trial | null;
};
type Trial = {
    match: number | null;
    error: string | null;
};
type SubmissionPage = {
    account: Account;
    submissions: Submission[];
    total: number;
};
type SubmissionDetails = {
    id: number;
    account: number;
    author: string;
    number: number;
    hash: string;
    main_file: string;
    created: number;
    trial: Trial | null;
    files: SourceFile[];
};
type SourceFile = {
    name: string;
    bytes: number;
    text: string | null;
};
type AssignmentList = {
    assignments: AssignmentView[];
};
type AssignmentView = {
    id: number;
    name: string;
    deadline: number | null;
    accepts_late: boolean;
    overdue: boolean;
    terms: TermsSummary;
    tests: TestSummary[];
    matches_each: number;
    own: GradeRow | null;
};
type TermsSummary = {
    games: GameTerms[];
    opponents: string[];
    rounds: number;
    penalty: Penalty;
    openings: number;
    script_speed: number | null;
};
type GameTerms = {
    name: string;
    version: number;
    start_clock: number;
    play_clock: number;
};
type Penalty = "random" | "forfeit";
type TestSummary = {
    game: string;
    opponent: string | null;
    threshold: number;
    matches: number;
};
type GradeRow = {
    account: Account;
    latest: GradedVersion | null;
    on_time: GradedVersion | null;
};
type GradedVersion = {
    submission: Submission;
    handed_in: number;
    late: boolean;
    grade: number | null;
    score: number | null;
    played: number;
    errors: number;
    tests: TestResult[];
    matches: MatchGrade[];
};
type TestResult = {
    played: number;
    score: number | null;
    passed: boolean | null;
};
type MatchGrade = {
    match: number;
    game: string;
    opponent: string | null;
    round: number;
    role: string;
    points: number | null;
    goal: number | null;
    errors: number;
};
type GradePage = {
    rows: GradeRow[];
    total: number;
    handed_in: number;
    waiting: number;
    failed: number;
    holdup: string | null;
};
type PracticeStatus = {
    waiting: PracticeSummary[];
    quota_seconds: number;
    seconds_left: number;
    held_up: boolean;
};
type PracticeSummary = {
    id: number;
    game: string;
    player: string;
    opponent: string;
    playing: boolean;
};
type LadderPage = {
    ladder: LadderSummary | null;
    rows: LadderRow[];
    total: number;
    own: LadderRow | null;
};
type LadderSummary = {
    terms: TermsSummary;
    matches_each: number;
    paused: boolean;
    matches: number;
    settled: boolean;
};
type LadderRow = {
    rank: number;
    name: string;
    account: number | null;
    submission: number | null;
    standing: Standing | null;
};
