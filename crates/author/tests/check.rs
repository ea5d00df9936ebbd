//! What the checker finds by reading, and what it keeps quiet about.

use std::time::Duration;

use anygame_author::check::{Report, Target, check, check_for};

const MORRIS: &str = include_str!("morris.hrf");
const SOUND: &str = "role(p) init(control(p)) legal(go) go :: done terminal :- done goal(p,100)\n";
const SOUND_KIF: &str =
    "(role p) (legal p go) (<= (next done) (does p go)) (<= terminal (true done)) (goal p 100)\n";

fn listed(report: Report) -> Vec<String> {
    report
        .findings
        .iter()
        .map(|found| format!("{} {}", found.diagnostic.line, found.diagnostic.code))
        .collect()
}

/// Each finding's line and code.
fn found(source: &str) -> Vec<String> {
    listed(check(source, None, None))
}

fn has(source: &str, code: &str) -> bool {
    found(source).iter().any(|finding| finding.ends_with(code))
}

#[test]
fn slips_in_a_sound_game_are_found_with_their_fixes() {
    assert_eq!(found(MORRIS), [""; 0]);
    for (right, wrong, finding, help) in [
        ("plus(N,H,T)", "evaluate(pluss(N,H),T)", "35 unknown-function", "`plus/2`"),
        ("plus(N,H,T)", "evaluate(plus(men(R),H,N),T)", "35 unknown-function", "a relation has no value"),
        ("other(black,white)", "other(blak,white)", "3 misspelt-symbol", "`black`"),
        ("init(control(white))", "init(control(whtie))", "13 misspelt-symbol", "`white`"),
        (" & ~hand(R,N)", "", "28 stale-fact", "`~hand(R,N)`"),
        (" & ~quiet(N) & quiet(M)", " & quiet(M)", "29 stale-fact", "`~quiet(N)`"),
        (" & ~quiet(N) & quiet(0)", " & quiet(0)", "30 stale-fact", "`~quiet(N)`"),
        ("~control(R) & ", "", "33 stale-fact", "`~control(R)`"),
    ] {
        let report = check(&MORRIS.replace(right, wrong), None, None);
        let helps: String =
            report.findings.iter().filter_map(|found| found.diagnostic.help.clone()).collect();
        assert_eq!(listed(report), [finding], "{right} to {wrong}");
        assert!(helps.contains(help), "{helps}");
    }
}

#[test]
fn an_unknown_function_is_found_wherever_it_is_evaluated_but_data_is_not() {
    for (rules, is_fault) in [
        ("f(X) := tims(X,2)", true),
        ("f(X) := times(X,2) terminal :- evaluate(f(1,2),4)", true),
        ("terminal :- evaluate(if(done,flor(1),0),1)", true),
        ("terminal :- map(dubble,[1],[2])", true),
        ("terminal :- evaluate(less(1,2),true)", true),
        ("f(X) := times(X,2) terminal :- map(f,[1],[2]) & evaluate(f(f(1)),4)", false),
        ("terminal :- evaluate(if(role(p),countofall(R,role(R)),length([a])),1)", false),
        ("at(sq(1,2)) terminal :- evaluate(sq(1,plus(1,1)),S) & at(S)", false),
    ] {
        assert_eq!(has(&format!("{SOUND}{rules}"), "unknown-function"), is_fault, "{rules}");
    }
}

#[test]
fn a_symbol_is_compared_only_with_those_that_it_could_stand_for() {
    let board = "init(cell(1,blank)) go :: cell(X,blank) ==> ~cell(X,blank)\n";
    for (rules, is_fault) in [
        ("terminal :- ~cell(_,blnak)", true),
        ("terminal :- cell(_,C) & distinct(C,blanc)", true),
        ("terminal :- cell(_,C) & member(C,[full,blanc])", true),
        ("terminal :- cell(1,plank) goal(p,0) :- cell(1,plank)", true),
        ("init(mood(calm)) terminal :- mood(clam)", true),
        ("init(cell(2,plank))", false),
        ("init(mood(bland))", false),
        ("init(cell(2,blank2))", false),
    ] {
        assert_eq!(has(&format!("{SOUND}{board}{rules}"), "misspelt-symbol"), is_fault, "{rules}");
    }
    assert!(has("(role black) (legal black go) (goal blak 100)", "misspelt-symbol"));
}

#[test]
fn an_old_value_may_go_elsewhere_in_the_move_or_be_meant_to_stay() {
    let counter = "init(n(0)) go :: n(X) & plus(X,1,Y) ==> n(Y)\n";
    for (rules, is_fault) in [
        ("", true),
        ("legal(rest) rest :: n(X) ==> ~n(X)", true),
        ("go :: n(X) ==> ~n(X)", false),
        ("go :: wipe wipe :: n(X) ==> ~n(X)", false),
        ("terminal :- countofall(X,n(X),5)", false),
    ] {
        assert_eq!(has(&format!("{SOUND}{counter}{rules}"), "stale-fact"), is_fault, "{rules}");
    }
    let turns = "init(side(a)) go :: side(a) ==> ~side(a) & side(b) go :: side(b) ==> side(a)";
    assert!(has(&format!("{SOUND}{turns}"), "stale-fact"));
    let counter = "(init (n 0)) (succ 0 1) (<= (next (n ?y)) (true (n ?x)) (succ ?x ?y))";
    assert!(!has(&format!("{SOUND_KIF}{counter}"), "stale-fact"));
    assert!(has(&format!("{SOUND_KIF}{counter} (<= (next (n ?z)) (true (n ?z)))"), "stale-fact"));
}

#[test]
fn a_comment_silences_a_warning_on_its_line_or_everywhere() {
    for (rules, expected) in [
        ("a(1)\nb(1)\n% check: allow unused", &[][..]),
        ("a(1) % check: allow unused (for the stylesheet)\nb(1)", &["3 unused"]),
        ("a(1)\rb(1) %% check: allow duplicate, unused", &["2 unused"]),
        ("a(\"\n% check: allow unused\n\")", &["2 unused"]),
        ("a(1) % check: allow unsued", &["2 unused", "2 bad-silence"]),
        ("% check: allowed moves come first", &[]),
        ("% check: allow unbound-effect\ngo :: control(_)", &["3 unbound-effect"]),
    ] {
        assert_eq!(found(&format!("{SOUND}{rules}")), expected, "{rules}");
    }
    let report = check(&format!(";; check: allow unused\n{SOUND_KIF}(a 1)"), None, None);
    assert!(report.findings.is_empty() && report.silenced == ["unused"]);
}

#[test]
fn a_comment_silences_a_warning_from_play_too() {
    let source = format!("{SOUND}role(q) goal(q,0) % check: allow idle-role");
    let report = check(&source, Some(Duration::from_secs(60)), None);
    assert!(report.findings.is_empty() && report.silenced == ["idle-role"]);
}

#[test]
fn warnings_about_gamemaster_alone_come_only_on_request() {
    for (rules, code) in [
        ("terminal :- ~control(p) & done()", "empty-brackets"),
        ("go :: ~control(_)", "unbound-effect"),
        ("go :: again again :: go", "gamemaster-cycle"),
        ("at(1) terminal :- at(2)", "builtin-name"),
    ] {
        let source = format!("{SOUND}{rules}");
        assert!(!has(&source, code), "{rules}");
        assert!(listed(check_for(Target::Gamemaster, &source, None, None)).contains(&format!("2 {code}")));
    }
    assert!(has(&format!("{SOUND}go :: ~cell(_,Who)"), "unbound-effect"));
}

#[test]
fn a_check_that_leaves_endings_unread_is_a_sample() {
    let numbers: String = (0..150).map(|number| format!("n({number}) ")).collect();
    let rules = "role(p) init(control(p)) legal(go(X,Y)) :- n(X) & n(Y) terminal :- go(_,_) goal(p,100)";
    let report = check(&format!("{numbers}{rules}"), Some(Duration::from_secs(60)), None);
    assert!(!report.extent.unwrap().complete);
}
