//! A batch agrees with a machine that plays its lanes one at a time, and encodings are as the manual says.

use std::sync::Arc;

use anygame_engine::random::Random;
use anygame_engine::{
    Batch, BatchError, CircuitOptions, Encoding, Flag, Game, Kernel, MAX_STEPS, Machine, Move, Passage, Pick,
    State, reward,
};
use rand_core::SeedableRng;

use crate::generator::Generator;
use crate::{compiled, interpreted, shipped};

const GO_ON: anygame_engine::MayGoOn<'static> = &|| true;

fn test_game(file: &str) -> String {
    std::fs::read_to_string(format!("{}/../../tests/games/{file}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// All that a batch shows after a step.
#[derive(Clone, Debug, PartialEq)]
struct Arrays {
    observations: Vec<u8>,
    legal: Vec<u8>,
    roles: Vec<i64>,
    rewards: Vec<f32>,
    done: Vec<u8>,
    cut_short: Vec<u8>,
    overflow: Vec<u8>,
}

struct Driver {
    batch: Batch,
    encoding: Arc<Encoding>,
    arrays: Arrays,
    actions: Vec<i64>,
}

impl Driver {
    fn new(game: &Game, encoding: &Arc<Encoding>, size: usize, threads: usize) -> Result<Self, BatchError> {
        // Filled with what no array may hold, so that a byte which is left out shows.
        let arrays = Arrays {
            observations: vec![9; size * encoding.columns().len()],
            legal: vec![9; size * encoding.actions().len()],
            roles: vec![-1; size],
            rewards: vec![0.0; size * game.roles().len()],
            done: vec![9; size],
            cut_short: vec![9; size],
            overflow: vec![9; size],
        };
        let batch = Batch::new(game, Arc::clone(encoding), size, threads, 7, GO_ON)?;
        let mut driver = Self { batch, encoding: Arc::clone(encoding), arrays, actions: vec![0; size] };
        driver.read();
        Ok(driver)
    }

    fn of(game: &Game, size: usize) -> Self {
        Self::new(game, &Arc::new(Encoding::new(game)), size, 1).unwrap()
    }

    fn read(&mut self) {
        let Self { batch, arrays, .. } = self;
        batch.write_observations(&mut arrays.observations).unwrap();
        batch.write_legal(&mut arrays.legal).unwrap();
        batch.write_roles(&mut arrays.roles).unwrap();
        batch.write_flags(Flag::Done, &mut arrays.done).unwrap();
        batch.write_flags(Flag::CutShort, &mut arrays.cut_short).unwrap();
        batch.write_flags(Flag::Overflow, &mut arrays.overflow).unwrap();
    }

    fn take(&mut self) -> Result<(), BatchError> {
        self.batch.step(&self.actions, &mut self.arrays.rewards, GO_ON).map(|()| self.read())
    }

    fn step(&mut self) {
        self.batch.sample(&mut self.actions).unwrap();
        self.take().unwrap();
    }

    fn row<'a, T>(&self, array: &'a [T], lane: usize) -> &'a [T] {
        let width = array.len() / self.actions.len();
        &array[lane * width..][..width]
    }
}

/// One way in which a lane may stand.
#[derive(Clone, PartialEq)]
struct World {
    state: State,
    /// By role.
    known: Vec<Vec<u8>>,
    /// The moves of the seats that have been asked.
    chosen: Vec<(usize, Move)>,
    begun: Option<usize>,
    /// Those of a game that has just ended.
    rewards: Option<Vec<f32>>,
}

struct Model<'a> {
    machine: Machine,
    encoding: &'a Encoding,
}

impl Model<'_> {
    fn arrive(&mut self, mut world: World, before: Option<(&State, &[Move])>) -> World {
        let game = self.machine.game().clone();
        let turn = self.machine.turn(&world.state).unwrap();
        let before = before.map(|(state, moves)| (state, self.machine.turn(state).unwrap().seat(0).0, moves));
        for role in game.player_roles().into_iter().filter(|_| game.is_hidden()) {
            let passage = Passage { before, state: &world.state, turn: &turn };
            let learnt = self.machine.observation(passage, Some(role)).unwrap();
            self.encoding.perceive(role, &learnt, &mut world.known[role.index()]);
        }
        world
    }

    fn opening(&mut self, rewards: Option<Vec<f32>>) -> World {
        let known = vec![vec![0; self.encoding.columns().len()]; self.machine.game().roles().len()];
        let state = self.machine.game().initial_state();
        self.arrive(World { state, known, chosen: Vec::new(), begun: None, rewards }, None)
    }

    /// Every way in which play can go on until somebody is asked.
    fn settle(&mut self, mut pending: Vec<World>) -> Vec<World> {
        let mut settled = Vec::new();
        let mut seen = Vec::new();
        while let Some(world) = pending.pop() {
            if seen.contains(&world) {
                continue;
            }
            seen.push(world.clone());
            let turn = self.machine.turn(&world.state).unwrap();
            if turn.ending.is_some() {
                let rewards = world.rewards.unwrap_or(turn.goals.iter().copied().map(reward).collect());
                pending.push(self.opening(Some(rewards)));
            } else if world.chosen.len() < self.encoding.asked_seats(&turn).len() {
                settled.push(world);
            } else {
                let joints = (0..turn.joint_count()).map(|number| turn.joint(number));
                for moves in
                    joints.filter(|moves| world.chosen.iter().all(|&(seat, action)| moves[seat] == action))
                {
                    let state = self.machine.advance(&world.state, &moves).unwrap();
                    let next = World { state, chosen: Vec::new(), ..world.clone() };
                    pending.push(self.arrive(next, Some((&world.state, &moves))));
                }
            }
        }
        settled
    }

    /// The seat that is asked, its role, and its actions.
    fn offer(&mut self, world: &World) -> (usize, usize, Vec<(usize, Pick)>) {
        let turn = self.machine.turn(&world.state).unwrap();
        let seat = self.encoding.asked_seats(&turn)[world.chosen.len()];
        (seat, turn.seat(seat).0.index(), self.encoding.offer(turn.seat(seat).1, world.begun))
    }

    fn act(&mut self, mut world: World, action: usize) -> World {
        let (seat, _, offer) = self.offer(&world);
        let pick = offer.into_iter().find(|each| each.0 == action).expect("a sampled action is offered").1;
        world.begun = (pick == Pick::FirstPart).then_some(action);
        if let Pick::Whole(action) = pick {
            world.chosen.push((seat, action));
        }
        World { rewards: None, ..world }
    }

    fn fits(&mut self, world: &World, driver: &Driver, lane: usize) -> bool {
        let game = self.machine.game().clone();
        let arrays = &driver.arrays;
        let (_, role, offer) = self.offer(world);
        let mut observation = world.known[role].clone();
        if !game.is_hidden() {
            self.encoding.write_state(&game, &world.state, &mut observation);
        }
        world.begun.inspect(|&first| self.encoding.write_begun(first, &mut observation));
        let mut legal = vec![0; self.encoding.actions().len()];
        offer.iter().for_each(|&(action, _)| legal[action] = 1);
        game.without_path(&driver.batch.state(lane).unwrap()) == game.without_path(&world.state)
            && arrays.roles[lane] == role as i64
            && driver.row(&arrays.observations, lane) == observation
            && driver.row(&arrays.legal, lane) == legal
            && arrays.done[lane] == u8::from(world.rewards.is_some())
            && driver.row(&arrays.rewards, lane)
                == world.rewards.clone().unwrap_or(vec![0.0; game.roles().len()])
    }
}

/// Follows some lanes, keeping all that chance may have done unseen. Gives how many games they ended.
fn follow(mut driver: Driver, game: &Game, steps: usize, name: &str) -> usize {
    let encoding = Arc::clone(&driver.encoding);
    let mut model = Model { machine: game.machine(), encoding: &encoding };
    let size = driver.actions.len();
    let opening = model.opening(None);
    let first: Vec<_> =
        model.settle(vec![opening]).into_iter().map(|world| World { rewards: None, ..world }).collect();
    let mut lanes = [0, 1, size / 2 + 1, size - 1].map(|lane| (lane, first.clone()));
    let mut ended = 0;
    for step in 0..steps {
        for (lane, worlds) in &mut lanes {
            worlds.retain(|world| model.fits(world, &driver, *lane));
            assert!(!worlds.is_empty(), "lane {lane} at step {step} of {name}");
            ended += usize::from(driver.arrays.done[*lane]);
        }
        driver.step();
        for (lane, worlds) in &mut lanes {
            let acted =
                worlds.drain(..).map(|world| model.act(world, driver.actions[*lane] as usize)).collect();
            *worlds = model.settle(acted);
        }
    }
    ended
}

#[test]
fn lanes_play_as_a_machine_does_on_the_circuit_and_on_the_interpreter() {
    let files = "courier.kif doors.kif kuhn.hrf liarsdice.hrf pawns.kif perpetual.hrf phantom.hrf pig.hrf \
                 roshambo.kif trio.hrf wager.kif";
    let own = ["tictactoe", "connectfour", "leduc", "goofspiel"].map(|name| (name, shipped(name)));
    for (name, source) in files.split_whitespace().map(|file| (file, test_game(file))).chain(own) {
        let game = compiled(&source);
        let encoding = Arc::new(Encoding::new(&game));
        for (game, size) in [(game.without_circuit(), 5), (game, 600)] {
            let ended = follow(Driver::new(&game, &encoding, size, 1).unwrap(), &game, 100, name);
            assert!(ended > 0, "{name}");
        }
    }
}

#[test]
fn lanes_of_generated_games_play_as_a_machine_does() {
    let mut followed = 0;
    for seed in 0..crate::agreement::seed_count() / 2 {
        let source = Generator::game(Random::seed_from_u64(seed), seed % 2 == 1);
        let Ok(game) = interpreted(&source).compiled(&CircuitOptions::default()) else { continue };
        if let Ok(driver) = Driver::new(&game, &Arc::new(Encoding::new(&game)), 70, 1) {
            follow(driver, &game, 20, &source);
            followed += 1;
        }
    }
    assert!(followed > crate::agreement::seed_count() / 8);
}

#[test]
fn a_seed_gives_the_same_games_on_every_kernel_with_any_number_of_threads() {
    for source in [shipped("connectfour"), shipped("hex"), test_game("pig.hrf"), test_game("kuhn.hrf")] {
        let played = |kernel, threads| {
            let game = interpreted(&source)
                .compiled(&CircuitOptions { kernel, ..CircuitOptions::default() })
                .unwrap();
            let mut driver = Driver::new(&game, &Arc::new(Encoding::new(&game)), 1100, threads).unwrap();
            (0..130).for_each(|_| driver.step());
            driver.arrays
        };
        let expected = played(Kernel::Portable, 1);
        Kernel::available().for_each(|kernel| assert!(played(kernel, 2) == expected, "on {kernel}"));
    }
}

#[test]
fn an_illegal_action_names_its_lane_and_changes_nothing() {
    let game = compiled(&shipped("tictactoe"));
    let [mut refused, mut plain] = [(); 2].map(|()| Driver::of(&game, 700));
    [&mut refused, &mut plain].into_iter().for_each(Driver::step);
    let taken = refused.actions[650];
    [&mut refused, &mut plain]
        .into_iter()
        .for_each(|driver| driver.batch.sample(&mut driver.actions).unwrap());
    for action in [taken, -1, 9, 16 + plain.actions[650], i64::MIN] {
        refused.actions[650] = action;
        assert!(matches!(refused.take(), Err(BatchError::Illegal { lane: 650, .. })), "{action}");
    }
    refused.actions.clone_from(&plain.actions);
    [&mut refused, &mut plain].into_iter().for_each(|driver| driver.take().unwrap());
    assert_eq!(refused.arrays, plain.arrays);
}

#[test]
fn chance_goes_by_its_odds() {
    let source = "role(a) role(random) init(control(a))
        legal(go) :- control(a)  legal(W) :- control(random) & member(W,[sun,rain,snow,hail])
        odds(sun,6) odds(rain,3) odds(hail,0)
        go :: ~control(a) & control(random)  sun :: fell(sun)  rain :: fell(rain)  snow :: fell(snow)  hail :: fell(hail)
        terminal :- fell(_)  goal(a,100) :- fell(sun)  goal(a,50) :- fell(rain)  goal(a,25) :- fell(hail)";
    for game in [compiled(source), interpreted(source)] {
        let mut driver = Driver::of(&game, 10_000);
        driver.step();
        let count =
            |reward| driver.arrays.rewards.iter().step_by(2).filter(|&&own| own == reward).count() as i64;
        for (reward, expected) in [(1.0, 6000), (0.5, 3000), (0.0, 1000)] {
            assert!((count(reward) - expected).abs() < 180, "{reward}: {}", count(reward));
        }
        assert_eq!(count(0.25), 0);
    }
    let game = compiled(&source.replace("odds(hail,0)", "odds(hail,many)"));
    let mut driver = Driver::of(&game, 3);
    assert!(matches!(driver.take(), Err(BatchError::Rules(fault)) if fault.code == "bad-odds"));
    assert!(matches!(driver.take(), Err(BatchError::HalfStepped)));
}

#[test]
fn moves_too_many_to_list_are_chosen_in_two_parts() {
    let source = "role(a) role(b) other(a,b) other(b,a) init(control(a)) init(at(1))
        place(N) :- member(N,[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24])
        legal(go(X,Y,Z)) :- place(X) & place(Y) & place(Z) & at(A) & ~same(A,X) & ~same(Y,Z)  legal(pass)
        go(X,_,Z) :: at(A) & control(R) & other(R,O) ==> ~at(A) & at(X) & ~control(R) & control(O) & hit(Z)
        terminal :- hit(1) | hit(2) | hit(3)  goal(R,100) :- control(R)";
    let game = compiled(source);
    let driver = Driver::of(&game, 20);
    let actions = driver.encoding.actions();
    assert_eq!(actions.len(), 24 * 24 + 1 + 24);
    assert_eq!([&actions[0], &actions[576], &actions[577]], ["go(1,1,_)", "pass", "go(_,_,2)"]);
    assert!(driver.encoding.columns().iter().any(|column| column.to_string() == "begun: go(_,7,_)"));
    assert!(follow(driver, &game, 24, "parts") > 0);
}

#[test]
fn beyond_the_bounds_play_goes_on_and_what_has_no_number_is_flagged() {
    // Random play soon stops, so the grounder takes the count to stay low.
    let source = "role(a) init(control(a)) init(count(0)) legal(more) legal(stop)
        more :: count(N) & plus(N,1,M) ==> ~count(N) & count(M)  stop :: stopped
        terminal :- stopped  goal(a,N) :- count(N)";
    let mut driver = Driver::of(&compiled(source), 2);
    assert!(!driver.encoding.is_complete());
    driver.actions = vec![0, 1];
    (0..70).for_each(|_| driver.take().unwrap());
    assert_eq!(driver.arrays.overflow, [1, 0]);
    assert_eq!(driver.row(&driver.arrays.observations, 0).iter().sum::<u8>(), 1, "only `control(a)` is left");
    driver.actions = vec![1, 1];
    driver.take().unwrap();
    assert_eq!((driver.arrays.rewards, driver.arrays.overflow), (vec![0.7, 0.0], vec![0, 0]));
}

#[test]
fn a_game_is_cut_short_at_the_limit_on_steps_or_when_no_legal_move_has_a_number() {
    let endless = "role(a) init(control(a)) legal(wait) goal(a,30)";
    let countless = "role(a) init(control(a)) init(count(0)) legal(say(N)) :- count(N)  legal(stop) :- count(N) & leq(N,5)
        say(N) :: plus(N,1,M) ==> ~count(N) & count(M)  stop :: stopped  terminal :- stopped | count(60) & rare  goal(a,30)";
    for (game, lengths) in [
        (compiled(endless), MAX_STEPS..=MAX_STEPS),
        (interpreted(endless), MAX_STEPS..=MAX_STEPS),
        (compiled(countless), 7..=MAX_STEPS - 1),
    ] {
        let mut driver = Driver::of(&game, 1);
        let mut length = 0;
        while length == 0 || driver.arrays.done == [0] {
            driver.actions[0] = driver.arrays.legal.iter().position(|&is| is == 1).unwrap() as i64;
            driver.take().unwrap();
            length += 1;
        }
        assert!(lengths.contains(&length), "{length}");
        assert_eq!((driver.arrays.cut_short, driver.arrays.rewards), (vec![1], vec![0.3]));
    }
}

#[test]
fn a_game_that_asks_nobody_is_refused() {
    for source in [
        "role(a) init(control(a)) legal(go) terminal",
        "role(a) role(random) init(control(random)) legal(x) legal(y) x :: over  y :: over  terminal :- over",
    ] {
        let game = compiled(source);
        assert!(matches!(
            Driver::new(&game, &Arc::new(Encoding::new(&game)), 2, 1),
            Err(BatchError::NobodyIsAsked)
        ));
    }
}

#[test]
fn without_a_circuit_the_declared_and_the_sampled_are_numbered() {
    let source = "role(a) init(control(a)) base(rare) action(never) legal(go) go :: over  terminal :- over";
    let encoding = Encoding::new(&interpreted(source));
    let columns: Vec<_> = encoding.columns().iter().map(ToString::to_string).collect();
    assert_eq!(columns, ["control(a)", "over", "rare"]);
    assert_eq!(encoding.actions(), ["go", "never"]);
    assert!(!encoding.is_complete());
}

/// Users keep models by these, so a change to the compiler that alters one must be a deliberate one.
#[test]
fn the_numberings_of_shipped_games_stay_as_they_are() {
    let fingerprint =
        |name| format!("{name} {:016x}", Encoding::new(&compiled(&shipped(name))).fingerprint());
    let pinned = [
        "tictactoe 652e3b83e56bebbd",
        "connectfour 24ee35dd8f6dc320",
        "pig dfada3b605cd1c26",
        "kuhn cfa17689b736c5e3",
        "goofspiel c4f509899fa93db1",
        "wuzifei 7fcc1c28a330b9dd",
    ];
    assert_eq!(
        ["tictactoe", "connectfour", "pig", "kuhn", "goofspiel", "wuzifei"].map(fingerprint)[..],
        pinned
    );
}
