//! What a player does outside its own moves: in the start clock, and on the opponent's time.

use std::time::{Duration, Instant};

use anygame_engine::Game;
use anygame_players::PlayerSpec;
use anygame_rules::Rules;

fn connect_four() -> Game {
    Game::new(&Rules::parse(include_str!("../../../games/connectfour/rules.hrf")).unwrap()).unwrap()
}

/// The nodes of the first role's searches in a match against the first legal move, with a pause for the opponent.
fn nodes(spec: &str, pause: Duration, steps: usize) -> Vec<usize> {
    let game = connect_four();
    let role = game.roles().next().unwrap();
    let deadline = Instant::now() + Duration::from_secs(100_000);
    let mut player = spec.parse::<PlayerSpec>().unwrap().build();
    player.start(&game, role, 1, deadline).unwrap();
    let mut machine = game.machine();
    let mut state = game.initial_state();
    let mut counts = Vec::new();
    for _ in 0..steps {
        let legal = machine.legal_moves(&state, role).unwrap();
        let action = player.choose(&state, &legal, deadline).unwrap();
        counts.push(player.nodes_searched());
        state = machine.play(&state, &[action]).unwrap().expect("the move is legal");
        std::thread::sleep(pause);
        let reply = machine.turn(&state).unwrap().seat(0).1[0];
        state = machine.advance(&state, &[reply]).unwrap();
    }
    player.finish(false);
    counts
}

#[test]
fn a_pondering_player_has_searched_more_when_its_turn_comes() {
    // With no time for a move, each search is one small round. The graph's other nodes come from the pause.
    let grown = |ponder: &str, pause: u64| {
        let spec = format!("mcts:threads=1,time=0.000001,ponder={ponder}");
        nodes(&spec, Duration::from_millis(pause), 2)[1] > 100
    };
    assert!(!grown("off", 20));
    assert!([20, 200, 2000, 20_000].into_iter().any(|pause| grown("on", pause)));
}

#[test]
fn fixed_work_is_the_same_with_pondering_on() {
    let with =
        |ponder: &str| nodes(&format!("best:playouts=3000,ponder={ponder}"), Duration::from_millis(10), 3);
    assert_eq!(with("on"), with("off"));
}

#[test]
fn threads_that_share_a_table_and_ponder_give_legal_moves() {
    assert_eq!(nodes("best:threads=3,time=0.02,ponder=on", Duration::from_millis(5), 3).len(), 3);
}
