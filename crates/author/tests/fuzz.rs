//! Mutates texts at random, and feeds them to the parsers and the checker, which must not crash.
//!
//! A seeded run is quick. `ANYGAME_FUZZ_SECONDS=600` goes on for that long with each kind of text.

use std::time::{Duration, Instant};

use anygame_author::check::check;
use anygame_engine::random::{Random, below};
use anygame_rules::text::decode;
use anygame_rules::{Dialect, Rules, page, parse_terms};
use rand_core::SeedableRng;

const QUICK_CASES: u64 = 1500;
const EPILOG: &str = include_str!("../../../games/tictactoe/rules.hrf");
const KIF: &str = include_str!("../../../tests/games/pawns.kif");
const TOKENS: &str = "( ) [ ] , ! ~ & | :- :: := ==> % ; \" ' . _ X ?x () <= (not (or (true (does (distinct not( and( or( rule( handler( transition( \
    countofall( evaluate( if( goal( succ(1,2) -1 é \u{feff} “ （ ``` // /* \\ { } < > <script> </script> <textarea> <!-- &amp; &#x Rulesheet Stylesheet Ownership role( \n \r";

fn mutate(text: &str, random: &mut Random) -> String {
    let (mut bytes, tokens) = (text.as_bytes().to_vec(), TOKENS.split(' ').collect::<Vec<_>>());
    for _ in 0..1 << below(random, 4) {
        let start = below(random, bytes.len() + 1);
        let end = (start + below(random, 1 << 6) / (1 + below(random, 8))).min(bytes.len());
        let token = tokens[below(random, tokens.len())];
        let (range, new) = match below(random, 12) {
            0..3 => (start..end, Vec::new()),
            3..6 => (start..start, token.into()),
            6 => (start..start, token.repeat(below(random, 2000)).into()),
            7 => (start..end, vec![below(random, 256) as u8]),
            8 => (start..end, token.into()),
            _ => {
                let place = below(random, bytes.len() + 1);
                (place..place, bytes[start..end].to_vec())
            }
        };
        bytes.splice(range, new);
    }
    decode(&bytes)
}

fn fuzz(seeds: &[&str], try_out: fn(&str)) {
    let seconds = std::env::var("ANYGAME_FUZZ_SECONDS")
        .ok()
        .map(|seconds| Duration::from_secs(seconds.parse().unwrap()));
    let began = Instant::now();
    let cases =
        (0..).take_while(|&case| seconds.map_or(case < QUICK_CASES, |seconds| began.elapsed() < seconds));
    let run = |case: &u64| {
        let text = mutate(seeds[*case as usize % seeds.len()], &mut Random::seed_from_u64(*case));
        assert!(std::panic::catch_unwind(|| try_out(&text)).is_ok(), "case {case}:\n{text}");
    };
    println!("{} cases", cases.inspect(run).count());
}

fn read_and_check(text: &str) {
    for dialect in [Dialect::Epilog, Dialect::Kif] {
        let _ = parse_terms(text, dialect);
    }
    if let Ok(rules) = Rules::parse(text) {
        let again = Rules::parse_as(&rules.to_string(), rules.dialect());
        // Printing spells operators out, which may take a term past the limit on nesting.
        assert!(again.map_or_else(
            |error| error.code == "too-deep",
            |again| again.statements().len() == rules.statements().len()
        ));
    }
    for finding in check(text, None, None).findings {
        assert!(finding.diagnostic.line <= 1 + text.matches(['\n', '\r']).count());
    }
}

#[test]
fn epilog_survives() {
    fuzz(&[EPILOG, include_str!("../../../tests/games/trio.hrf")], read_and_check);
}

#[test]
fn kif_survives() {
    fuzz(&[KIF, include_str!("../../../tests/games/wager.kif")], read_and_check);
}

#[test]
fn pages_survive() {
    let script = "// a note\nfunction renderstate(state) { //f('a');\n return \"b\" }\n";
    let text = format!(
        "Gamemaster game\nDescription\nWords.\nRulesheet\n{EPILOG}\nStylesheet\n{script}\nOwnership\n"
    );
    let html = format!(
        "<html><script src='a'>var game = 'a'; {script}</script><body onload=\"b\"><textarea id=library>{EPILOG}</textarea>"
    );
    fuzz(&[&text.replace('\n', " "), &text, &html], |text| drop(page::read(text)));
}
