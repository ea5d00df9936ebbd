use anygame_referee::SeatKind::{Computer, Person};
use anygame_referee::transcript::Amendment;
use anygame_referee::{Ending, Event, MatchError, Settings, TimeControl};

use crate::{ROSHAMBO, Script, TICTACTOE, seated, seconds};

/// After the first, each role has one move, which a person makes by hand.
const CORRIDOR: &str = "role(a) role(b) other(a,b) other(b,a) init(at(0)) init(control(a))
    legal(crawl(N)) :- at(N)
    legal(leap) :- at(0)
    crawl(N) :: plus(N,1,M) & control(R) & other(R,Q) ==> ~at(N) & at(M) & ~control(R) & control(Q)
    terminal :- at(9)";

#[test]
fn ones_own_last_move_goes_with_its_reply_even_if_it_was_the_only_one() {
    let mut script = Script::new(CORRIDOR, seated(&[Person, Computer]));
    (0..6).for_each(|step| _ = script.play(["a", "b"][step % 2], &format!("crawl({step})"), 1));
    let mut restored = script.stored_and_restored(1);
    for script in [&mut script, &mut restored] {
        script.take_back("a", 2).unwrap();
        assert_eq!(script.moves(), "crawl(0) crawl(1) crawl(2) crawl(3)");
    }
}

#[test]
fn moves_that_played_themselves_go_too() {
    let pawns = include_str!("../../../../tests/games/pawns.kif");
    let mut script = Script::new(pawns, seated(&[Person, Computer]));
    script.play("white", "(push a 1 a 2)", 1);
    script.play("black", "push(c,3,c,2)", 2);
    assert_eq!(script.moves(), "push(a,1,a,2) noop noop push(c,3,c,2)");
    let mut restored = script.stored_and_restored(2);
    for script in [&mut script, &mut restored] {
        script.take_back("white", 3).unwrap();
        assert_eq!(script.moves(), "");
        assert!(matches!(script.take_back("white", 4), Err(MatchError::NothingToTakeBack)));
    }
}

#[test]
fn a_move_that_still_waits_for_the_others_can_be_taken_back() {
    let mut script = Script::new(ROSHAMBO, seated(&[Person, Person]));
    script.play("left", "rock", 1);
    script.take_back("left", 2).unwrap();
    script.play("left", "paper", 3);
    assert_eq!(script.moves(), "paper");
}

#[test]
fn a_resignation_a_loss_on_time_and_an_abort_stand() {
    for ending in [Ending::Resignation, Ending::Timeout, Ending::Abort] {
        let time_control = TimeControl::Fischer { initial: seconds(60), increment: seconds(0) };
        let mut script = Script::new(TICTACTOE, Settings { time_control, ..seated(&[Person, Computer]) });
        script.play("x", "mark(1,1)", 0);
        script.play("o", "mark(2,2)", 0);
        match ending {
            Ending::Resignation => script.apply(Event::Resign(script.role("x")), 1),
            Ending::Abort => script.apply(Event::Abort, 1),
            // The take-back itself comes too late.
            _ => script.take_back("x", 61),
        }
        .unwrap();
        for mut script in [script.stored_and_restored(0), script] {
            assert!(matches!(script.take_back("x", 62), Err(MatchError::ResultStands(_))));
            assert!(matches!(script.apply(Event::Resign(script.role("o")), 62), Err(MatchError::Over)));
            assert_eq!((script.verdict().ending, script.view().step()), (ending, 2));
        }
    }
}

#[test]
fn an_ending_by_the_rules_can_be_taken_back_and_the_store_is_told_what_to_drop() {
    let mut script = Script::new(TICTACTOE, seated(&[Person, Person]));
    for (step, cell) in ["1,1", "2,1", "1,2", "2,2", "1,3"].into_iter().enumerate() {
        script.play(["x", "o"][step % 2], &format!("mark({cell})"), 1);
    }
    assert_eq!(script.verdict().ending, Ending::Rules);
    let saved = script.view().log().len();
    script.take_back("x", 2).unwrap();
    script.play("x", "mark(3,3)", 3);
    script.take_back("o", 4).unwrap();
    script.play("o", "mark(1,3)", 5);
    let Amendment { taken_back_from, rest } = Amendment::since(script.view(), saved);
    assert_eq!((taken_back_from, rest.verdict), (Some(3), None));
    assert_eq!(
        rest.moves.iter().map(|note| (note.step, &*note.action)).collect::<Vec<_>>(),
        [(3, "mark(1,3)")]
    );
}

#[test]
fn it_can_be_forbidden() {
    let mut script =
        Script::new(TICTACTOE, Settings { allows_take_back: false, ..seated(&[Person, Person]) });
    script.play("x", "mark(1,1)", 1);
    assert!(matches!(script.take_back("x", 2), Err(MatchError::TakeBackForbidden)));
}
