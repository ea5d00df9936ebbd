use anygame_referee::SeatKind::Person;
use anygame_referee::{Ending, Event, MatchError, Next, Outcome, Viewer, trace};

use crate::{ROSHAMBO, Script, TICTACTOE, seated};

#[test]
fn a_simultaneous_move_is_seen_only_by_its_seat_until_all_are_in() {
    let mut script = Script::new(ROSHAMBO, seated(&[Person, Person]));
    let [left, right] = ["left", "right"].map(|name| script.role(name));
    assert_eq!(script.play("right", "ROCK", 1), Next::Ask { roles: [left][..].into(), wake_at: None });
    let mut script = script.stored_and_restored(1);
    for (viewer, seen) in [(Viewer::Seat(right), "rock"), (Viewer::Seat(left), ""), (Viewer::Spectator, "")] {
        let view = script.game_match.view(viewer).open().unwrap();
        assert_eq!(script.moves_seen_by(viewer), seen);
        assert!(view.log().is_empty() && !trace::write(view, 0).unwrap().contains("\"move\""));
    }
    assert!(matches!(script.try_play("right", "paper", 2), Err(MatchError::AlreadyMoved)));
    assert_eq!(script.play("left", "paper", 3), Next::Over);
    assert_eq!(script.moves_seen_by(Viewer::Spectator), "paper rock");
}

#[test]
fn a_pending_move_stays_hidden_after_a_resignation() {
    let mut script = Script::new(ROSHAMBO, seated(&[Person, Person]));
    script.play("left", "rock", 1);
    script.apply(Event::Resign(script.role("right")), 2).unwrap();
    assert_eq!(
        (script.moves_seen_by(Viewer::Spectator), script.view().goals().to_vec()),
        (String::new(), vec![100.0, 0.0])
    );
}

#[test]
fn a_refused_event_leaves_no_mark() {
    let mut script = Script::new(TICTACTOE, seated(&[Person, Person]));
    let [x, o] = ["x", "o"].map(|name| script.role(name));
    let centre = script.view().read_move(x, "mark( 2, 2 )").unwrap();
    script.apply(Event::Move(x, centre), 1).unwrap();
    for event in
        [Event::Move(x, centre), Event::Move(o, centre), Event::Asked(o), Event::Ready(o), Event::TakeBack(o)]
    {
        assert!(script.apply(event, 2).is_err());
    }
    assert_eq!(script.view().log().len(), 1);
}

#[test]
fn the_highest_goal_wins_and_a_share_of_it_draws() {
    use Outcome::{Draw, Loss, Win};
    let outcomes = |goals: &[f64]| (0..goals.len()).map(|seat| Outcome::of(goals, seat)).collect::<Vec<_>>();
    assert_eq!(outcomes(&[10.0, 9.0]), [Win, Loss]);
    assert_eq!(outcomes(&[50.0, 0.0, 50.0]), [Draw, Loss, Draw]);
    assert_eq!([outcomes(&[100.0]), outcomes(&[99.0])], [[Win], [Loss]]);
}

#[test]
fn a_step_to_a_position_whose_goals_go_wrong_ends_the_match_where_it_can_be_shown() {
    let rules = "role(p) init(control(p)) legal(go(a)) go(X) :: went goal(p,V) :- went";
    let mut script = Script::new(rules, seated(&[Person]));
    assert_eq!(script.play("p", "go(a)", 1), Next::Over);
    for script in [script.stored_and_restored(0), script] {
        assert_eq!((script.verdict().ending, script.view().step()), (Ending::Failure, 0));
        assert_eq!(trace::write(script.view(), 0).unwrap().lines().count(), 1);
    }
}
