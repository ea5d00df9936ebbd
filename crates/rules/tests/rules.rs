use anygame_rules::{Diagnostic, Dialect, Rules, Statement, infix, parse_terms};

fn error(source: &str) -> Diagnostic {
    Rules::parse(source).unwrap_err()
}

fn printed(source: &str) -> String {
    Rules::parse(source).unwrap().to_string()
}

#[test]
fn operators_bind_as_documented() {
    assert_eq!(printed("r:-~a&b|c"), "r :- (~a & b | c)\n");
    assert_eq!(printed("m::a&b==>c==>~d&e"), "m :: a & b ==> c ==> ~d & e\n");
    assert_eq!(printed("p(a!b!nil,H!T,(a!b)!c) f(X):=g(X)"), "p([a,b],H!T,(a!b)!c)\nf(X) := g(X)\n");
}

#[test]
fn statements_end_where_no_operator_follows() {
    assert_eq!(printed("p (a). q :- p\n(b) r . s"), "p(a)\nq :- p(b)\nr\ns\n");
    let rules = Rules::parse("g :- p &(R) ~q(R) & ~r(R)").unwrap();
    assert!(matches!(rules.statements(), [Statement::Rule { .. }, Statement::Inert(_)]));
}

#[test]
fn empty_brackets_mean_the_bare_name_only_in_epilog() {
    assert_eq!(printed("t :- ~alive()"), "t :- ~alive\n");
    assert_eq!(printed("(<= t (not (alive)))"), "(<= t (not (alive)))\n");
}

#[test]
fn errors_give_place_and_cause() {
    for (source, code, line, column, cause) in [
        ("p(a)\nq(a,b\nr(c)", "unclosed-bracket", 2, 2, "line 3, column 1, but found `r`"),
        ("p(a)\r\nq :- a, b", "expected-term", 2, 7, "join conditions with `&`"),
        ("p(a)\rq :- X = a", "stray-character", 2, 8, "same(X,Y)"),
        ("\u{feff}p(_X)", "stray-character", 1, 3, "capital letter"),
        ("p(“a”)", "stray-character", 1, 3, "U+201C"),
        ("p(\"a)", "unclosed-string", 1, 3, "closing"),
        ("p :- q &", "expected-term", 1, 9, "the end of the text"),
        ("p(a))", "expected-term", 1, 5, "closes nothing"),
        ("Cell(1)", "variable-functor", 1, 1, "`Cell`"),
        ("p ~q :- r", "bad-head", 1, 3, "head"),
        ("(role a)\n(init (p)", "unclosed-bracket", 2, 1, "not closed"),
        ("(role a))", "stray-character", 1, 9, "closes nothing"),
        ("(<= p (q a)\n(<= r s))", "nested-rule", 2, 1, "missing"),
        ("(?x a)", "expected-name", 1, 2, "name"),
        ("(<= (true p) q)", "bad-head", 1, 5, "`true`"),
    ] {
        let found = error(source);
        assert_eq!((found.code, found.line, found.column), (code, line, column), "{source}");
        assert!(found.to_string().contains(cause), "{found}");
    }
}

#[test]
fn deep_nesting_is_refused() {
    for unit in ["f(", "~", "[", "a!", "a==>", "(f "] {
        assert_eq!(error(&unit.repeat(100_000)).code, "too-deep", "{unit}");
    }
    assert_eq!(error(&format!("p([{}a])", "a,".repeat(100_000))).code, "too-deep");
    assert!(parse_terms(&format!("[{}a]", "a,".repeat(100_000)), Dialect::Kif).is_err());
    assert!(Rules::parse(&format!("p :- {}a", "a & ".repeat(100_000))).is_ok());
}

#[test]
fn kif_ignores_case_and_allows_odd_symbols() {
    assert_eq!(printed("; é\r\n(<= (Succ ?N ?n++) (++ ?N ?n++))"), "(<= (succ ?n ?n++) (++ ?n ?n++))\n");
    for text in ["(Add ++ (f <)) noop", "add(++, f(<)) noop"] {
        let terms = parse_terms(text, Dialect::Kif).unwrap();
        let texts: Vec<_> = terms.iter().map(|term| infix(term, Dialect::Kif)).collect();
        assert_eq!(texts, ["add(++,f(<))", "noop"]);
    }
}

/// Token soup finds the corners of the grammar: whatever parses must print and parse back.
#[test]
fn whatever_parses_prints_back() {
    let tokens = [
        "a", "b", "f(", "X", "_", "(", ")", ")", "[", "]", ",", "!", "~", "&", "|", "==>", ":-", "::", ":=",
        "-1.5",
    ];
    let mut seed = 1_u64;
    let mut below = |bound: usize| {
        seed = seed.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (seed >> 33) as usize % bound
    };
    let mut parsed = 0;
    for _ in 0..100_000 {
        let source = (0..=below(9)).map(|_| tokens[below(tokens.len())]).collect::<Vec<_>>().join(" ");
        for dialect in [Dialect::Epilog, Dialect::Kif] {
            let Ok(rules) = Rules::parse_as(&source, dialect) else { continue };
            let again = Rules::parse_as(&rules.to_string(), dialect).unwrap();
            assert_eq!(rules.statements(), again.statements(), "{source}");
            parsed += 1;
        }
    }
    assert!(parsed > 1000);
}
