//! Makes random games that are large enough for loops, binary numbers, symbolic choices and wide moves.

use anygame_engine::random::{Random, below};

pub fn pick<'a>(random: &mut Random, choices: &[&'a str]) -> &'a str {
    choices[below(random, choices.len())]
}

/// Two roles put stones on a graph of 18 places, move a king about it, and trade.
pub fn game(mut random: Random) -> String {
    let random = &mut random;
    let mut sheet = String::from(
        "role(p) role(q) other(p,q) other(q,p) init(control(p)) init(king(1)) init(step(0))
        init(cash(p,40)) init(cash(q,25)) init(price(7))
        turn :: control(R) & other(R,O) & step(N) & plus(N,1,M) ==> ~control(R) & control(O) & ~step(N) & step(M)
        terminal :- step(14)
        link(A,B) :- edge(A,B) | edge(B,A)
        free(A) :- place(A) & ~stone(A,_)
        side(1) side(2) side(3) side(16) end(9) end(10) end(18) few(1) few(2)
        legal(put(A)) :- free(A) & ~barred(A)
        put(A) :: control(R) ==> stone(A,R) & turn
        legal(walk(B)) :- king(A) & edge(A,B)
        walk(B) :: king(A) ==> ~king(A) & king(B) & turn
        legal(trade(A,B,C,D)) :- few(A) & few(B) & few(C) & side(D) & free(D) & can(A)
        trade(A,B,C,D) :: price(P) & evaluate(remainder(plus(P,times(A,B),D),19),Q) ==> ~price(P) & price(Q) & turn
        legal(pass)
        pass :: turn
        sees(K,A) :- link(K,A)
        sees(K,A) :- link(K,B) & free(B) & edge(B,A)
        goal(R,100) :- wins(R)\n",
    );
    for place in 1..=18 {
        sheet += &format!(
            "place({place}) edge({place},{}) edge({place},{})\n",
            place % 18 + 1,
            1 + below(random, 18)
        );
        if below(random, 2) == 0 {
            sheet += &format!("init(stone({place},{}))\n", pick(random, &["p", "q"]));
        }
    }
    let path = [
        "path(R,A,A) :- stone(A,R)  path(R,A,B) :- stone(A,R) & link(A,C) & path(R,C,B)",
        "path(R,A,A) :- stone(A,R)  path(R,A,B) :- path(R,A,C) & link(C,B) & stone(B,R)",
        "path(R,A,B) :- role(R) & edge(A,B) & ~stone(B,R)  path(R,A,B) :- path(R,A,C) & path(R,C,B)",
        "path(R,A,B) :- stone(A,R) & link(A,B)  path(R,A,B) :- via(R,A,C) & link(C,B)  via(R,A,C) :- path(R,A,C) & free(C)",
    ];
    let wins = [
        "wins(R) :- role(R) & side(A) & path(R,A,B) & end(B)",
        "wins(R) :- king(K) & path(R,K,_) & ~path(R,2,11)",
        "wins(R) :- other(R,O) & countofall(A,stone(A,R),N) & countofall(B,path(O,5,B),M) & less(M,N)",
    ];
    let barred = [
        "barred(A) :- king(K) & place(A) & ~sees(K,A) & ~free(7)",
        "barred(A) :- control(R) & path(R,A,4) & ~step(0)",
        "barred(A) :- end(A) & countofall(B,free(B),N) & price(P) & leq(N,P)",
    ];
    let effect = [
        "put(A) :: control(R) & other(R,O) & link(A,B) & path(O,B,C) & end(C) ==> ~stone(C,O)",
        "put(A) :: control(R) & countofall(B,path(R,A,B),N) & less(N,2) & price(P) ==> ~price(P) & price(N)",
        "walk(A) :: control(R) & ~path(R,A,9) ==> ~stone(A,R)",
    ];
    let can = [
        "can(A) :- few(A)",
        "can(A) :- few(A) & control(R) & cash(R,C) & price(P) & times(A,P,T) & leq(T,C)",
    ];
    let sum = [
        "minus(C,P,N)",
        "plus(C,P,A,N)",
        "evaluate(minus(plus(C,times(P,B)),11),N)",
        "evaluate(max(minus(C,P),P),N)",
        "evaluate(min(times(C,P),90),N)",
        "evaluate(if(less(C,times(P,3)),plus(C,P),minus(C,D)),N)",
        "evaluate(plus(floor(quotient(C,2)),times(P,-1)),N)",
        "countofall(X,free(X),F) & plus(C,F,N) & distinct(N,P)",
    ];
    let goal = [
        "goal(R,60) :- other(R,O) & cash(R,A) & cash(O,B) & less(B,A)",
        "goal(R,N) :- cash(R,C) & price(P) & evaluate(max(0,min(100,minus(C,P))),N)",
        "goal(R,30) :- other(R,O) & cash(R,A) & cash(O,B) & minus(A,B,15)",
    ];
    for choices in [&path[..], &wins, &barred, &effect, &can, &goal] {
        sheet += &format!("{}\n", pick(random, choices));
    }
    sheet += pick(random, &["", "terminal :- wins(p) & step(9)\n"]);
    sheet
        + &format!(
            "trade(A,B,_,D) :: control(R) & cash(R,C) & price(P) & {} ==> ~cash(R,C) & cash(R,N)",
            pick(random, &sum)
        )
}
