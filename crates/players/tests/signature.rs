//! Pins the node counts and moves of seeded searches with fixed work. A refactor leaves
//! `signature.txt` as it is. After a change of strategy, `ANYGAME_BLESS=1` writes it anew.

use std::fmt::Write;
use std::time::{Duration, Instant};

use anygame_engine::{CircuitOptions, Game, Kernel};
use anygame_players::PlayerSpec;
use anygame_rules::Rules;

const STEPS: usize = 6;
const SEARCHES: [(&str, &[&str]); 11] = [
    (
        "games/breakthrough/rules.hrf",
        &["best:playouts=500", "mcts:playouts=500,model=../../models/breakthrough.3cb5b04763467b66.model"],
    ),
    ("games/tictactoe/rules.hrf", &["mcts:playouts=300,engine=interpreter", "alphabeta:playouts=3000"]),
    (
        "games/connectfour/rules.hrf",
        &["mcts:playouts=30000", "alphabeta:playouts=20000", "uct:playouts=200", "best:playouts=3000"],
    ),
    ("games/skirmish/rules.hrf", &["mcts:playouts=3000", "alphabeta:playouts=4000"]),
    ("games/wuzifei/rules.hrf", &["best:playouts=3000", "best:level=easy", "best:level=hard"]),
    ("games/leafymcfairface/rules.hrf", &["best:playouts=10000", "mcts:playouts=10000,threads=2"]),
    ("tests/games/lock.hrf", &["best:playouts=300", "best:playouts=100000"]),
    ("tests/games/trio.hrf", &["best:playouts=2000", "alphabeta:playouts=100"]),
    ("tests/games/pawns.kif", &["best:playouts=2000", "alphabeta:playouts=100"]),
    ("tests/games/roshambo.kif", &["best:playouts=2000", "alphabeta:playouts=100", "uct:playouts=50"]),
    ("tests/games/wager.kif", &["best:playouts=2000", "alphabeta:playouts=100"]),
];

/// The first steps of a match with this player in every seat, each move with its search's nodes.
fn opening(game: &Game, spec: &str) -> String {
    let deadline = Instant::now() + Duration::from_secs(100_000);
    let mut players = Vec::new();
    for role in game.roles() {
        let mut player = spec.parse::<PlayerSpec>().unwrap().build();
        player.start(game, role, 1 + role.index() as u64, deadline).unwrap();
        players.push(player);
    }
    let mut machine = game.machine();
    let mut state = game.initial_state();
    let mut line = String::new();
    for _ in 0..STEPS {
        let mut moves = Vec::new();
        for (role, player) in game.roles().zip(&mut players) {
            let legal = machine.legal_moves(&state, role).unwrap();
            if legal.len() > 1 && !game.is_chance(role) {
                let action = player.choose(&state, &legal, deadline).unwrap();
                write!(line, " {}/{}", machine.move_text(action), player.nodes_searched()).unwrap();
                moves.push(action);
            } else {
                moves.extend(legal.first());
            }
        }
        let Some(next) = machine.play(&state, &moves).unwrap() else { break };
        state = next;
    }
    line
}

fn signature(kernel: Kernel) -> String {
    let mut text = String::new();
    for (path, specs) in SEARCHES {
        let source = std::fs::read_to_string(format!("{}/../../{path}", env!("CARGO_MANIFEST_DIR"))).unwrap();
        let options = CircuitOptions { kernel, ..CircuitOptions::default() };

        let game = Game::interpreted(&Rules::parse(&source).unwrap()).unwrap().compiled(&options).unwrap();
        for spec in specs {
            writeln!(text, "{path} {spec}{}", opening(&game, spec)).unwrap();
        }
    }
    text
}

#[test]
fn seeded_searches_visit_the_same_nodes_on_every_kernel() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/signature.txt");
    if std::env::var_os("ANYGAME_BLESS").is_some() {
        std::fs::write(path, signature(Kernel::best())).unwrap();
    }
    let pinned = std::fs::read_to_string(path).unwrap();
    for kernel in Kernel::available() {
        let found = signature(kernel);
        for (found, pinned) in found.lines().zip(pinned.lines()) {
            assert_eq!(found, pinned, "on the {kernel} kernel");
        }
        assert_eq!(found.lines().count(), pinned.lines().count());
    }
}
