//! Players in other processes, as the referee sees them. `docs/writing-players.md` has the protocols.

mod address;
mod node;
mod script;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant, SystemTime};

use anygame_engine::{Game, Machine, Move, Role, State};
use anygame_players::{Player, PlayerError};
use anygame_rules::{Dialect, Term, infix, parse_terms, prefix};

pub use address::Address;
pub use script::Script;

use crate::foul::{FoulKind, Misplay};
use crate::wire;

const MAX_REPLY_BYTES: usize = 64 << 10;
/// How long the last message of a match may take.
const FAREWELL: Duration = Duration::from_secs(1);

/// A way to send a player a message and get its reply.
pub trait Channel: Send {
    /// Whether messages name their match.
    const HAS_IDS: bool;

    /// How many times faster than ours the player's clock runs.
    fn speed(&self) -> f64 {
        1.0
    }

    fn open(&mut self) -> Result<(), Misplay> {
        Ok(())
    }

    fn exchange(&mut self, message: &str, deadline: Instant) -> Result<String, Misplay>;

    fn close(&mut self) {}
}

pub struct Outsider<C> {
    channel: C,
    clocks: [Duration; 2],
    /// Of the match under way.
    machine: Option<Machine>,
    id: String,
    /// The last step, as it is sent.
    news: String,
}

/// Seats differ in this too, so that one player can fill several.
fn fresh_id() -> String {
    static COUNT: AtomicU64 = AtomicU64::new(0);
    let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_micros();
    format!("m{now:x}_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

/// A term of a trace, in KIF.
pub fn to_kif(text: &str) -> String {
    parse_terms(text, Dialect::Kif)
        .ok()
        .and_then(|terms| terms.first().map(prefix))
        .unwrap_or_else(|| text.to_owned())
}

impl<C: Channel> Outsider<C> {
    pub fn new(channel: C) -> Self {
        Self { channel, clocks: [Duration::ZERO; 2], machine: None, id: String::new(), news: String::new() }
    }

    fn dialect(&self) -> Dialect {
        self.machine.as_ref().map_or(Dialect::Epilog, |machine| machine.game().rules().dialect())
    }

    /// Sends a message in the game's protocol, and gives the answer without its envelope.
    fn say(&mut self, verb: &str, args: &[&str], deadline: Instant) -> Result<String, Misplay> {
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

    fn read_move(&mut self, reply: &str, legal: &[Move]) -> Result<Move, Misplay> {
        let dialect = self.dialect();
        let terms =
            parse_terms(reply, dialect).map_err(|error| Misplay::new(FoulKind::Unparsable, error.message))?;
        let [term]: [Term; 1] = terms.try_into().map_err(|terms: Vec<_>| {
            Misplay::new(
                FoulKind::Unparsable,
                if terms.is_empty() { "it gave no move" } else { "that is not one term" },
            )
        })?;
        // To KIF a word in capitals is a symbol like any other.
        let is_variable = |term: &&Term| dialect == Dialect::Epilog || term.name.starts_with('?');
        if let Some(variable) = term.variables().find(is_variable) {
            return Err(Misplay::new(FoulKind::Illegal, format!("`{}` is a variable", variable.name)));
        }
        let text = if dialect == Dialect::Kif {
            infix(&term, dialect).to_lowercase()
        } else {
            infix(&term, dialect)
        };
        let found = self
            .machine
            .as_mut()
            .and_then(|machine| legal.iter().copied().find(|&action| machine.move_text(action) == text));
        found.ok_or_else(|| Misplay::new(FoulKind::Illegal, "that move is not legal"))
    }
}

impl<C: Channel> Player for Outsider<C> {
    fn is_outside(&self) -> bool {
        true
    }

    fn set_clocks(&mut self, start: Duration, play: Duration) {
        self.clocks = [start, play];
    }

    fn start(&mut self, game: &Game, role: Role, _: u64, deadline: Instant) -> Result<(), PlayerError> {
        (self.machine, self.id) = (Some(game.machine()), fresh_id());
        self.channel.open()?;
        let (statements, role): (Vec<_>, _) = (game.rules().printed().collect(), game.role_name(role));
        let clocks =
            self.clocks.map(|clock| (clock.as_secs_f64() * self.channel.speed() * 1000.0).round() / 1000.0);
        let (role, rules, clocks, news) = match self.dialect() {
            Dialect::Kif => (
                to_kif(&role),
                format!("({})", statements.join(" ")),
                clocks.map(|clock| clock.floor().max(1.0)),
                "NIL",
            ),
            _ => (role, format!("ruleset({})", statements.join(",")), clocks, "nil"),
        };
        news.clone_into(&mut self.news);
        let reply =
            self.say("start", &[&role, &rules, &clocks[0].to_string(), &clocks[1].to_string()], deadline)?;
        match &*reply.trim().to_lowercase() {
            "ready" => Ok(()),
            "busy" => Err(Misplay::new(FoulKind::Unreachable, "it is busy").with_reply(&reply).into()),
            _ => Err(Misplay::new(FoulKind::Unparsable, "it did not say `ready`").with_reply(&reply).into()),
        }
    }

    fn choose(&mut self, _: &State, legal: &[Move], deadline: Instant) -> Result<Move, PlayerError> {
        let reply = self.say("play", &[&self.news.clone()], deadline)?;
        Ok(self.read_move(&reply, legal).map_err(|misplay| misplay.with_reply(&reply))?)
    }

    fn stand_by(&mut self, deadline: Instant) {
        // Only the mover's reply counts.
        let _ = self.say("play", &[&self.news.clone()], deadline);
    }

    fn observe(&mut self, moves: &[(Role, Move)]) {
        let (dialect, Some(machine)) = (self.dialect(), &mut self.machine) else { return };
        let texts = moves.iter().map(|&(_, action)| machine.move_text(action));
        self.news = match dialect {
            Dialect::Kif => format!("({})", texts.map(|text| to_kif(&text)).collect::<Vec<_>>().join(" ")),
            _ => texts.collect(),
        };
    }

    fn finish(&mut self, is_complete: bool) {
        let (news, deadline) = (self.news.clone(), Instant::now() + FAREWELL.min(self.clocks[1]));
        let _ =
            if is_complete { self.say("stop", &[&news], deadline) } else { self.say("abort", &[], deadline) };
        self.channel.close();
    }
}
