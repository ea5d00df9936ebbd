//! Odds and percepts mean the same on the interpreter, the word programs, the step programs and the lanes.

use anygame_engine::random::Random;
use anygame_engine::{CircuitOptions, Game, Kernel, Machine, Observation, Passage, Role, State};
use rand_core::SeedableRng;

use crate::playouts::scores;
use crate::{after, compiled, interpreted};

const HIDDEN: [&str; 5] = [
    include_str!("../../../../tests/games/kuhn.hrf"),
    include_str!("../../../../tests/games/liarsdice.hrf"),
    include_str!("../../../../tests/games/phantom.hrf"),
    include_str!("../../../../tests/games/doors.kif"),
    include_str!("../../../../tests/games/courier.kif"),
];

/// Two balls are drawn from an urn of three red and one blue. The odds follow what is left.
const URN: &str = "role(p) role(random) init(control(random)) init(left(red,3)) init(left(blue,1)) init(drawn(0))
    legal(draw(C)) :- left(C,_)
    odds(draw(C),N) :- left(C,N)
    draw(C) :: left(C,N) & minus(N,1,M) & drawn(K) & plus(K,1,L) ==> ~left(C,N) & left(C,M) & ~drawn(K) & drawn(L)
    terminal :- drawn(2)
    goal(p,100) :- left(red,1)";
const LOADED: &str = "(role p) (role random) (legal p a) (legal p b) (legal random win) (legal random lose) (legal random never)
    (odds win 999999) (odds lose 333333) (odds never 0) (odds a 7)
    (<= (next (was ?m)) (does random ?m)) (<= (next a) (does p a)) (<= terminal (true (was ?m)))
    (<= (goal p 100) (true (was win)) (true a)) (<= (goal p 1000000) (true (was never)))";

fn spelt(machine: &mut Machine, observation: &Observation) -> String {
    let percepts: Vec<_> =
        observation.percepts.iter().map(|&percept| machine.percept_text(percept)).collect();
    let action = observation.action.map(|action| machine.move_text(action));
    format!("{} / {}", action.unwrap_or_default(), percepts.join(" "))
}

/// Every role's observations and their keys along some random matches.
fn observed(game: &Game) -> Vec<(String, u64)> {
    let (mut machine, mut random, mut all) = (game.machine(), Random::seed_from_u64(1), Vec::new());
    for _ in 0..20 {
        let mut state = game.initial_state();
        while !machine.is_over(&state).unwrap() {
            let before = machine.turn(&state).unwrap();
            let pick = |(role, _): (Role, _)| {
                let legal = machine.legal_moves(&state, role).unwrap();
                legal[machine.draw(&state, role, &legal, &mut random).unwrap()]
            };
            let moves: Vec<_> = before.seats().map(pick).collect();
            let next = machine.advance(&state, &moves).unwrap();
            let turn = machine.turn(&next).unwrap();
            let passage =
                Passage { before: Some((&state, before.seat(0).0, &moves)), state: &next, turn: &turn };
            let (mut alone, mut in_batch) = (Vec::new(), Vec::new());
            machine.observation_keys(&[passage], &mut alone).unwrap();
            machine.observation_keys(&[passage; 70], &mut in_batch).unwrap();
            assert!(in_batch.chunks(alone.len()).all(|keys| keys == alone));
            for role in game.player_roles() {
                let observation = machine.observation(passage, Some(role)).unwrap();
                assert_eq!(machine.observation_key(&observation), alone[role.index()]);
                all.push((spelt(&mut machine, &observation), alone[role.index()]));
            }
            state = next;
        }
    }
    all
}

#[test]
fn percepts_and_their_keys_are_the_same_on_every_engine() {
    for source in HIDDEN {
        let expected = observed(&interpreted(source));
        assert!(expected.iter().any(|(text, _)| !text.ends_with("/ ")));
        for kernel in Kernel::available() {
            let game = interpreted(source)
                .compiled(&CircuitOptions { kernel, ..CircuitOptions::default() })
                .unwrap();
            assert!(!game.circuit_summary().unwrap().leaves_percepts);
            assert_eq!(observed(&game), expected, "{kernel}: {source}");
        }
    }
}

/// What each role, and then a spectator, learns from one step of an Epilog game.
fn learnt(machine: &mut Machine, state: &State, text: &str) -> (State, Vec<String>) {
    let before = machine.turn(state).unwrap();
    let (mover, legal) = before.seat(0);
    let moves = [*legal.iter().find(|&&action| machine.move_text(action) == text).unwrap()];
    let next = after(machine, state, &[text]);
    let turn = machine.turn(&next).unwrap();
    let viewers = machine.game().player_roles().into_iter().map(Some).chain([None]);
    let passage = Passage { before: Some((state, mover, &moves)), state: &next, turn: &turn };
    let observations: Vec<_> = viewers.map(|viewer| machine.observation(passage, viewer).unwrap()).collect();
    let texts = observations.iter().map(|observation| spelt(machine, observation)).collect();
    (next, texts)
}

#[test]
fn a_role_knows_its_own_card_and_all_hear_the_bets() {
    let game = compiled(HIDDEN[0]);
    let mut machine = game.machine();
    let (dealt, texts) = learnt(&mut machine, &game.initial_state(), "deal(3,1)");
    assert_eq!(texts, [" / holds(first,3)", " / holds(second,1)", " / "]);
    assert_eq!(
        learnt(&mut machine, &dealt, "bet").1,
        ["bet / holds(first,3)", "bet / holds(second,1)", "bet / "]
    );
}

#[test]
fn a_spectator_gets_only_what_the_rules_visibly_tell_all_alike() {
    let base =
        "role(a) role(b) both(a) both(b) only(a) init(control(a)) legal(go) go :: x information(hidden) ";
    for (rules, public) in [
        ("sees(R,p) :- role(R) & x", "p"),
        ("sees(R,p) :- both(R) & x", "p"),
        ("sees(_,p) :- x", "p"),
        ("sees(R,p) :- only(R) & x", ""),
        ("sees(R,p(R)) :- role(R) & x", ""),
        ("sees(R,p) :- role(R) & ~control(R)", ""),
        ("sees(a,p) :- x  sees(b,p) :- x", ""),
        ("sees(R,p) :- role(R) & x  sees(R,q) :- role(R)  sees(a,p)", "q"),
        (
            "sees(R,p(1,1)) :- role(R)  sees(R,p(1,X)) :- role(R) & both(X)  sees(R,p(X,1)) :- role(R) & both(X)  sees(a,p(b,1))",
            "",
        ),
    ] {
        let game = interpreted(&format!("{base}{rules}"));
        assert_eq!(
            learnt(&mut game.machine(), &game.initial_state(), "go").1[2],
            format!(" / {public}"),
            "{rules}"
        );
    }
}

#[test]
fn a_spectator_does_not_hear_a_move_whose_being_heard_is_a_secret_from_its_mover() {
    let base = "role(a) role(b) init(control(a)) init(loud) legal(go) go :: ~loud information(hidden)
        step(go) noisy :- loud  walk(M) :- step(M) ";
    for (condition, heard) in [
        ("member(M,[go])", "go"),
        ("walk(M) & control(a)", "go"),
        ("legal(M)", "go"),
        ("step(M) & loud", ""),
        ("step(M) & noisy", ""),
        ("step(M) & countofall(x,noisy,1)", ""),
    ] {
        let game = interpreted(&format!("{base} hears(R,M) :- role(R) & {condition}"));
        let learnt = learnt(&mut game.machine(), &game.initial_state(), "go").1;
        assert_eq!((&learnt[1][..], &learnt[2]), ("go / ", &format!("{heard} / ")), "{condition}");
    }
}

#[test]
fn without_the_declaration_epilogs_sees_is_an_ordinary_name() {
    assert!(!interpreted("role(a) sees(a,b) information(public)").is_hidden());
    assert!(
        interpreted("(role a) (sees a b)").is_hidden()
            && interpreted("(role a) (information hidden)").is_hidden()
    );
}

#[test]
fn playouts_follow_the_odds_everywhere() {
    for (source, mean) in [(URN, 50.0), (LOADED, 37.5)] {
        let on = |kernel| {
            interpreted(source).compiled(&CircuitOptions { kernel, ..CircuitOptions::default() }).unwrap()
        };
        for game in Kernel::available().map(on).chain([interpreted(source)]) {
            let mut together = scores(&game, &[&game.initial_state()], 40_000, 100);
            let mut singly = vec![0.0; 2];
            game.machine()
                .playouts_singly(
                    &game.initial_state(),
                    40_000,
                    100,
                    &mut Random::seed_from_u64(1),
                    &mut singly,
                )
                .unwrap();
            for found in [together.sums.remove(0) / together.each as f64, singly[0] / 40_000.0] {
                assert!((found - mean).abs() < 1.25, "{found} on the {}: {source}", game.engine_name());
            }
        }
    }
}

#[test]
fn odds_that_make_no_sense_are_an_error_on_every_engine() {
    for (odds, cause) in [
        ("odds(a,half)", "the odds of `a` are `half`"),
        ("odds(a,1.5)", "the odds of `a` are `1.5`"),
        ("odds(a,1000001)", "the odds of `a` are `1000001`"),
        ("odds(a,1) odds(a,2)", "`a` has the odds 1 and also 2"),
        ("odds(a,0) odds(b,0)", "odds of 0"),
    ] {
        let source = format!(
            "role(p) role(random) init(control(random)) legal(a) legal(b) a :: x  b :: x terminal :- x\n{odds}"
        );
        for game in [interpreted(&source), compiled(&source)] {
            let start = game.initial_state();
            let played = game.machine().playouts(
                &[&start],
                1,
                10,
                &mut Random::seed_from_u64(0),
                &mut Default::default(),
            );
            let error = played.unwrap_err();
            assert!((error.code, error.line) == ("bad-odds", 2) && error.message.contains(cause), "{error}");
        }
    }
}

#[test]
fn the_built_in_random_varies_with_the_salt_and_the_step_and_without_a_salt_is_as_it_was() {
    let game = interpreted(include_str!("../../../../tests/games/die.hrf"));
    let roll = |salt: u64, step: usize| {
        let mut machine = game.salted(salt).machine();
        let moves = machine.turn(&game.initial_state()).unwrap().joint(0);
        let next = machine.advance_match(step, &game.initial_state(), &moves).unwrap();
        machine.goals(&next).unwrap()[0] as u8
    };
    let faces = |rolls: Vec<u8>| rolls.into_iter().collect::<std::collections::BTreeSet<_>>().len();
    assert!((0..9).all(|step| roll(0, step) == 4) && roll(5, 1) == roll(5, 1));
    assert_eq!(
        [
            faces((1..60).map(|salt| roll(salt, 0)).collect()),
            faces((0..60).map(|step| roll(1, step)).collect())
        ],
        [6, 6]
    );
}
