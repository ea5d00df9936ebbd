use anygame_referee::SeatKind::{Computer, Person};
use anygame_referee::transcript::{Transcript, Verdict};
use anygame_referee::{Ending, Event, Match, Next, SeatKind, Settings, TimeControl};

use crate::{ROSHAMBO, Script, TICTACTOE, seated, seconds};

fn a_minute(seats: &[SeatKind], increment: u64) -> Settings {
    Settings {
        time_control: TimeControl::Fischer { initial: seconds(60), increment: seconds(increment) },
        ..seated(seats)
    }
}

/// Both have made their free first move, at 1,000 s.
fn opened(seats: &[SeatKind], increment: u64) -> Script {
    let mut script = Script::new(TICTACTOE, a_minute(seats, increment));
    script.play("x", "mark(1,1)", 500);
    script.play("o", "mark(2,2)", 1000);
    script
}

#[test]
fn first_moves_are_free_and_later_ones_cost_their_time_less_the_increment() {
    let mut script = opened(&[Person, Person], 2);
    assert_eq!(script.time_left(1000), [61, 61]);
    let next = script.play("x", "mark(1,2)", 1010);
    assert_eq!(script.time_left(1015), [53, 56]);
    assert!(matches!(next, Next::Ask { wake_at: Some(time), .. } if time.as_secs() == 1071));
}

#[test]
fn whoever_runs_out_of_time_loses_with_none_left() {
    let mut script = opened(&[Person, Person], 0);
    assert!(matches!(script.apply(Event::Tick, 1059), Ok(Next::Ask { .. })));
    assert_eq!(script.apply(Event::Tick, 1060).unwrap(), Next::Over);
    for script in [&script, &script.stored_and_restored(2000)] {
        assert_eq!(script.time_left(3000), [0, 59]);
        assert_eq!(
            (script.verdict().ending, script.view().goals().to_vec()),
            (Ending::Timeout, vec![0.0, 100.0])
        );
    }
}

#[test]
fn a_move_that_comes_after_the_flag_is_void() {
    let mut script = opened(&[Person, Person], 0);
    assert_eq!(script.play("x", "mark(1,2)", 1061), Next::Over);
    assert_eq!(
        (script.moves(), script.verdict().reason.unwrap()),
        ("mark(1,1) mark(2,2)".into(), "x ran out of time".into())
    );
}

#[test]
fn every_ending_stops_the_clocks_as_they_stand() {
    for ending in [Ending::Resignation, Ending::Abort] {
        let mut script = opened(&[Person, Person], 0);
        let event = if ending == Ending::Abort { Event::Abort } else { Event::Resign(script.role("o")) };
        script.apply(event, 1020).unwrap();
        assert_eq!((script.verdict().ending, script.time_left(5000)), (ending, vec![39, 59]));
        assert_eq!(script.stored_and_restored(6000).time_left(7000), [39, 59]);
    }
}

#[test]
fn the_computer_never_loses_on_time() {
    let mut script = opened(&[Computer, Person], 0);
    assert!(matches!(script.apply(Event::Tick, 9000), Ok(Next::Ask { wake_at: None, .. })));
}

#[test]
fn of_two_who_move_at_once_the_first_flag_to_fall_loses_however_late_it_is_noticed() {
    let twice = ROSHAMBO.replace("(<= terminal (not (true fresh)))", "");
    let mut script = Script::new(&twice, a_minute(&[Person, Person], 0));
    for (role, at) in [("left", 0), ("right", 0), ("left", 10), ("right", 30)] {
        script.play(role, "rock", at);
    }
    script.apply(Event::Tick, 9000).unwrap();
    assert_eq!(
        (script.verdict().conceded_by.unwrap(), script.time_left(9000)),
        ("right".into(), vec![20, 0])
    );
}

#[test]
fn a_loss_on_time_in_the_first_releases_form_has_no_time_left_and_stands() {
    let script = opened(&[Person, Person], 0);
    let verdict = r#"{"goals":{"x":0,"o":100},"conceded_by":"x","reason":"x ran out of time"}"#;
    let verdict: Verdict = serde_json::from_str(verdict).unwrap();
    let transcript = Transcript { verdict: Some(verdict), ..Transcript::of(script.view()) };
    let game_match = Match::restore(&script.game, &transcript, script.settings.clone(), seconds(0)).unwrap();
    let mut script = Script { game_match, ..script };
    assert_eq!(script.time_left(0), [0, 59]);
    assert!(script.take_back("x", 0).is_err());
}
