use anygame_referee::{
    Ending, Event, FaultKind, MoveSource, Next, Penalty, PlayerFault, SeatKind, Settings, TimeControl, Timing,
};

use crate::{ROSHAMBO, Script, seated, seconds};

/// Both have prepared: `left`, which is local, too slowly, and `right`, which is remote, in time.
fn refereed(penalty: Penalty) -> Script {
    let seats = [Timing::Strict, Timing::Remote { shortest: seconds(1) }].map(SeatKind::Refereed);
    let time_control = TimeControl::PerMove { start: seconds(10), play: seconds(5) };
    let mut script = Script::new(ROSHAMBO, Settings { time_control, penalty, ..seated(&seats) });
    for (name, asked, ready) in [("left", 0, 11), ("right", 11, 21)] {
        assert!(matches!(script.game_match.next(), Next::Prepare(roles) if roles[0] == script.role(name)));
        script.apply(Event::Asked(script.role(name)), asked).unwrap();
        script.apply(Event::Ready(script.role(name)), ready).unwrap();
    }
    script
}

fn faults(script: &Script) -> Vec<(Option<usize>, usize, FaultKind)> {
    script.view().faults().map(|record| (record.step, record.role.index(), record.fault.kind)).collect()
}

#[test]
fn each_clock_starts_when_its_player_is_asked_and_a_late_move_is_replaced() {
    let mut script = refereed(Penalty::Random);
    assert_eq!(script.view().time_limit(script.role("right")).as_millis(), 5500);
    script.apply(Event::Asked(script.role("left")), 30).unwrap();
    script.play("left", "rock", 36);
    script.apply(Event::Asked(script.role("right")), 36).unwrap();
    assert_eq!(script.play("right", "rock", 41), Next::Over);
    assert_eq!(faults(&script), [(None, 0, FaultKind::Late), (Some(0), 0, FaultKind::Late)]);
    let moves: Vec<_> = script.view().moves().map(|record| (record.source, record.time.as_secs())).collect();
    assert_eq!(moves, [(MoveSource::Substituted, 6), (MoveSource::Chosen, 5)]);
}

#[test]
fn an_error_in_a_move_forfeits_once_all_have_answered_and_one_at_the_start_does_not() {
    let mut script = refereed(Penalty::Forfeit);
    let fault = PlayerFault::new(FaultKind::Crashed, "oh");
    assert!(matches!(script.apply(Event::Fault(script.role("right"), fault), 30), Ok(Next::Ask { .. })));
    assert_eq!(script.play("left", "rock", 30), Next::Over);
    for script in [script.stored_and_restored(0), script] {
        assert_eq!(
            (script.verdict().ending, script.view().goals().to_vec()),
            (Ending::Forfeit, vec![100.0, 0.0])
        );
        assert_eq!(faults(&script), [(None, 0, FaultKind::Late), (Some(0), 1, FaultKind::Crashed)]);
    }
}

#[test]
fn a_remote_player_gets_the_time_that_it_is_told() {
    let seats = [Timing::Strict, Timing::Remote { shortest: seconds(1) }].map(SeatKind::Refereed);
    let tenth = seconds(1) / 10;
    let script = Script::new(
        ROSHAMBO,
        Settings { time_control: TimeControl::PerMove { start: tenth, play: tenth }, ..seated(&seats) },
    );
    assert_eq!(
        ["left", "right"].map(|name| script.view().time_limit(script.role(name)).as_millis()),
        [100, 1100]
    );
}
