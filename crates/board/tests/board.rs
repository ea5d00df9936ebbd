//! Board files: what they draw, how they name moves, and their faults.

use std::time::Duration;

use anygame_board::{Board, Picture, Sample, Scene, Unnamed, check, guess};
use anygame_engine::Game;
use anygame_rules::{Dialect, Rules};

const WALK: &str = "role(p) init(control(p)) init(piece(1)) size(3)
    legal(step(N)) :- piece(Old) & plus(Old,1,N)  step(N) :: piece(Old) ==> ~piece(Old) & piece(N)
    terminal :- piece(4)  goal(p,100)";

fn game(rules: &str) -> Game {
    Game::interpreted(&Rules::parse(rules).unwrap()).unwrap()
}

fn texts(words: &str) -> Vec<String> {
    words.split_whitespace().map(str::to_owned).collect()
}

fn draw(board: &str, state: &str, legal: &str) -> Picture {
    let (state, legal) = (texts(state), texts(legal));
    let board = Board::new(board, game(WALK).rules()).unwrap();
    board.draw(Scene { state: &state, legal: &legal, last: &legal[..legal.len().min(1)] }).unwrap()
}

/// The labels of the spaces of each way to make a move.
fn routes(picture: &Picture, action: &str) -> Vec<String> {
    let routes = &picture.moves.iter().find(|each| each.action == action).unwrap().routes;
    let labels = |route: &Vec<usize>| {
        route.iter().map(|&place| &*picture.spaces[place].label).collect::<Vec<_>>().join(" ")
    };
    routes.iter().map(labels).collect()
}

#[test]
fn a_board_reads_the_rules_and_a_fact_that_is_called_like_one_of_its_statements() {
    let board = r#"grid(checkered,lettered(span(1,N)),span(2,1)) :- size(N)
        omit(at(3,2))  piece(at(X,1),king,white) :- piece(X)  pieces(at(1,2),disc,red,3)
        space(hand,hand,1,3)  piece(hand,card(10,hearts),red)  piece(hand,card(9),red)  counter(p,"steps",X) :- piece(X)
        message(["Go to ",at(3,1)])  click(step(X),[at(X,any)])"#;
    let picture = draw(board, "piece(1)", "step(2)");
    let expected = "2 3R  .\n1  K  .  .\n   a  b  c\nhand: [10♥] [9]\nR red disc\np: steps 1\nGo to c1\n";
    assert_eq!(picture.text(), expected);
    assert_eq!(routes(&picture, "step(2)"), ["b2", "b1"]);
    assert_eq!(serde_json::to_value(&picture.spaces[2]).unwrap()["shape"], "dark");
}

#[test]
fn a_wall_is_a_bar_in_the_text() {
    let walls = "track([a,b],square,0,0,right) space(v,slot,0.5,0,0.2,1) space(h,slot,0.5,0.5,2,0.2)
        piece(Wall,block,brown) :- member(Wall,[v,h])";
    assert_eq!(draw(walls, "", "").text(), " . | .\n-------\n");
}

#[test]
fn the_last_move_marks_its_clicks_unless_the_board_says_otherwise() {
    let board = "track(span(1,4),pit,0,0,right) click(step(N),[1,N])";
    assert_eq!(draw(board, "", "step(3)").last, [0, 2]);
    assert_eq!(draw(&format!("{board} last(step(_),4)"), "", "step(3)").last, [3]);
}

#[test]
fn a_move_gets_the_first_notation_that_is_its_alone_and_is_found_leniently() {
    let board = r#"notation(go(_,T),["N",T])  notation(go(F,T),["N",F,T])  notation(pawn(T),["b",T])  notation(bishop(T),["B",T])
        notation(jump(F,T),[F,"–",T])  notation(twin(_),"same")  suffix("+") :- piece(2)"#;
    let board = Board::new(board, game(WALK).rules()).unwrap();
    let legal =
        texts("go(b,d2) go(f,d2) go(f,e5) pawn(c3) bishop(c3) jump(1,12) jump(11,2) twin(1) twin(2) pass");
    let names = board.names(&[], &legal);
    assert_eq!(names.all(), texts("Nbd2 Nfd2 Ne5 bc3 Bc3 1–12 11–2 twin(1) twin(2) pass"));
    for (typed, place) in
        [("Ne5+", 2), ("nfe5", 2), ("bc3", 3), ("Bc3", 4), ("1-12", 5), (" 11 - 2", usize::MAX), ("PASS", 9)]
    {
        assert_eq!(names.find(typed).unwrap_or(usize::MAX), place, "{typed}");
    }
    assert!(matches!(names.find("Nd2"), Err(Unnamed::Ambiguous(both)) if both == ["Nbd2", "Nfd2"]));
    assert!(matches!(names.find(""), Err(Unnamed::Unknown)));
    assert_eq!(board.name("go(b,d2)", Vec::new, || legal.clone(), || texts("piece(2)")), "Nbd2+");
}

#[test]
fn a_move_without_a_notation_is_put_into_plain_words() {
    for (term, name) in [
        ("move(e,2,e,4)", "e2–e4"),
        ("move(e2,e4)", "e2–e4"),
        ("move(piece(white,pawn,2),cell(b,6))", "white pawn 2 b6"),
        ("jump(1,2,3,4)", "jump 1,2–3,4"),
        ("mark(1,3)", "mark 1,3"),
        ("mark(1,2,3)", "mark 1 2 3"),
        ("drop(4)", "drop 4"),
        ("play([ace,king])", "play ace king"),
        ("end_turn", "end turn"),
    ] {
        assert_eq!(Board::plain(Dialect::Epilog).names(&[], &texts(term)).all(), [name]);
    }
}

#[test]
fn each_fault_has_its_place_even_if_it_comes_late_in_a_match() {
    for (line, column, words) in [
        ("piece(at(1,1),dsk,red)", 15, "`dsk` is no look"),
        ("piece(at(1,1),disc,mauve)", 20, "is no colour"),
        ("piece(at(1,1),die(7),red)", 15, "0 to 6 pips"),
        ("piece(at(X,1),disc,red) :- piece(X)", 7, "there is no space `at(4,1)`"),
        ("piece(at(1,1),disc)", 1, "`piece(Space,Look,Colour)`"),
        ("peice(at(1,1),disc,red)", 1, "nothing uses `peice`"),
        ("size(4)", 1, "the rules define `size` already"),
        ("click(step(_),at(1,1))", 15, "is no list"),
        ("space(at(1,1),pit,0,0)", 7, "two spaces"),
        ("space(a,pit,x,0)", 13, "is no number"),
        ("grid(squares,span(1,99),span(1,99),big,0,0)", 19, "2500 spaces"),
        ("pieces(at(1,1),seed,red,99999)", 1, "10000 pieces"),
        ("sign(a,0,0", 5, ""),
        ("tint(at(1,1),red) :: a", 1, "no operations"),
    ] {
        let error =
            check(&format!("grid(squares,span(1,3),[1])\n{line}"), &game(WALK), Duration::from_secs(600))
                .unwrap_err();
        assert!(
            (error.line, error.column) == (2, column) && error.message.contains(words),
            "{line}: {error}"
        );
    }
}

fn guessed(rules: &str, state: &str, legal: &str) -> Picture {
    let game = game(rules);
    let text = guess(&game, &Sample::of(&game));
    check(&text, &game, Duration::from_millis(100)).unwrap();
    let (state, legal) = (texts(state), texts(legal));
    Board::new(&text, game.rules()).unwrap().draw(Scene { state: &state, legal: &legal, last: &[] }).unwrap()
}

#[test]
fn the_guess_takes_a_dominos_cells_in_either_order() {
    let rules = "role(red) init(control(red)) n(1) n(2) n(3) n(4) init(cell(R,C,blank)) :- n(R) & n(C)
        legal(lay(R,C,S,C)) :- cell(R,C,blank) & plus(R,1,S) & cell(S,C,blank)
        lay(R,C,S,D) :: ~cell(R,C,blank) & cell(R,C,red) & ~cell(S,D,blank) & cell(S,D,red)  terminal :- ~legal(_)";
    let picture = guessed(rules, "cell(1,1,blank) cell(4,2,red) cell(4,3,7) control(red)", "lay(1,3,2,3)");
    assert_eq!(routes(&picture, "lay(1,3,2,3)"), ["3,1 3,2", "3,2 3,1"]);
    assert!(
        picture.text().contains("4  .  R  7  .") && picture.facts == ["control(red)"],
        "{}",
        picture.text()
    );
}

#[test]
fn the_guess_keeps_two_boards_apart_and_drops_pieces_to_the_bottom() {
    let rules = "role(red) init(control(red)) n(1) n(2) n(3) n(4)  legal(drop(X,B)) :- n(X) & member(B,[1,2]) & ~cell(X,4,B,red)
        drop(X,B) :: countofall(Y,cell(X,Y,B,red),N) & plus(N,1,Top) ==> cell(X,Top,B,red)  terminal :- ~legal(_)";
    let picture = guessed(rules, "cell(3,1,2,red)", "drop(3,2)");
    assert_eq!(routes(&picture, "drop(3,2)"), ["3,4", "3,3", "3,2", "3,1"]);
    let filled = picture.spaces.iter().find(|space| !space.pieces.is_empty()).unwrap();
    assert_eq!((filled.grid.as_deref(), filled.y, picture.spaces.len()), (Some("2"), 3.0, 32));
}

#[test]
fn the_guess_reads_squares_and_names_that_spell_their_coordinates_and_else_lists_the_facts() {
    let squares = "role(p) init(control(p)) s(a1) s(a2) s(b1) s(b2) s(c1) s(c2)
        legal(put(S)) :- s(S) & ~on(S,x)  put(S) :: on(S,x)  terminal :- ~legal(_)";
    let picture = guessed(squares, "on(c2,x)", "put(b1)");
    assert_eq!(
        (&*picture.text(), routes(&picture, "put(b1)")),
        ("2  .  .  X\n1  .  .  .\n   a  b  c\n", texts("b1"))
    );
    let cells = ["1_1", "1_2", "2_1", "2_2"]
        .map(|at| format!("legal(mark_{at}) :- ~cell_{at}_x  mark_{at} :: cell_{at}_x "));
    let picture = guessed(
        &format!("role(p) init(control(p)) terminal :- ~legal(_) {}", cells.concat()),
        "cell_1_2_x",
        "mark_2_1",
    );
    assert_eq!(
        (&*picture.text(), routes(&picture, "mark_2_1")),
        ("1  .  X\n2  .  .\n   1  2\n", texts("1,2"))
    );
    assert_eq!(guessed(WALK, "piece(2)", "").facts, ["piece(2)"]);
}
