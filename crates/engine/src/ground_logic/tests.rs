use anygame_rules::Rules;

use super::*;
use crate::encoding::Encoding;

/// Four corners in a ring. Light spreads from each to the next, if that is open.
const RING: &str = "role(a) init(control(a))
    after(n,e) after(e,s) after(s,w) after(w,n) corner(C) :- after(C,_)
    legal(open(C)) :- corner(C) & ~opened(C)
    legal(light(C)) :- corner(C) & ~lit(C)
    open(C) :: opened(C)
    light(C) :: lamp(C)
    lit(C) :- lamp(C)
    lit(C) :- after(B,C) & opened(C) & lit(B)
    terminal :- after(B,C) & lamp(B) & lamp(C) & opened(B)
    goal(a,N) :- countofall(C,lit(C),N)";

fn game(source: &str) -> Game {
    Game::new(&Rules::parse(source).unwrap()).unwrap()
}

/// The corners `nesw` go to `images`.
fn is_proved(source: &str, images: &str) -> bool {
    let game = game(source);
    let image = |text: &str| match "nesw"
        .chars()
        .zip(images.chars())
        .find(|(own, _)| text.ends_with(&format!("({own})")))
    {
        Some((own, image)) => text.replace(&format!("({own})"), &format!("({image})")),
        None => text.to_owned(),
    };
    let (facts, mut machine) = (game.possible_facts().unwrap(), game.machine());
    let moves: Vec<_> =
        Encoding::new(&game).player_moves().map(|each| (each, machine.move_text(each))).collect();
    let of_move = |action| {
        let text = image(&moves.iter().find(|(each, _)| *each == action)?.1);
        Some(moves.iter().find(|(_, each)| *each == text)?.0)
    };
    let of_fact = |fact: usize| facts.iter().position(|each| *each == image(&facts[fact]));
    game.ground_logic().unwrap().proves_symmetry(of_fact, of_move)
}

#[test]
fn rotations_are_proved_through_a_recursion_and_a_count_and_a_reflection_is_not() {
    assert_eq!(
        ["eswn", "swne", "wnes", "nwse", "nnsw"].map(|images| is_proved(RING, images)),
        [true, true, true, false, false]
    );
}

#[test]
fn one_lopsided_rule_of_any_kind_spoils_the_proof() {
    for rule in [
        "legal(light(n)) :- opened(s)",
        "open(n) :: lamp(s)",
        "lit(n) :- lit(s) & opened(e) & opened(w) & ~opened(n)",
        "terminal :- opened(n) & opened(e)",
    ] {
        assert!(!is_proved(&format!("{RING}\n{rule}"), "eswn"), "{rule}");
    }
    assert!(!is_proved(
        &RING.replace("countofall(C,lit(C),N)", "countofall(C,lit(C) & distinct(C,n),N)"),
        "eswn"
    ));
}

#[test]
fn the_endings_conjunctions_are_the_lines_and_not_the_full_board() {
    let game = game(include_str!("../../../../games/connectfour/rules.hrf"));
    let conjunctions = game.ground_logic().unwrap().ending_conjunctions(6);
    assert_eq!((conjunctions.len(), conjunctions.iter().all(|facts| facts.len() == 4)), (2 * 69, true));
}

#[test]
fn a_goal_test_fails_a_partial_state_only_once_no_completion_can_pass() {
    let game =
        game(&RING.replace("goal(a,N) :- countofall(C,lit(C),N)", "goal(a,100) :- lamp(n) & ~lamp(e)"));
    let (test, variables) = game.ground_logic().unwrap().goal_test(game.roles().next().unwrap()).unwrap();
    let facts = game.possible_facts().unwrap();
    let variable = |name: &str| variables.iter().position(|&fact| facts[fact] == name).unwrap();
    let mut values = vec![None; variables.len()];
    values[variable("lamp(e)")] = Some(false);
    for test in [test.given(&values), test] {
        let mut assignments = Assignments::default();
        assignments.reset(&values);
        assignments.set(0, variable("lamp(n)"), false);
        assignments.set(1, variable("lamp(s)"), false);
        assignments.set(2, variable("lamp(w)"), false);
        assert_eq!(test.may_pass(&mut assignments).take(4).collect::<Vec<_>>(), [false, true, false, true]);
    }
}
