//! `anygame check`: each kind of fault, and no others.

use serde_json::Value;

use crate::shared::{rulesheets, shared};
use crate::{Scratch, json, run, test_game};

const SOUND: &str = "role(p) init(control(p)) legal(go) go :: done terminal :- done goal(p,100)\n";
const SOUND_KIF: &str =
    "(role p) (legal p go) (<= (next done) (does p go)) (<= terminal (true done)) (goal p 100)\n";

fn check(game: &str, seconds: &str) -> Vec<Value> {
    check_with(&[game, "--seconds", seconds, "--gamemaster"])
}

/// The findings, after checking that the exit status fits them.
fn check_with(args: &[&str]) -> Vec<Value> {
    let ran = run(&[&["check", "--json"], args].concat());
    let findings =
        serde_json::from_str::<Value>(&ran.out).unwrap()["diagnostics"].as_array().unwrap().clone();
    assert_eq!(ran.status, i32::from(findings.iter().any(|finding| finding["severity"] == "error")));
    findings
}

#[test]
fn the_template_and_sound_games_are_clean() {
    let scratch = Scratch::new();
    json(&["new", &scratch.path("fresh")]);
    for game in [
        scratch.path("fresh"),
        scratch.file("a", SOUND),
        scratch.file("b", SOUND_KIF),
        test_game("pawns.kif"),
    ] {
        assert_eq!(check(&game, "1"), [] as [Value; 0], "{game}");
    }
}

#[test]
fn each_fault_of_the_text_is_named_at_its_line() {
    let scratch = Scratch::new();
    let table = |rows: &[(u8, u8)]| rows.iter().map(|(a, b)| format!("succ({a},{b}) ")).collect::<String>();
    let counting: Vec<_> = (1..20).map(|n| (n, n + 1)).collect();
    let (gap, fork) =
        (table(&[&counting[..11], &counting[12..]].concat()), table(&[&counting[..], &[(19, 21)]].concat()));
    for (sound, fault, code, words) in [
        (SOUND, "terminal :- done &(R) ~q(R) & r", "variable-condition", "`R`"),
        (SOUND, "a & b", "stray-statement", "no effect"),
        (SOUND, "terminal :- done(1)", "wrong-arity", "did you mean `done/0`"),
        (SOUND, "init(open) terminal :- ~opne", "undefined", "did you mean `open/0`"),
        (SOUND, "next(done) :- done", "gdl-leftover", "operation"),
        (SOUND, &gap, "table-gap", "succ(12,13)"),
        (SOUND, &fork, "table-fork", "19 has two successors"),
        (SOUND, "terminal :- done", "duplicate", "line 1"),
        (SOUND, "terminal :- done & control(p)", "redundant", "line 1"),
        (SOUND, "goal(Role,100) :- done", "unbound-head", "role(Role)"),
        (SOUND, "terminal :- ~control(R) & role(R)", "early-negation", "bind `R`"),
        (SOUND, "goal(p,0) :- ~goal(p,100)", "not-stratified", "own negation"),
        (SOUND, "control(p)", "fixed-control", "init(control(p))"),
        (SOUND, "terminal :- role(Player) & control(Playr)", "single-use", "only once"),
        (SOUND, "up(1)", "unused", "`up/1`"),
        (SOUND, "terminal :- done, done", "expected-term", "`&`"),
        (SOUND, "terminal :- role(p） ", "stray-character", "U+FF09"),
        (SOUND, "terminal :- done.", "glued-word", "full stop"),
        (SOUND, "go :: role(X) ==> at(X+1)", "glued-word", "plus"),
        (SOUND, "terminal :- ~control(p) & done()", "empty-brackets", "Gamemaster"),
        (SOUND, "plus(1,1,5)", "builtin-name", "built in"),
        (SOUND, "done :- control(q)", "stored-and-defined", "`done`"),
        (SOUND, "legal(noop)", "no-operation", "`noop`"),
        (SOUND, "go :: ~control(_)", "unbound-effect", "bind it"),
        (SOUND, "terminal :- distinct(X,p) & role(X)", "unbound-input", "`X`"),
        (SOUND, "r(a,b) r(X,Z) :- r(X,Y) & r(Y,Z)", "gamemaster-cycle", "calls itself"),
        (SOUND, "e(a,b) e(b,a) r(X,Z) :- e(X,Y) & r(Y,Z)", "gamemaster-cycle", "circle"),
        (SOUND, "go :: again again :: go", "gamemaster-cycle", "expands to itself"),
        (SOUND, "base(done) base(control(p)) base(lost)", "unreachable-fact", "`lost`"),
        (SOUND_KIF, "(<= (legal ?r stay) (true done))", "unsafe-rule", "`?r`"),
        (SOUND_KIF, "(<= terminal (true dnoe))", "undefined", "`done/0`"),
        (SOUND_KIF, "(<= terminal done)", "undefined", "(true …)"),
        (SOUND_KIF, "(<= (next done) (does p og))", "undefined", "never a legal move"),
        (SOUND_KIF, "(<= terminal (does p go))", "bad-dependency", "`does`"),
        (SOUND_KIF, "(init “a”)", "stray-character", "U+201C"),
    ] {
        let findings = check(&scratch.file("game", format!("{sound}{fault}")), "60");
        let line = if code == "stored-and-defined" { 1 } else { 2 };
        let is_it = |finding: &Value| {
            finding["code"] == code
                && finding["line"] == line
                && format!("{} {}", finding["message"], finding["help"]).contains(words)
        };
        assert!(findings.iter().any(is_it), "{fault}: {findings:#?}");
    }
}

#[test]
fn warnings_are_silenced_by_a_comment_and_those_about_gamemaster_need_the_flag() {
    let scratch = Scratch::new();
    let rules = format!("% check: allow unused, missing-image\n{SOUND}up(1) go :: ~control(_)");
    scratch.file("game/rules.hrf", rules);
    scratch.file("game/style.js", "const image = '../library/game/none.png';");
    let game = scratch.path("game");
    assert_eq!(check_with(&[&game]), [] as [Value; 0]);
    let text = run(&["check", &game]).out;
    assert!(text.contains("silence these warnings: unused") && text.contains("0 warnings"), "{text}");
    let findings = check_with(&[&game, "--gamemaster"]);
    assert_eq!(findings.iter().map(|finding| &finding["code"]).collect::<Vec<_>>(), ["unbound-effect"]);
}

#[test]
fn all_faults_come_in_one_run() {
    let scratch = Scratch::new();
    let findings = check(
        &scratch.file("game", format!("{SOUND}a(1\nterminal :- opne\nb :- X = 1\nterminal :- a(1)\n")),
        "60",
    );
    let found: Vec<_> = findings
        .iter()
        .map(|finding| (finding["line"].as_u64().unwrap(), finding["code"].as_str().unwrap()))
        .collect();
    assert_eq!(found, [(2, "unclosed-bracket"), (3, "undefined"), (4, "stray-character")]);
}

#[test]
fn a_fault_of_play_comes_with_moves_that_lead_to_it() {
    let scratch = Scratch::new();
    let two_steps =
        "role(p) init(control(p)) legal(a) :- ~half legal(b) :- half & ~done a :: half b :: done\n";
    for (rest, code, moves) in [
        ("terminal :- done & ~half goal(p,100)", "dead-end", "a b"),
        ("terminal :- done goal(p,100) :- ~done", "missing-goal", "a b"),
        ("terminal :- done goal(p,0) goal(p,100) :- done", "double-goal", "a b"),
        ("terminal :- done goal(p,101)", "bad-goal", "a b"),
        ("terminal :- done goal(p,1) legal(c) :- half c :: ~half", "endless-play", "a c"),
        ("terminal :- done goal(p,1) base(control(p)) base(done)", "undeclared-fact", "a"),
        ("terminal :- done goal(p,1) action(a)", "undeclared-move", "a"),
    ] {
        let game = scratch.file("game", format!("{two_steps}{rest}"));
        let findings = check(&game, "60");
        let finding = findings
            .iter()
            .find(|finding| finding["code"] == code)
            .unwrap_or_else(|| panic!("{rest}: {findings:#?}"));
        assert_eq!((&finding["moves"], &finding["basis"]), (&moves.split(' ').collect(), &"proved".into()));
        json(&["show", &game, "--moves", moves]);
    }
    let idle = check(&scratch.file("game", format!("{SOUND}role(q) goal(q,0)")), "60");
    assert_eq!((&idle[0]["code"], &idle[0]["basis"]), (&"idle-role".into(), &"proved".into()));
}

#[test]
#[ignore = "needs ../shared"]
fn the_faults_of_published_games_are_found() {
    let expected = "parallelbuttonsandlights:variable-condition bestbuttonsandlights:wrong-arity,endless-play leafymcfallface:wrong-arity \
        battleofnumbers:undefined kono:undefined capturetheflag:gdl-leftover,idle-role,endless-play leafymcfairface:table-gap,unreachable-fact \
        parallelhunter:table-fork buttonsandlights:duplicate cryptarithmetic:missing-goal sukoshi:missing-goal queens:undeclared-fact \
        switches:undeclared-fact ttcc4:undeclared-move albuquerque:unbound-head reversum:unbound-head,single-use minorities:early-negation \
        rainbow:not-stratified majorities:not-stratified threepuzzle:fixed-control donttouch:unused badtictactoe:redundant";
    for (game, codes) in expected.split_whitespace().filter_map(|entry| entry.split_once(':')) {
        let findings = check(&shared(&format!("games/epilog/{game}.hrf")), "2.5");
        assert!(
            codes.split(',').all(|code| findings.iter().any(|finding| finding["code"] == code)),
            "{game}: {findings:#?}"
        );
    }
    for game in rulesheets("games/kif-invalid") {
        assert!(
            check(game.to_str().unwrap(), "5").iter().any(|finding| finding["severity"] == "error"),
            "{game:?}"
        );
    }
}

#[test]
#[ignore = "needs ../shared"]
fn guesses_at_slips_leave_published_games_alone() {
    for game in ["epilog", "kif", "hard", "chance"].iter().flat_map(|set| rulesheets(&format!("games/{set}")))
    {
        let source = anygame_rules::text::decode(&std::fs::read(&game).unwrap());
        for finding in anygame::check(&source, std::time::Duration::ZERO).findings {
            let is_guess =
                ["unknown-function", "misspelt-symbol", "stale-fact"].contains(&finding.diagnostic.code);
            assert!(!is_guess, "{game:?}: {finding:?}");
        }
    }
}
