//! Speaks the game's protocol to a player at the other end of a channel.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use anygame_engine::{Game, Machine, Move, Observation, Role, State};
use anygame_players::{Player, PlayerError, Printout};
use anygame_referee::notation::{Unmatched, find_move};
use anygame_referee::{FaultKind, PlayerFault};
use anygame_rules::Dialect;

use crate::remote::channel::Channel;
use crate::remote::news::{News, SHOW_ALL_MOVES, to_kif};
use crate::wire;

/// How long the last message of a match may take.
const FAREWELL: Duration = Duration::from_secs(1);

pub struct RemotePlayer<C> {
    channel: C,
    start_clock: Duration,
    play_clock: Duration,
    /// Of the match under way.
    machine: Option<Machine>,
    id: String,
    news: Option<News>,
}

/// Seats differ in this too, so that one player can fill several.
fn fresh_id() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    format!("m{now:x}_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

impl<C: Channel> RemotePlayer<C> {
    pub fn new(channel: C) -> Self {
        Self {
            channel,
            start_clock: Duration::ZERO,
            play_clock: Duration::ZERO,
            machine: None,
            id: String::new(),
            news: None,
        }
    }

    fn dialect(&self) -> Dialect {
        self.machine.as_ref().map_or(Dialect::Epilog, |machine| machine.game().rules().dialect())
    }

    /// Sends a message in the game's protocol, and gives the answer without its envelope.
    fn say(&mut self, verb: &str, args: &[&str], deadline: Instant) -> Result<String, PlayerFault> {
        let args: Vec<_> = C::HAS_IDS.then_some(&*self.id).into_iter().chain(args.iter().copied()).collect();
        if self.dialect() == Dialect::Kif {
            return self.channel.exchange(&format!("({} {})", verb.to_uppercase(), args.join(" ")), deadline);
        }
        let reply = self.channel.exchange(&format!("{verb}({})", args.join(",")), deadline)?;
        Ok(match wire::call(&reply) {
            Some((name, args)) if C::HAS_IDS && name.eq_ignore_ascii_case("reply") && args.len() == 2 => {
                args[1].to_owned()
            }
            _ => reply,
        })
    }

    /// Sends a message with the last step.
    fn tell(&mut self, verb: &str, deadline: Instant) -> Result<String, PlayerFault> {
        let args = self.news.as_ref().map(|news| news.args.clone()).unwrap_or_default();
        self.say(verb, &args.iter().map(String::as_str).collect::<Vec<_>>(), deadline)
    }

    fn read_move(&mut self, reply: &str, legal: &[Move]) -> Result<Move, PlayerFault> {
        let machine = self.machine.as_mut().ok_or_else(PlayerFault::illegal_move)?;
        find_move(machine, legal, reply).map_err(|unmatched| match unmatched {
            Unmatched::Unparsable(error) => PlayerFault::new(FaultKind::Unparsable, error.message),
            Unmatched::Illegal { variable: Some(name), .. } => {
                PlayerFault::new(FaultKind::Illegal, format!("`{name}` is a variable"))
            }
            Unmatched::Illegal { .. } => PlayerFault::illegal_move(),
        })
    }
}

impl<C: Channel> Player for RemotePlayer<C> {
    fn is_remote(&self) -> bool {
        true
    }

    fn shortest_clock(&self, game: &Game) -> Duration {
        // The classic protocol counts whole seconds, and Gamemaster's is told thousandths.
        Duration::from_millis(if game.rules().dialect() == Dialect::Kif { 1000 } else { 1 })
    }

    fn set_clocks(&mut self, start: Duration, play: Duration) {
        self.start_clock = start;
        self.play_clock = play;
    }

    fn start(&mut self, game: &Game, role: Role, _: u64, deadline: Instant) -> Result<(), PlayerError> {
        self.machine = Some(game.machine());
        self.id = fresh_id();
        let shows_moves =
            self.news.insert(News::new(game, role, self.channel.gdl2())).is_gdl2() && !game.is_hidden();
        self.channel.open()?;
        let is_kif = self.dialect() == Dialect::Kif;
        let statements: Vec<_> =
            game.rules().printed().chain(shows_moves.then(|| SHOW_ALL_MOVES.to_owned())).collect();
        let role = if is_kif { to_kif(&game.role_name(role)) } else { game.role_name(role) };
        let rules = if is_kif {
            format!("({})", statements.join(" "))
        } else {
            format!("ruleset({})", statements.join(","))
        };
        let [start_clock, play_clock] = [self.start_clock, self.play_clock].map(|clock| {
            let seconds = clock.max(self.shortest_clock(game)).as_secs_f64() * self.channel.speed();
            if is_kif { seconds.floor() } else { (seconds * 1000.0).round() / 1000.0 }.to_string()
        });
        // Without it, the player's own copy of the match would part from the referee's at the first `random`.
        let salt = (game.salt() != 0 && !game.is_hidden() && C::HAS_IDS).then(|| game.salt().to_string());
        let args: Vec<_> =
            [&*role, &rules, &start_clock, &play_clock].into_iter().chain(salt.as_deref()).collect();
        let reply = self.say("start", &args, deadline)?;
        match &*reply.trim().to_lowercase() {
            "ready" => Ok(()),
            "busy" => Err(PlayerFault::new(FaultKind::Unreachable, "it is busy").with_reply(&reply).into()),
            _ => Err(PlayerFault::new(FaultKind::Unparsable, "it did not say `ready`")
                .with_reply(&reply)
                .into()),
        }
    }

    fn choose(&mut self, _: &State, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        self.choose_unseen(legal, deadline)
    }

    fn choose_unseen(&mut self, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        let reply = self.tell("play", deadline)?;
        if reply.trim().is_empty() {
            return Err(PlayerFault::no_move().into());
        }
        Ok(self.read_move(&reply, legal).map_err(|fault| fault.with_reply(&reply))?)
    }

    fn stand_by(&mut self, deadline: Instant) {
        // Only the mover's reply counts.
        let _ = self.tell("play", deadline);
    }

    fn observe(&mut self, moves: &[(Role, Move)]) {
        if let (Some(news), Some(machine)) = (&mut self.news, &mut self.machine) {
            news.observe(machine, moves);
        }
    }

    /// Gamemaster's scripts, which have no ids, know of no percepts.
    fn plays_hidden(&self) -> bool {
        C::HAS_IDS
    }

    fn perceive(&mut self, observation: &Observation) {
        if let (Some(news), Some(machine)) = (&mut self.news, &mut self.machine) {
            news.perceive(machine, observation);
        }
    }

    fn finish(&mut self, is_complete: bool) {
        let deadline = Instant::now() + FAREWELL.min(self.play_clock);
        let _ = if is_complete { self.tell("stop", deadline) } else { self.say("abort", &[], deadline) };
        self.channel.close();
    }

    /// After `start`, it gets one message in each step.
    fn take_output(&mut self) -> Vec<Printout> {
        let printout = |(message, text): (usize, _)| Printout { step: message.checked_sub(1), text };
        self.channel.take_output().into_iter().map(printout).collect()
    }
}
