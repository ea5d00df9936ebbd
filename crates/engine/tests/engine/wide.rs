//! Makes random games whose moves are chosen part by part, or whose rules go by the number of the step.

use anygame_engine::random::{Random, below};

use crate::boards::pick;

/// A goal that nearly every fact of the board changes.
const SCORE: &str =
    "worth(R,A,1) :- at(_,A,R)  worth(R,A,2) :- at(k1,A,R) & odd(A)  worth(R,A,3) :- at(k2,A,R) & ~odd(A)
    worth(R,A,4) :- role(R) & wall(A) & odd(A)
    goal(R,N) :- role(R) & countofall(w(A,W),worth(R,A,W),N)\n";

fn ring(places: usize, random: &mut Random) -> String {
    let mut sheet = format!(
        "role(p) role(q) other(p,q) other(q,p) init(control(p)) init(step(0)) kind(k1) kind(k2) kind(k3) kind(k4) kind(k5)
        go(_,_,_) :: turn  put(_) :: turn
        turn :: control(R) & other(R,O) ==> ~control(R) & control(O)
        turn :: step(N) & plus(N,1,M) ==> ~step(N) & step(M)
        free(A) :- place(A) & ~at(_,A,_) & ~wall(A)
        {SCORE}"
    );
    for place in 1..=places {
        sheet += &format!(
            "place({place}) {}\n",
            if place % 2 == 1 { format!("odd({place})") } else { String::new() }
        );
        if place <= 2 || below(random, 6) == 0 {
            let kind = pick(random, &["k1", "k2", "k3"]);
            sheet += &format!("init(at({kind},{place},{}))\n", ["p", "q"][place % 2]);
        }
    }
    for (place, step) in
        (0..places).flat_map(|place| [1, 2, 3, 5, 7, 8, 11, 12, 13, 16].map(|step| (place, step)))
    {
        sheet += &format!("edge({},{}) ", place + 1, (place + step) % places + 1);
    }
    sheet
}

/// Pieces of five kinds go round a ring, and may shoot or change their kind.
pub fn game_of_wide_moves(mut random: Random) -> String {
    let random = &mut random;
    let moves = [
        "legal(go(K,A,B)) :- control(R) & at(K,A,R) & edge(A,B) & ~at(_,B,R)
        legal(go(K,1,2)) :- kind(K) & control(R) & at(k1,1,R) & free(2)
        go(K,A,B) :: control(R) & at(J,A,R) ==> ~at(J,A,R) & at(K,B,R)
        go(_,_,B) :: control(R) & other(R,O) & at(J,B,O) ==> ~at(J,B,O)",
        // Two pieces may come to share a place, which the samples seldom show.
        "legal(go(K,A,B)) :- control(R) & at(K,A,R) & edge(A,B) & (free(B) | (step(0) & odd(A) & ~odd(B) & at(k3,B,R)))
        go(K,A,B) :: control(R) ==> ~at(K,A,R) & at(K,B,R)",
        "legal(go(A,B,C)) :- control(R) & at(_,A,R) & edge(A,B) & odd(B) & free(B) & aim(B,C) & (free(C) | same(C,A))
        aim(B,C) :- odd(B) & place(C) & distinct(B,C)
        go(A,B,C) :: control(R) & at(K,A,R) ==> ~at(K,A,R) & at(K,B,R) & wall(C)",
    ];
    let end = ["terminal :- step(9)", "terminal :- step(9) | ~legal(go(_,_,_))"];
    format!("{}\n{}\n{}", ring(18, random), pick(random, &moves), pick(random, &end))
}

/// Each step leaves a mark with its number, and marks spread and are wiped out by later moves.
pub fn game_of_steps(mut random: Random) -> String {
    let random = &mut random;
    let effects = [
        "put(A) :: step(N) & struck(A,M) & mark(M,B) ==> ~mark(M,B) & mark(N,B)",
        "put(A) :: struck(A,M) & place(B) ==> ~mark(M,B)",
        "put(A) :: step(N) & edge(A,B) & free(B) ==> mark(N,B)",
    ];
    let ends = ["", "terminal :- step(7) & owner(M,p) & mark(M,A) & odd(A) & mark(M,B) & edge(B,A)"];
    format!(
        "{}
        legal(put(A)) :- place(A) & ~(step(2) & mark(0,A)) & ~(step(3) & owner(M,_) & mark(M,B) & edge(B,A) & odd(A))
        put(A) :: control(R) & step(N) ==> mark(N,A) & owner(N,R)
        struck(A,M) :- control(R) & owner(M,R) & mark(M,B) & edge(B,A)
        worth(R,A,5) :- owner(M,R) & mark(M,A)
        worth(R,A,6) :- role(R) & mark(2,A)
        terminal :- step(8)
        {}
        {}",
        ring(18, random),
        pick(random, &effects),
        pick(random, &ends)
    )
}
