//! What queries and operations mean.

use anygame_engine::{answer_query, apply_move};
use anygame_rules::{Rules, parse_terms};

fn ask(source: &str, state: &str, query: &str) -> String {
    let rules = Rules::parse(source).unwrap();
    let terms = |text| parse_terms(text, rules.dialect()).unwrap();
    answer_query(&rules, &terms(query)[0], &terms(state)).unwrap().join(" ")
}

fn apply(source: &str, state: &str, action: &str) -> String {
    let rules = Rules::parse(source).unwrap();
    let terms = |text| parse_terms(text, rules.dialect()).unwrap();
    apply_move(&rules, &terms(action), &terms(state)).unwrap().join(" ")
}

#[test]
fn built_ins_give_their_results() {
    for (query, answers) in [
        ("plus(4,5,6,N)", "plus(4,5,6,15)"),
        ("quotient(9,2,N)", "quotient(9,2,4.5)"),
        ("remainder(-9,4,N)", "remainder(-9,4,-1)"),
        ("plus(0.1,0.2,N)", "plus(0.1,0.2,0.30000000000000004)"),
        ("times(-1.5,2,N)", "times(-1.5,2,-3)"),
        ("round(-2.5,N)", "round(-2.5,-2)"),
        ("bitlsh(1,70,N)", "bitlsh(1,70,1180591620717411303424)"),
        ("sort([9,10,9],L)", "sort([9,10,9],[10,9,9])"),
        ("member(X,[b,a,b])", "member(a,[b,a,b]) member(b,[b,a,b])"),
        ("evaluate(f(times(2,plus(1,2))),V)", "evaluate(f(times(2,plus(1,2))),f(6))"),
        ("symless(10,9)", "symless(10,9)"),
    ] {
        assert_eq!(ask("", "", query), answers);
    }
}

#[test]
fn built_ins_fail_on_what_is_not_a_number_or_is_unbound() {
    for query in
        ["plus(blank,1,N)", "plus(3a,1,N)", "minus(a,1,N)", "quotient(1,0,N)", "plus(X,1,2)", "distinct(X,a)"]
    {
        assert_eq!(ask("", "", query), "", "{query}");
    }
}

#[test]
fn a_name_that_heads_a_statement_is_not_read_from_the_state() {
    assert_eq!(ask("lamp(a,b)", "lamp(c) door(c)", "lamp(X)"), "");
    assert_eq!(ask("lamp(a,b)", "lamp(c) door(c)", "door(X)"), "door(c)");
}

#[test]
fn an_unbound_variable_under_negation_means_no_value() {
    let rules = "pet(cat) pet(dog) early(X) :- ~fed(X) & pet(X)  late(X) :- pet(X) & ~fed(X)";
    assert_eq!(ask(rules, "fed(cat)", "early(X)"), "");
    assert_eq!(ask(rules, "fed(cat)", "early(dog)"), "early(dog)");
    assert_eq!(ask(rules, "fed(cat)", "late(X)"), "late(dog)");
}

#[test]
fn aggregates_count_distinct_instances_in_order_of_proof() {
    let rules = "owns(z,1) owns(a,2) owns(z,3)
        n(N) :- countofall(P,owns(P,_),N)  l(L) :- setofall(P,owns(P,_),L)  none(N) :- countofall(P,owns(P,9),N)";
    assert_eq!(
        ["n(X)", "l(X)", "none(X)"].map(|query| ask(rules, "", query)),
        ["n(2)", "l([z,a])", "none(0)"]
    );
}

#[test]
fn functions_recurse_and_choose() {
    let rules = "fact(N) := if(leq(N,1),1,times(N,fact(minus(N,1))))  six(V) :- evaluate(fact(6),V)";
    assert_eq!(ask(rules, "", "six(V)"), "six(720)");
}

#[test]
fn recursion_gives_the_least_fixed_point() {
    let rules = "way(X,Z) :- way(X,Y) & way(Y,Z)  way(X,Y) :- road(X,Y)  idle :- idle";
    assert_eq!(ask(rules, "road(a,b) road(b,a) road(c,a)", "way(a,X)"), "way(a,a) way(a,b)");
    assert_eq!(ask(rules, "", "idle"), "");
}

#[test]
fn operations_read_the_old_state_and_addition_wins() {
    assert_eq!(apply("flip :: on ==> ~on & off  flip :: off ==> ~off & on", "on", "flip"), "off");
    assert_eq!(apply("keep :: lit & ~lit", "lit", "keep"), "lit");
}

#[test]
fn operations_nest_and_an_atom_without_one_is_stored() {
    let rules = "ring(1) :: bell & ring(2) & echo  echo :: ring(1) & quiet ==> never";
    assert_eq!(apply(rules, "", "ring(1)"), "bell ring(2)");
    assert_eq!(apply("sweep :: ~dust(_)", "dust(1) dust(2) rug", "sweep"), "rug");
}

#[test]
fn kif_takes_literals_in_any_order_and_any_case() {
    let rules = "(role p) (Thing a) (thing b) (thing c)
        (<= (free ?x) (not (true (held ?x))) (or (distinct ?x c) (true open)) (THING ?x))";
    assert_eq!(ask(rules, "held(a)", "(free ?x)"), "free(b)");
    assert_eq!(ask(rules, "held(a) open", "(free ?x)"), "free(b) free(c)");
}
