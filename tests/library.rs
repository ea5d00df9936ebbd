//! The library, as a program that depends on it sees it.

use std::panic::{AssertUnwindSafe, RefUnwindSafe, UnwindSafe, catch_unwind};
use std::time::{Duration, Instant};

use anygame::{
    BuiltInPlayer, FaultKind, Game, Machine, Match, MatchError, Move, Observation, Player, PlayerError, Role,
    Rules, State,
};

const TICTACTOE: &str = include_str!("../games/tictactoe/rules.hrf");
const CLOCK: Duration = Duration::from_secs(600);

fn load(source: &str) -> Game {
    Game::new(&Rules::parse(source).unwrap()).unwrap()
}

fn first_role(game: &Game) -> Role {
    game.roles().next().unwrap()
}

fn last_move(game: &Game) -> Move {
    game.machine().legal_moves(&game.initial_state(), first_role(game)).unwrap().pop().unwrap()
}

fn connect_four() -> Game {
    load(include_str!("../games/connectfour/rules.hrf"))
}

#[test]
fn a_state_or_move_of_another_game_is_an_error_or_a_documented_panic() {
    let (game, other) = (load(TICTACTOE), connect_four());
    let mut machine = game.machine();
    let role = first_role(&game);
    for state in [other.initial_state(), State::default()] {
        let errors = [
            machine.is_over(&state).err(),
            machine.goals(&state).err(),
            machine.legal_moves(&state, role).err(),
            machine.play(&state, &[last_move(&game)]).err(),
            machine.play(&game.initial_state(), &[last_move(&other)]).err(),
            machine.parse_move(&state, role, "mark(1,1)").err(),
            machine.save_state(&state).err(),
            machine.playouts(&state, 1, 0).err(),
            anygame::solve(&game, &state, CLOCK).err(),
        ];
        assert!(
            errors.iter().all(|error| error.as_ref().is_some_and(|error| error.code == "other-game")),
            "{errors:?}"
        );
        assert!(catch_unwind(AssertUnwindSafe(|| machine.facts(&state))).is_err());
    }
    assert!(catch_unwind(AssertUnwindSafe(|| machine.move_text(last_move(&other)))).is_err());
    assert!(matches!(Match::new(&game).unwrap().play(&[last_move(&other)]), Err(MatchError::Refused(_))));

    let mut player = BuiltInPlayer::new("mcts:playouts=1").unwrap();
    let deadline = Instant::now() + CLOCK;
    player.start(&game, role, 0, deadline).unwrap();
    assert!(player.choose(&other.initial_state(), &[last_move(&game); 2], deadline).is_err());
    assert!(player.choose(&game.initial_state(), &[], deadline).is_err());
}

struct Answers<F>(F);

impl<F: FnMut(&State) -> Result<Move, PlayerError> + Send> Player for Answers<F> {
    fn start(&mut self, _: &Game, _: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
        Ok(())
    }

    fn choose(&mut self, state: &State, _: &[Move], _: Instant) -> Result<Move, PlayerError> {
        self.0(state)
    }
}

#[test]
fn no_player_brings_the_referee_down_and_each_error_is_recorded() {
    let (game, other) = (load(TICTACTOE), connect_four());
    let foreign = last_move(&other);
    let mut foreign_machine = other.machine();
    let mut confused = Answers(move |_: &State| Ok(foreign));
    let mut panicking = Answers(move |state: &State| Err(foreign_machine.facts(state).concat().into()));
    let mut record = Match::new(&game).unwrap();
    record.run(&mut [&mut confused, &mut panicking], CLOCK, CLOCK, 1).unwrap();
    assert!(record.is_over());
    assert_eq!(record.faults().len(), record.steps().len());
    let found: Vec<_> = record.faults()[..2]
        .iter()
        .map(|fault| (fault.role.index(), fault.step, fault.kind, &*fault.detail))
        .collect();
    assert_eq!(
        found,
        [
            (0, Some(0), FaultKind::Illegal, "this move belongs to another game"),
            (1, Some(1), FaultKind::Crashed, "it panicked")
        ]
    );
}

#[test]
fn rules_that_go_wrong_leave_the_match_after_its_last_good_step() {
    let game = load(
        "role(p) init(control(p)) init(fresh) legal(go) n(X) :- n(s(X))
         go :: fresh ==> ~fresh
         go :: ~fresh & n(0) ==> done",
    );
    let mut record = Match::new(&game).unwrap();
    let mut player = BuiltInPlayer::new("random").unwrap();
    assert!(matches!(record.run(&mut [&mut player], CLOCK, CLOCK, 1), Err(MatchError::Rules(_))));
    assert!(matches!(record.play(&[last_move(&game)]), Err(MatchError::Rules(_))));
    assert_eq!((record.steps().len(), record.is_over()), (1, false));
}

#[test]
fn a_saved_state_comes_back_only_whole_and_for_its_own_rules() {
    let game = load(TICTACTOE);
    let mut machine = game.machine();
    let state = machine.play(&game.initial_state(), &[last_move(&game)]).unwrap().unwrap();
    let text = machine.save_state(&state).unwrap();
    let mut relaid = load(&format!("% Another comment.\n{}", TICTACTOE.replace(" & ", "&"))).machine();
    let restored = relaid.restore_state(&text).unwrap();
    assert_eq!(relaid.facts(&restored), machine.facts(&state));
    assert_eq!(connect_four().machine().restore_state(&text).unwrap_err().code, "other-game");
    assert_eq!(machine.restore_state(&text.replace("\"x\"", "\"o\"")).unwrap_err().code, "other-game");
    assert_eq!(machine.restore_state(&text[..20]).unwrap_err().code, "not-a-state");
}

#[test]
fn a_state_saved_in_format_1_is_read() {
    let game = load(
        "role(p) init(at(a,[1])) init(control(p)) legal(go) :- at(X,_) & ~done go :: done terminal :- done",
    );
    let text = r#"{"format":1,"checksum":"3717c50704a401b4","symbols":[["control",1],["p",0],["at",2],["a",0],["cons",2],["1",0],["nil",0]]}"#;
    assert_eq!(game.machine().save_state(&game.initial_state()).unwrap(), text);
    assert_eq!(game.machine().restore_state(text).unwrap(), game.initial_state());
}

#[test]
fn a_seed_fixes_playouts_and_a_wrong_player_is_named() {
    let game = connect_four();
    let playouts = |seed| game.machine().playouts(&game.initial_state(), 1000, seed).unwrap();
    assert!(playouts(1) == playouts(1) && playouts(1) != playouts(2));
    assert!((1000..1512).contains(&playouts(1).count) && (19.0..24.0).contains(&playouts(1).mean_length));
    assert!(BuiltInPlayer::new("best:threads=0").unwrap_err().to_string().contains("`threads` must be"));
}

// Programs may rely on these, so this file must not compile without them.
const fn has_auto_traits<T: Send + Sync + Unpin + UnwindSafe + RefUnwindSafe>(_: Option<&T>) {}
const _: () = has_auto_traits::<(Rules, Game, Machine, Match, MatchError, State, Move, Role)>(None);

/// Bets with the highest card, and notes all that it is told.
#[derive(Default)]
struct CardPlayer {
    seen: Vec<Observation>,
}

impl Player for CardPlayer {
    fn start(&mut self, _: &Game, _: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
        Ok(())
    }

    fn choose(&mut self, _: &State, _: &[Move], _: Instant) -> Result<Move, PlayerError> {
        Err("it was handed the state".into())
    }

    fn plays_hidden(&self) -> bool {
        true
    }

    fn perceive(&mut self, observation: &Observation) {
        self.seen.push(observation.clone());
    }

    fn choose_unseen(&mut self, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        Ok(legal[usize::from(self.seen[1].percepts() != ["holds(first,3)"])])
    }
}

/// All that the first release asked for.
struct OpenPlayer;

impl Player for OpenPlayer {
    fn start(&mut self, _: &Game, _: Role, _: u64, _: Instant) -> Result<(), PlayerError> {
        Ok(())
    }

    fn choose(&mut self, _: &State, legal: &[Move], _: Instant) -> Result<Move, PlayerError> {
        Ok(legal[0])
    }
}

#[test]
fn a_hidden_game_gives_a_player_observations_and_refuses_one_that_needs_the_state() {
    let game = Game::new(&Rules::parse(include_str!("games/kuhn.hrf")).unwrap()).unwrap();
    let (clock, first) = (Duration::from_secs(60), game.roles().next().unwrap());
    let (mut own, mut best) = (CardPlayer::default(), BuiltInPlayer::new("best").unwrap());
    let mut record = Match::new(&game).unwrap();
    let refusal = record.run(&mut [&mut own, &mut OpenPlayer], clock, clock, 1).unwrap_err().to_string();
    assert!(
        refusal.contains("second needs to see the whole state") && record.steps().is_empty(),
        "{refusal}"
    );

    record.run(&mut [&mut own, &mut best], clock, clock, 1).unwrap();
    assert!(
        record.faults().is_empty()
            && own.seen.len() == record.steps().len() + 1
            && own.seen.last().unwrap().is_over()
    );
    let deal = record.steps()[0][0].1;
    assert_eq!(
        game.machine().observation(&game.initial_state(), &[deal], first).unwrap().as_ref(),
        Some(&own.seen[1])
    );
    assert_eq!((own.seen[1].known_move(), own.seen[1].control()), (None, Some(first)));
    assert!((anygame::solve(&game, &game.initial_state(), clock).unwrap().goals[0] - 48.6111).abs() < 2e-4);
}

#[test]
fn epilogs_random_is_chance_unless_it_is_given_a_player() {
    let game = Game::new(&Rules::parse(include_str!("games/coin.hrf")).unwrap()).unwrap();
    let goal = |players: &mut [&mut dyn Player], seed| {
        let (mut record, clock) = (Match::new(&game).unwrap(), Duration::from_secs(60));
        record.run(players, clock, clock, seed).unwrap();
        record.goals()[0]
    };
    assert!((0..20).all(|seed| goal(&mut [&mut OpenPlayer, &mut OpenPlayer], seed) == 100.0));
    assert!((0..20).any(|seed| goal(&mut [&mut OpenPlayer], seed) == 0.0));
}
